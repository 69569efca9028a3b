"""Checks that a VectorEnv resets its lanes as it is taken to."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ppotui_spaces import Array


class WatchedOptions(dict):
    """The options of a reset, which note whether anything has looked at them."""

    was_read = False

    def __getattribute__(self, name: str) -> Any:  # noqa: ANN401
        if name in ("get", "pop", "items", "values", "keys", "copy", "setdefault"):
            self.was_read = True
        return super().__getattribute__(name)

    def __getitem__(self, key: str) -> object:
        self.was_read = True
        return super().__getitem__(key)

    def __iter__(self) -> Any:  # noqa: ANN401
        self.was_read = True
        return super().__iter__()


class EarlyResets:
    """Notices a VectorEnv that is taken to reset in the next step, but does so at once.

    Some values, such as a clock, are the same in every lane's first observation. Such a VectorEnv
    shows them as an episode ends, and no longer in the step after.
    """

    ENOUGH = 20

    def __init__(self, starts: Array) -> None:
        self.start = starts[0]
        self.fixed = (starts == self.start).all(axis=0)
        self.signs = 0
        # One episode that behaves otherwise settles it.
        self.is_ruled_out = len(starts) < 2 or not self.fixed.any()

    def observe(self, vectors: Array, ended: Array, waiting: Array) -> bool:
        """Take a step's observations, and report whether the signs are enough."""
        if self.is_ruled_out:
            return False
        like_start = (vectors == self.start)[:, self.fixed].all(axis=1)
        self.is_ruled_out = bool(np.any(ended & ~like_start) or np.any(waiting & like_start))
        self.signs += int(np.count_nonzero(waiting))
        return not self.is_ruled_out and self.signs >= self.ENOUGH
