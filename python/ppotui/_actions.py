"""From a model's output to an environment's actions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ppotui._spaces import Array, Path, Space


class Actions:
    """Builds the actions of a space. With no space, they stay as the model gives them."""

    def __init__(self, space: Space | None) -> None:
        self.space = space
        self.columns: dict[Path, slice] = {}
        leaves = space.leaves() if space else []
        end = 0
        # A row has all the continuous parts, and then all the discrete ones.
        for path, leaf in sorted(leaves, key=lambda item: item[1].type != "Box"):
            start = end
            end += math.prod(leaf.shape)
            self.columns[path] = slice(start, end)

    def single(self, output: Array) -> object:
        """Return the action for one row of the output."""
        if self.space is None:
            return output
        return self.build(self.space, (), output.ravel())

    def batch(self, output: Array) -> object:
        """Return an action for each row: an array, or a list of dicts or tuples."""
        if self.space is None:
            return output
        if self.space.parts:
            return [self.single(row) for row in output]
        return output.astype(self.space.dtype).reshape(len(output), *self.space.shape)

    def build(self, space: Space, path: Path, row: Array) -> object:
        if path in self.columns:
            array = row[self.columns[path]].astype(space.dtype).reshape(space.shape)
            # Environments look a Discrete action up in dicts, which an array does not allow.
            return np.take(array, 0) if space.type == "Discrete" else array
        parts = {key: self.build(part, (*path, key), row) for key, part in space.parts.items()}
        return parts if space.type == "Dict" else tuple(parts.values())
