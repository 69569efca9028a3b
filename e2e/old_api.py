"""Environments that are written for the old gym API. Each observes its seed and its step."""

from __future__ import annotations

from fractions import Fraction

import gymnasium
import numpy as np
from gymnasium import spaces


class Duck:
    """Has no base class. Its episode is cut at step 2, and ends at step 3."""

    observation_space = spaces.Box(0, 100, (2,))
    action_space = spaces.Discrete(2)
    metadata = {"render.modes": ["rgb_array"]}  # noqa: RUF012

    def seed(self, seed: int) -> None:
        self.seeded = seed

    def observe(self) -> object:
        return np.array([Fraction(self.seeded), self.steps], dtype=object)

    def reset(self) -> object:
        self.steps = 0
        return self.observe()

    def step(self, action: int) -> tuple[object, float, bool, dict]:
        self.steps += 1
        return self.observe(), 1, self.steps >= 2, {"TimeLimit.truncated": self.steps == 2}

    def render(self, mode: str = "human") -> object:
        return np.zeros((2, 3, 3), np.uint8) if mode == "rgb_array" else None


class Old(Duck, gymnasium.Env):  # type: ignore[misc]
    pass


class Pair(Old):
    """Its observation looks like (observation, info)."""

    observation_space = spaces.Tuple(
        (spaces.Box(0, 100, (1,)), spaces.Dict({"steps": spaces.Box(0, 100, (1,))}))
    )

    def observe(self) -> object:
        return self.seeded, {"steps": self.steps}


class Words(Old):
    def observe(self) -> object:
        return np.array([1, "2"], dtype=object)


class HalfPorted(Old):
    def reset(self, seed: int = 0, options: object = None) -> object:
        self.seed(seed)
        return super().reset(), {}


def mixed() -> gymnasium.Env:
    return gymnasium.wrappers.FlattenObservation(HalfPorted())


def wrapped() -> gymnasium.Env:
    limited = gymnasium.wrappers.TimeLimit(Old(), 7)
    return gymnasium.wrappers.FlattenObservation(limited)


def remade() -> gymnasium.Env:
    return gymnasium.make("Registered-v0")


gymnasium.register("Registered-v0", entry_point=Old, max_episode_steps=7)
