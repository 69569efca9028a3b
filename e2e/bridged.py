"""Environments that put the bridge to Gymnasium to the test."""

from __future__ import annotations

import ctypes
import os

import gymnasium
import numpy as np
from gymnasium import spaces


class Echo(gymnasium.Env):  # type: ignore[misc]
    """Observes its action. The reward weighs each value by its place in Gymnasium's flattening."""

    def __init__(self) -> None:
        self.observation_space = self.action_space = spaces.Dict(
            {
                "a": spaces.Box(-0.1, 0.1, (2, 1), np.float64),
                "b": spaces.Tuple((spaces.Discrete(3, start=-1), spaces.MultiBinary(2))),
                "c": spaces.Dict(
                    {"d": spaces.MultiDiscrete([2, 3]), "e": spaces.Box(0, 9, (1,), np.int32)}
                ),
            }
        )

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, dict]:
        return self.observation_space.sample(), {}

    def step(self, action: object) -> tuple[object, float, bool, bool, dict]:
        assert self.action_space.contains(action), action
        flat = spaces.flatten(self.action_space, action)
        return action, flat @ np.arange(flat.size), False, False, {}


class Faulty(gymnasium.Env):  # type: ignore[misc]
    """Does what fail says at its 40th step in all. Other keywords must be as expected."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, fail: str = "", expected: str = "{}", **keywords: object) -> None:
        self.render_mode = keywords.pop("render_mode", None)
        assert repr(dict(sorted(keywords.items()))) == expected, keywords
        self.fail = fail
        self.steps = 0
        self.action_space = spaces.Text(5) if fail == "text" else spaces.Discrete(2)
        self.observation_space = spaces.Box(0, 1, (2,))
        if fail == "image":
            self.observation_space = spaces.Box(0, 255, (2, 2, 3), np.uint8)

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, dict]:
        return np.arange(12).reshape(2, 2, 3) if self.fail == "image" else np.zeros(2), {}

    def step(self, action: object) -> tuple[object, ...]:
        self.steps += 1
        fail = self.fail if self.steps == 40 else ""
        observation = np.zeros(2)
        if fail == "raise":
            raise ValueError("the reactor melted")
        if fail == "print":
            print("from Python")
            ctypes.CDLL(None).puts(b"from C")
        if fail == "crash":
            ctypes.string_at(0)
        if fail == "hang":
            # This call keeps the interpreter's lock, and starts a child.
            ctypes.PyDLL(None).system(b"echo hanging; sleep 600")
        if fail == "nan":
            observation[1] = np.nan
        if fail == "shape":
            observation = np.zeros(3)
        if fail == "short":
            return observation, 1, False, False
        return observation, 1, False, False, {}

    def render(self) -> None:
        os.abort()


class Lamp(gymnasium.Env):  # type: ignore[misc]
    """Pays for saying whether a picture is lit, and for copying the sign of a number beside it."""

    def __init__(self, shape: tuple[int, ...] = (36, 40, 3), within: str = "") -> None:
        self.shape, self.within = shape, within
        picture = spaces.Box(0, 255, shape, np.uint8)
        number = spaces.Box(-1, 1, (1,))
        self.action_space = spaces.MultiDiscrete([2, 2])
        self.observation_space = {
            "": picture,
            "dict": spaces.Dict({"picture": picture, "number": number}),
            "tuple": spaces.Tuple((number, picture)),
        }[within]

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, dict]:
        super().reset(seed=seed)
        return self.observe(), {}

    def observe(self) -> object:
        self.answer = self.np_random.integers(2, size=2)
        # Each byte is its place modulo 101, and 150 more if the picture is lit.
        picture = np.arange(np.prod(self.shape)).reshape(self.shape) % 101 + 150 * self.answer[0]
        number = 2 * self.answer[1:] - 1
        both = {"dict": {"picture": picture, "number": number}, "tuple": (number, picture)}
        return both.get(self.within, picture)

    def step(self, action: np.ndarray) -> tuple[object, float, bool, bool, dict]:
        reward = float(np.mean(action == self.answer))
        return self.observe(), reward, False, False, {}


gymnasium.register("Lamp-v0", entry_point=Lamp, max_episode_steps=10)
gymnasium.register("Echo-v0", entry_point=Echo)
gymnasium.register("Faulty-v0", entry_point=Faulty, max_episode_steps=10)
