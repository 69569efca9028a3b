"""Environments with every kind of observation: boards, pictures and text."""

from __future__ import annotations

import gymnasium
import numpy as np
from gymnasium import spaces


class Mission(spaces.Space):  # type: ignore[misc]
    """A space of strings that Gymnasium knows nothing of."""

    def __init__(self, dtype: type | None = str) -> None:
        super().__init__(dtype=dtype)

    def sample(self, mask: object = None) -> str:
        return "get to the goal"

    def contains(self, x: object) -> bool:
        return isinstance(x, str)


def pixels(*shape: int, high: int = 255) -> spaces.Box:
    return spaces.Box(0, high, shape, np.uint8)


class Shows(gymnasium.Env):  # type: ignore[misc]
    """Shows samples of a space, given as an expression, and pays nothing."""

    def __init__(self, space: str, action: str = "Discrete(2)") -> None:
        names = {**vars(spaces), "np": np, "inf": np.inf, "Mission": Mission, "pixels": pixels}
        self.observation_space = eval(space, names)
        self.action_space = eval(action, names)

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, dict]:
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action: object) -> tuple[object, float, bool, bool, dict]:
        return self.observation_space.sample(), 0.0, False, False, {}


class Board(gymnasium.Env):  # type: ignore[misc]
    """Pays for saying which half of a board holds the mark. With a mission, it is like MiniGrid."""

    def __init__(self, shape: tuple[int, ...], mission: bool = False) -> None:
        self.shape, self.mission = shape, mission
        self.action_space = spaces.Discrete(2)
        self.observation_space = pixels(*shape, high=1)
        if mission:
            parts = {"image": pixels(*shape), "direction": spaces.Discrete(4), "mission": Mission()}
            self.observation_space = spaces.Dict(parts)

    def deal(self) -> object:
        board = np.zeros(self.shape, np.uint8)
        cell = int(self.np_random.integers(board.size))
        board.flat[cell] = 1
        self.half = cell >= board.size // 2
        return {"image": board, "direction": 0, "mission": "look"} if self.mission else board

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, dict]:
        super().reset(seed=seed)
        return self.deal(), {}

    def step(self, action: int) -> tuple[object, float, bool, bool, dict]:
        reward = float(action == self.half)
        return self.deal(), reward, False, False, {}


class Speck(Board):
    """Is a board drawn as a picture, with a faint mark on a white ground."""

    def __init__(self) -> None:
        super().__init__((36, 36, 3))
        self.observation_space = pixels(36, 36, 3)

    def deal(self) -> object:
        picture = np.full((36, 36, 3), 255, np.uint8)
        y, x = self.np_random.integers(9, size=2) * 4
        picture[y : y + 4, x : x + 4, 0] = 200
        self.half = y >= 16
        return picture


class Dials(gymnasium.Env):  # type: ignore[misc]
    """Pays for two dials and a masked switch that follow a signal."""

    def __init__(self) -> None:
        dials = spaces.Box(16, 30, (1,)), spaces.Box(0, 20, (1,), np.int64)
        self.action_space = spaces.Tuple((*dials, spaces.Discrete(4)))
        parts = {"action_mask": spaces.MultiBinary(4), "signal": spaces.Box(0, 1, (1,))}
        self.observation_space = spaces.Dict(parts)

    def deal(self) -> object:
        self.signal = self.np_random.random(1, np.float32)
        self.mask = self.np_random.permutation([1, 1, 0, 0])
        return {"action_mask": self.mask, "signal": self.signal}

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, dict]:
        super().reset(seed=seed)
        return self.deal(), {}

    def step(self, action: tuple) -> tuple[object, float, bool, bool, dict]:
        heat, count, switch = action
        assert self.mask[switch], "a forbidden option was taken"
        shares = np.hstack([(heat - 16) / 14, count / 20, switch / 3])
        reward = -np.abs(shares - self.signal).sum()
        return self.deal(), reward, False, False, {}


gymnasium.register("Speck-v0", entry_point=Speck, max_episode_steps=10)
gymnasium.register("Dials-v0", entry_point=Dials, max_episode_steps=10)
gymnasium.register("Shows-v0", entry_point=Shows, max_episode_steps=10)
gymnasium.register("Board-v0", entry_point=Board, max_episode_steps=10)
