"""An environment of your own, in Python: move a paddle under falling balls.

From this directory:

    ppotui --env gym:catch:Catch-v0 --total-timesteps 50k
    ppotui --env gym:catch:Catch-v0 --total-timesteps 100k --env-arg size=12

Nothing here is particular to ppotui. It is an ordinary Gymnasium environment.
"""

from __future__ import annotations

import gymnasium
import numpy as np
from gymnasium import spaces

PIXELS = 24  # a cell


class Catch(gymnasium.Env):  # type: ignore[misc]
    """A ball falls a row a step. Catching it pays 1, and missing it ends the episode."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, size: int = 8, render_mode: str | None = None) -> None:
        self.size = size
        self.render_mode = render_mode
        self.observation_space = spaces.Dict(
            ball=spaces.Box(0, size - 1, (2,), np.float32),  # its column and its height
            paddle=spaces.Box(0, size - 1, (1,), np.float32),
        )
        self.action_space = spaces.Discrete(3, start=-1)  # left, stay or right

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        super().reset(seed=seed)  # It seeds self.np_random, which makes a run repeatable.
        self.paddle = self.size // 2
        self.drop()
        return self.observe(), {}

    def step(self, action: int) -> tuple[dict, float, bool, bool, dict]:
        self.paddle = min(max(self.paddle + action, 0), self.size - 1)
        self.height -= 1
        landed = self.height == 0
        caught = landed and self.paddle == self.column
        if caught:
            self.drop()
        return self.observe(), float(caught), landed and not caught, False, {}

    def render(self) -> np.ndarray:
        cells = np.full((self.size, self.size, 3), 245, np.uint8)
        cells[-1, self.paddle] = 40, 90, 200
        cells[-1 - self.height, self.column] = 220, 60, 50
        return cells.repeat(PIXELS, 0).repeat(PIXELS, 1)

    def drop(self) -> None:
        self.column = int(self.np_random.integers(self.size))
        self.height = self.size - 1

    def observe(self) -> dict:
        return {
            "ball": np.array([self.column, self.height], np.float32),
            "paddle": np.array([self.paddle], np.float32),
        }


# With the default size that is 20 balls, so 20 is a perfect return.
gymnasium.register("Catch-v0", entry_point=Catch, max_episode_steps=140)
