"""VectorEnvs for the bridge's tests. In each, lane i's episodes have i % 3 + 2 steps.

A lane observes its step and its episode's number, and pays its step. Odd episodes are truncated,
and the others terminated. The option that equals the step, modulo 3, is forbidden.
"""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv

OBSERVATIONS = spaces.Dict({"episode": spaces.Box(0, 1e6, (1,)), "step": spaces.Discrete(5)})
ACTIONS = spaces.Discrete(3)


class One(gymnasium.Env):  # type: ignore[misc]
    observation_space, action_space = OBSERVATIONS, ACTIONS
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, lane: int, render_mode: str | None = None) -> None:
        self.length = lane % 3 + 2
        self.render_mode = render_mode

    def action_masks(self) -> np.ndarray:
        return np.asarray(np.arange(3) != self.steps % 3)

    def observe(self) -> object:
        return {"episode": np.array([self.episode], np.float32), "step": self.steps}

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[object, dict]:
        self.episode: int = 0 if seed is not None else self.episode + 1
        self.steps = 0
        return self.observe(), {"reward_step": 100, "episode": self.episode}

    def step(self, action: int) -> tuple[object, float, bool, bool, dict]:
        assert self.action_masks()[action]
        self.steps += 1
        ended, cut = self.steps == self.length, self.episode % 2 == 1
        info: dict[str, object] = {"reward_step": self.steps}
        if ended:
            info.update(is_success=not cut, arm={"reach": self.steps})
        return self.observe(), self.steps, ended and not cut, ended and cut, info

    def render(self) -> object:
        return np.zeros((2, 3, 3), np.uint8) if self.render_mode else None


def sync(num_envs: int, mode: str = "", render_mode: str | None = None) -> VectorEnv:
    makers = [lambda lane=lane: One(lane, render_mode) for lane in range(num_envs)]
    return SyncVectorEnv(makers, autoreset_mode=mode) if mode else SyncVectorEnv(makers)


def forked(num_envs: int = 2) -> VectorEnv:
    return AsyncVectorEnv([lambda lane=lane: One(lane) for lane in range(num_envs)])


class Arrays(VectorEnv):  # type: ignore[misc]
    """The same in NumPy, with its mask in its info."""

    single_observation_space, single_action_space = OBSERVATIONS, ACTIONS
    closed, viewer = False, None

    def __init__(self, mode: str, num_envs: int = 5, says: str = "", final: bool = True) -> None:
        self.num_envs, self.mode, self.final = num_envs, mode, final
        self.metadata = {} if says == "nothing" else {"autoreset_mode": says or mode}
        self.length = np.arange(num_envs) % 3 + 2

    def observe(self) -> object:
        return {"episode": self.episode.copy(), "step": self.steps.copy()}

    def mask(self) -> Any:  # noqa: ANN401
        return (np.arange(3) != self.steps[:, None] % 3) & (self.steps < self.length)[:, None]

    def restart(self, lanes: np.ndarray) -> dict[str, object]:
        self.steps[lanes] = 0
        self.episode[lanes] += 1
        return {"episode": self.episode, "_episode": lanes, "action_mask": self.mask()}

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[object, dict]:
        if not options:
            self.steps = np.zeros(self.num_envs, int)
            self.episode = np.full(self.num_envs, -1)
        info = self.restart(options["reset_mask"] if options else self.episode < 0)
        return self.observe(), info

    def step(self, actions: np.ndarray) -> tuple[object, object, object, object, dict]:
        waiting = self.steps >= self.length
        assert self.mode == "NextStep" or not waiting.any()
        allowed = self.mask()[np.arange(self.num_envs), actions]
        assert (allowed | waiting).all() or not self.final
        self.steps += 1
        info = self.restart(waiting)
        reward = self.steps.copy()
        ended, cut = self.steps == self.length, self.episode % 2 == 1
        arm = {"reach": reward, "_reach": ended}
        info.update(reward_step=reward, is_success=~cut, _is_success=ended, arm=arm)
        if self.mode == "SameStep":
            if self.final:
                info.update(final_obs=self.observe(), _final_obs=ended)
            info["action_mask"] = self.restart(ended)["action_mask"]
            info.update(episode=self.episode - ended, _episode=self.steps >= 0)
        return self.observe(), reward, ended & ~cut, ended & cut, info


def listed(num_envs: int) -> VectorEnv:
    return gymnasium.wrappers.vector.DictInfoToList(Arrays("NextStep", num_envs))


def lamps(num_envs: int) -> VectorEnv:
    """Return lanes whose image is filled with their number, beside a number that is always 7."""
    space = spaces.Tuple((spaces.Box(0, 255, (3, 36, 40), np.uint8), spaces.Box(0, 9, ())))

    class Lamps(VectorEnv):  # type: ignore[misc]
        single_observation_space, single_action_space = space, ACTIONS

        def reset(self, *, seed: int | None = None, options: None = None) -> tuple[object, dict]:
            images = np.arange(num_envs).repeat(3 * 36 * 40).reshape(num_envs, 3, 36, 40)
            return (images, np.full(num_envs, 7)), {}

    env = Lamps()
    env.num_envs = num_envs
    return env


def fixed(mode: str) -> VectorEnv:
    return Arrays(mode, 70)


class Sparse(VectorEnv):  # type: ignore[misc]
    """Pays only as an episode ends. It resets at once unless it waits, and ignores reset_mask."""

    single_observation_space, single_action_space = spaces.Box(0, 3, (1,)), ACTIONS
    closed, viewer = False, None

    def __init__(self, mode: str, num_envs: int = 4) -> None:
        self.num_envs, self.waits = num_envs, mode == "Disabled"
        self.metadata = {"autoreset_mode": mode} if self.waits else {}

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[object, dict]:
        self.steps = np.zeros((self.num_envs, 1))
        return self.steps, {}

    def step(self, actions: np.ndarray) -> tuple[object, object, object, object, dict]:
        self.steps += 1
        ended = self.steps[:, 0] == 3
        if not self.waits:
            self.steps[ended] = 0
        return self.steps, ended * 1.0, ended, ended & False, {}
