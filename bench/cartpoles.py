"""Many CartPoles in one Gymnasium VectorEnv, which NumPy steps all at once.

ppotui --env gym:bench/cartpoles.py:CartPoles --num-envs 256 --num-steps 16
"""

from __future__ import annotations

import math

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

GRAVITY, FORCE, STEP_SECONDS = 9.8, 10.0, 0.02
POLE_MASS, TOTAL_MASS, HALF_LENGTH = 0.1, 1.1, 0.5
FARTHEST, STEEPEST, TIME_LIMIT = 2.4, math.radians(12), 500


class CartPoles(VectorEnv):  # type: ignore[misc]
    """CartPole-v1 in each lane. The step after an episode's end only resets its lane."""

    metadata = {"autoreset_mode": "NextStep"}  # noqa: RUF012

    def __init__(self, num_envs: int = 256) -> None:
        self.num_envs = num_envs
        self.single_observation_space = spaces.Box(-np.inf, np.inf, (4,), np.float64)
        self.single_action_space = spaces.Discrete(2)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[np.ndarray, dict]:
        self.random = np.random.default_rng(seed)
        self.state = self.random.uniform(-0.05, 0.05, (4, self.num_envs))
        self.steps = np.zeros(self.num_envs, int)
        self.ended = np.zeros(self.num_envs, bool)
        return self.state.T.copy(), {}

    def step(
        self, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict]:
        _, speed, angle, spin = self.state
        cos, sin = np.cos(angle), np.sin(angle)
        push = (FORCE * (2 * actions - 1) + POLE_MASS * HALF_LENGTH * spin**2 * sin) / TOTAL_MASS
        inertia = HALF_LENGTH * (4 / 3 - POLE_MASS * cos**2 / TOTAL_MASS)
        spin_rate = (GRAVITY * sin - cos * push) / inertia
        speed_rate = push - POLE_MASS * HALF_LENGTH * spin_rate * cos / TOTAL_MASS
        self.state += STEP_SECONDS * np.array([speed, speed_rate, spin, spin_rate])
        self.steps += 1

        self.state[:, self.ended] = self.random.uniform(-0.05, 0.05, (4, self.ended.sum()))
        self.steps[self.ended] = 0
        reward = 1.0 - self.ended
        terminated = (abs(self.state[0]) > FARTHEST) | (abs(self.state[2]) > STEEPEST)
        truncated = self.steps >= TIME_LIMIT
        self.ended = terminated | truncated
        return self.state.T.copy(), reward, terminated, truncated, {}
