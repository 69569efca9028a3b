"""An environment with the kinds of action and the awkward observations that an export must meet."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces

Observation = dict[str, np.ndarray]

VALUES = spaces.Box(
    np.array([-0.5, -np.inf, 0, -np.inf], np.float32),
    np.array([0.25, 0.125, np.inf, np.inf], np.float32),
)
CHOICE = spaces.Discrete(3, start=-1)
ACTIONS = {
    "values": VALUES,
    "choice": CHOICE,
    "choices": spaces.MultiDiscrete([3, 2, 4]),
    "mixed": spaces.Tuple([VALUES, CHOICE, spaces.Discrete(2)]),
}


class Mimic(gym.Env):  # type: ignore[misc]
    """Pays for actions that follow the sign of a random signal.

    It also observes a constant, a rare spike, and a noise around an offset. All are float32, so
    that the model sees just what the policy did.
    """

    def __init__(self, action: str, offset: float = 0) -> None:
        line = spaces.Box(-np.inf, np.inf, (1,), np.float32)
        self.observation_space = spaces.Dict(signal=line, constant=line, spike=line, noise=line)
        self.action_space = ACTIONS[action]
        self.offset = offset

    def observe(self) -> Observation:
        self.signal = self.np_random.uniform(-1, 1)
        parts = {
            "signal": self.signal,
            "constant": 0.1,
            "spike": self.np_random.random() < 0.004,
            "noise": self.np_random.normal(self.offset),
        }
        return {key: np.array([value], np.float32) for key, value in parts.items()}

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        return self.observe(), {}

    def step(self, action: np.ndarray | tuple | int) -> tuple[Observation, float, bool, bool, dict]:
        flat = np.hstack(action if isinstance(action, tuple) else [action])
        reward = -np.abs(flat - np.sign(self.signal)).sum()
        return self.observe(), reward, False, False, {}


gym.register("Mimic-v0", Mimic, max_episode_steps=10)
