"""Environments with masks, infos, wrappers and global state, for the bridge's tests."""

from __future__ import annotations

import fcntl
import random
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.random import rand

DRAWN_AT_IMPORT = rand()


class Counter(gymnasium.Env):  # type: ignore[misc]
    """Observes its episode's step and how many resets it has had. It pays 1 for length steps."""

    observation_space = spaces.Box(0, 100, (2,))
    action_space = spaces.Discrete(3)
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, length: int = 3) -> None:
        self.length = length
        self.resets = 0

    def observe(self) -> object:
        return np.array([self.steps, self.resets])

    def inform(self) -> object:
        return {}

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, object]:
        self.steps = 0
        self.resets += 1
        return self.observe(), self.inform()

    def step(self, action: object) -> tuple[object, float, bool, bool, object]:
        self.steps += 1
        return self.observe(), 1, self.steps == self.length, False, self.inform()

    def render(self) -> object:
        return np.zeros((2, 3, 3), np.uint8)


class Masked(Counter):
    """Gives the mask of each step in turn, from a source. It has none once those run out."""

    def __init__(self, source: str, masks: list, space: str = "discrete") -> None:
        super().__init__(len(masks))
        self.source, self.masks = source, masks
        self.action_space = {
            "discrete": spaces.Discrete(3, start=5),
            "multi": spaces.MultiDiscrete([1, 2]),
            "dict": spaces.Dict(
                a=spaces.Discrete(1), b=spaces.Box(0, 1, (1,)), c=spaces.Discrete(2)
            ),
            "binary": spaces.MultiBinary(2),
        }[space]
        if source == "method":
            self.action_masks = lambda: self.masks[self.steps]
        if source == "obs":
            parts = {"action_mask": spaces.MultiBinary(3), "count": Counter.observation_space}
            self.observation_space = spaces.Dict(parts)

    def mask(self) -> object:
        return self.masks[self.steps] if self.steps < self.length else None

    def observe(self) -> object:
        if self.source != "obs":
            return super().observe()
        return {"action_mask": np.array(self.mask() or [0, 0, 0]), "count": super().observe()}

    def inform(self) -> object:
        return {"action_mask": self.mask()} if self.source == "info" else {}


class Masker(gymnasium.Wrapper):  # type: ignore[misc]
    def action_masks(self) -> object:
        return np.arange(self.action_space.n) == 1


class Fewer(gymnasium.ActionWrapper):  # type: ignore[misc]
    """Has other choices, whose mask would be as long."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self.action_space = spaces.MultiDiscrete([2, 1])

    def action(self, action: np.ndarray) -> int:
        return int(action[0])


class Informer(Counter):
    """Changes one dict, which holds itself, from step to step."""

    def __init__(self) -> None:
        super().__init__()
        self.info: dict[object, object] = {}

    def inform(self) -> object:
        if self.steps == 2:
            return None
        self.info.clear()
        if self.steps == 0:
            self.info.update(level=np.int8(7), reward_step=100)
            return self.info
        self.info.update(
            reward_step=np.float32(self.steps),
            speed=np.array([[self.steps]]),
            rewards={"near": 0.5},
            arm={0: True, "reward_grip": 2},
            nan=np.nan,
            huge=10**400,
            text="3",
            row=np.zeros(2),
        )
        self.info.update({"TimeLimit.truncated": False, "a\x1b\ud800": 1, "é" * 300: 2, (1, 2): 3})
        if self.steps == 3 and self.resets == 1:
            self.info.update(is_success=np.True_, reward_goal=10)
        return self.info


class Flood(Counter):
    """Has new keys at each step, in a dict that holds itself."""

    def inform(self) -> object:
        info: dict[str, object] = {f"{self.resets}.{self.steps}.{i}": i for i in range(200)}
        info.update(again=info, is_success=self.steps == self.length)
        return info


class Scale(gymnasium.RewardWrapper):  # type: ignore[misc]
    def __init__(self, env: gymnasium.Env, factor: float, plus: float = 0, on: bool = True) -> None:
        super().__init__(env)
        assert isinstance(env.unwrapped, Counter), "the file was imported twice"
        self.factor, self.plus, self.on = factor, plus, on

    def reward(self, reward: float) -> float:
        return reward * self.factor + self.plus if self.on else reward


class Twice(gymnasium.ActionWrapper):  # type: ignore[misc]
    def step(self, action: object) -> Any:  # noqa: ANN401
        self.env.step(action)
        return self.env.step(action)


def forgetful(env: gymnasium.Env) -> None:
    pass


class Gambler(Counter):
    """Observes what it draws from the global generators."""

    observation_space = spaces.Box(-9, 9, (6,), np.float64)

    def __init__(self) -> None:
        super().__init__(length=9)
        self.drawn = DRAWN_AT_IMPORT + rand() + random.random()

    def observe(self) -> object:
        uniform = rand(), random.random()
        # Normal values are made in pairs, and the second waits for the next call.
        normal = np.random.randn(), random.gauss(0, 1)
        return np.array([self.drawn, self.steps, *uniform, *normal])


class Locked(Counter):
    """Holds a lock that only one may have. Unless it closes, only its collection frees that."""

    def __init__(self, closes: bool = False, render_mode: str | None = None) -> None:
        super().__init__()
        self.render_mode = render_mode
        self.lock = open(__file__)  # noqa: SIM115
        fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self.cycle = self
        if closes:
            KEPT.append(self)

    def close(self) -> None:
        if self in KEPT:
            self.lock.close()


KEPT: list[Locked] = []
gymnasium.register("Counter-v0", entry_point=Counter, max_episode_steps=4, kwargs={"length": 99})
