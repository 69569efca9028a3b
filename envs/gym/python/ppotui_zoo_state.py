"""A game's state(), as values for the critic alone."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import numpy as np
from ppotui_observations import LEAST_GRID_SIDE

if TYPE_CHECKING:
    from ppotui_spaces import Array
    from ppotui_zoo_agent import GameEnv

# Every agent's vector holds a copy at every step, so a larger state costs more than it tells.
MOST_VALUES = 1024


def why_unsuitable(state: Array) -> str | None:
    if state.dtype.kind not in "biuf" or not state.size or not np.isfinite(state).all():
        return "it is not an array of finite numbers"
    if state.ndim > 2 and sorted(state.shape)[-2] >= LEAST_GRID_SIDE:
        return f"it is a picture, of the shape {state.shape}"
    if state.size > MOST_VALUES:
        return f"it has {state.size} values, and the most is {MOST_VALUES}"
    return None


@functools.lru_cache
def warn_once(failure: str) -> None:
    print(
        f"state() failed with {failure}, or changed its size; "
        "whenever it does, the critic gets the last state that there was"
    )


class State:
    """The latest state of a game that has been reset. It is empty unless it is of use."""

    def __init__(self, env: GameEnv, is_wanted: bool) -> None:
        self.env = env
        self.values: Array = np.zeros(0)
        self.notes: list[str] = []
        if not is_wanted:
            return
        try:
            state = np.asarray(env.state())
        except Exception:  # Most games inherit one that raises, and some use the name for data.
            return
        reason = why_unsuitable(state)
        if reason:
            self.notes.append(f"the critic does not get its state(), since {reason}")
        else:
            self.values = state.astype(float).ravel()

    def update(self, is_over: bool) -> None:
        """Read the state. Many a game has none once an agent has left, and then the last stays."""
        if not self.values.size:
            return
        try:
            self.values[:] = np.reshape(self.env.state(), self.values.shape)
        except Exception as error:
            if not is_over:
                warn_once(type(error).__name__)
