"""An environment with a choice of spaces, whose observations are random."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

PARTS = [
    ("speed", spaces.Box(-300, 500, (2, 3))),
    ("critic", spaces.Box(20, 90, (2,))),
    ("gear", spaces.Discrete(3)),
    ("lamps", spaces.MultiBinary(2)),
]
OBSERVATIONS = {
    "dict": spaces.Dict(PARTS),
    "reversed": spaces.Dict(PARTS[::-1]),
    "image": spaces.Box(0, 255, (6, 5, 3), np.uint8),
    "choices": spaces.MultiDiscrete([3, 4, 5]),
    "camera": spaces.Box(0, 255, (36, 36, 1), np.uint8),
}
ACTIONS = {
    "box": spaces.Box(np.array([-0.2, 0.1, -50], "f"), np.array([3, 0.4, 50], "f")),
    "binary": spaces.MultiBinary(3),
    "choices": spaces.MultiDiscrete([2, 4]),
    "offset": spaces.Discrete(3, start=-1),
}


class Spaces(gym.Env):  # type: ignore[misc]
    def __init__(self, observation: str, action: str, breaks: bool = False) -> None:
        self.observation_space = OBSERVATIONS[observation]
        self.action_space = ACTIONS[action]
        self.breaks = breaks

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Any, dict]:
        if seed is not None:
            self.observation_space.seed(seed)
        self.steps = 0
        return self.observation_space.sample(), {}

    def step(self, action: object) -> tuple[Any, float, bool, bool, dict]:
        if self.breaks:
            raise RuntimeError("the motor is stuck")
        self.steps += 1
        return self.observation_space.sample(), 1.0, self.steps == 20, False, {}
