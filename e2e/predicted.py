"""Environments for ppotui.load's tests, and a wrapper that keeps what `ppotui eval` does there."""

from __future__ import annotations

import os
import pickle
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces


class Step(NamedTuple):
    seed: int
    is_first: bool
    observation: Any
    action: Any
    last_reward: float


class Recorder(gymnasium.Wrapper):  # type: ignore[misc]
    """Appends each step to the file that the variable RECORDING names, if it is set."""

    def reset(self, *, seed: int, options: None = None) -> tuple[object, dict]:
        observation, info = self.env.reset(seed=seed)
        self.next = Step(seed, True, observation, None, 0.0)
        return observation, info

    def step(self, action: object) -> tuple[object, float, bool, bool, dict]:
        if "RECORDING" in os.environ:
            with open(os.environ["RECORDING"], "ab") as file:
                pickle.dump(tuple(self.next._replace(action=action)), file)
        observation, reward, terminated, truncated, info = self.env.step(action)
        self.next = Step(self.next.seed, False, observation, None, reward)
        return observation, reward, terminated, truncated, info


def recorded(path: str) -> list[Step]:
    """Return the steps that a Recorder has kept, episode by episode."""
    steps = []
    with open(path, "rb") as file:
        while file.peek():
            steps.append(Step(*pickle.load(file)))
    return sorted(steps, key=lambda step: step.seed)


class Everything(gymnasium.Env):  # type: ignore[misc]
    """Has every kind of space, and pays at random for five steps."""

    def __init__(self) -> None:
        self.observation_space = spaces.Dict(
            action_mask=spaces.MultiBinary(3 + 2 + 4 + 2 + 2),
            board=spaces.Box(0, 255, (5, 6, 3), np.uint8),
            camera=spaces.Box(0, 255, (3, 36, 40), np.uint8),
            critic=spaces.Box(-1, 1, (2,)),
            dials=spaces.MultiDiscrete([[2, 3]], start=[[1, -1]]),
            mission=spaces.Text(5),
            pair=spaces.Tuple([spaces.Discrete(3, start=4), spaces.Box(-9, 9, (2, 2), np.float64)]),
        )
        self.action_space = spaces.Dict(
            a_gear=spaces.Discrete(3, start=-1),
            b_arm=spaces.Box(-2, 5, (2, 2), np.float64),
            c_rest=spaces.Tuple(
                [spaces.MultiDiscrete([2, 4], np.int32), spaces.Box(0, 999, (1,), np.int16)]
            ),
            d_lamps=spaces.MultiBinary(2),
        )

    def observe(self) -> dict[str, Any]:
        observation: dict[str, Any] = self.observation_space.sample()
        observation["action_mask"][[0, 3, 5, 9, 11]] = 1  # Each choice needs an option.
        return observation

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[object, dict]:
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        self.steps = 0
        return self.observe(), {}

    def step(self, action: object) -> tuple[object, float, bool, bool, dict]:
        self.steps += 1
        return self.observe(), self.np_random.normal(0, 3), self.steps == 5, False, {}


class Bandit(gymnasium.Env):  # type: ignore[misc]
    """Has one state, and pays for a high dial and a high lever. The last lever is masked."""

    observation_space = spaces.Discrete(2, start=7)
    action_space = spaces.Tuple([spaces.Discrete(4), spaces.Box(-40, 60, (1,))])

    def action_masks(self) -> list[bool]:
        return [True, True, True, False]

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[int, dict]:
        self.steps = 0
        return 7, {}

    def step(self, action: tuple[int, np.ndarray]) -> tuple[int, float, bool, bool, dict]:
        self.steps += 1
        lever, dial = action
        return 7, lever + float(dial[0]) / 20, self.steps == 100, False, {}


class Pair:
    """Is a one-step game with PettingZoo's parallel API, whose agents have unlike spaces."""

    possible_agents = ("scout", "pilot")

    def observation_space(self, agent: str) -> spaces.Space:
        return spaces.Discrete(3) if agent == "scout" else spaces.Box(0, 1, (2, 2))

    def action_space(self, agent: str) -> spaces.Space:
        return spaces.Discrete(3, start=10) if agent == "scout" else spaces.Box(4, 5, (1, 2))

    def reset(self, seed: int | None = None, options: None = None) -> tuple[dict, dict]:
        self.agents = list(self.possible_agents)
        # The scout's mask is beside its observation, and not in its space.
        scouted = {"observation": 1, "action_mask": np.array([0, 1, 0])}
        return {"scout": scouted, "pilot": np.eye(2)}, {agent: {} for agent in self.agents}

    def step(self, actions: dict) -> tuple[dict, dict, dict, dict, dict]:
        observations, infos = self.reset()
        self.agents = []
        rewards, ended, cut = (dict.fromkeys(actions, value) for value in (1.0, True, False))
        return observations, rewards, ended, cut, infos
