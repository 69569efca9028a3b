"""Gymnasium's observations as ppotui has them.

An observation is a vector, in the order of gymnasium.spaces.flatten, and at most one image.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from ppotui_spaces import DISCRETE, Refusal, options, parts, shaped, unsupported

if TYPE_CHECKING:
    from ppotui_spaces import Array

    # What an environment gives has whatever type its space says.
    Writer = Callable[[Any, Array, Array], None]


def image_axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return the order that puts height and width first, or () if bytes so shaped are no image."""
    least_side, most_channels = 32, 16
    if len(shape) == 2 and min(shape) >= least_side:
        return 0, 1
    if len(shape) in (3, 4) and shape[0] <= most_channels and min(shape[1:3]) >= least_side:
        return (1, 2, 0, 3)[: len(shape)]  # Channels come first, or a stack's frames do.
    return (0, 1, 2) if len(shape) == 3 else ()


class Observations:
    """Writes the observations of a space: write(observation, vector, image)."""

    def __init__(self, space: spaces.Space, fitted: bool) -> None:
        self.fitted = fitted
        self.size = 0
        self.image: tuple[int, ...] = (0, 0, 0)
        self.write = self.writer(space, "the observation")

    def describe(self) -> dict[str, object]:
        """Return the layout, as observation.go reads it."""
        return {"size": self.size, "image": [int(side) for side in self.image]}

    def writer(self, space: spaces.Space, where: str) -> Writer:
        if isinstance(space, (spaces.Tuple, spaces.Dict)):
            return self.parts_writer(space, where)
        if isinstance(space, spaces.Box) and space.dtype == np.uint8 and image_axes(space.shape):
            return self.image_writer(space.shape, where)
        if isinstance(space, (spaces.Box, spaces.MultiBinary)):
            return self.values_writer(space.shape, where)
        if isinstance(space, DISCRETE):
            return self.one_hot_writer(space, where)
        raise unsupported(space, where)

    def reserve(self, size: int) -> slice:
        """Lengthen the vector, and return the new part's place in it."""
        self.size += size
        return slice(self.size - size, self.size)

    def parts_writer(self, space: spaces.Tuple | spaces.Dict, where: str) -> Writer:
        writers = {
            key: self.writer(part, f"{where}[{key!r}]") for key, part in parts(space).items()
        }

        def write(value: dict[int | str, object], vector: Array, image: Array) -> None:
            for key, write_part in writers.items():
                try:
                    part = value[key]
                except (LookupError, TypeError):
                    raise Refusal(f"{where} lacks the part {key!r} that its space has") from None
                write_part(part, vector, image)

        return write

    def image_writer(self, shape: tuple[int, ...], where: str) -> Writer:
        if any(self.image):
            raise Refusal(f"{where} is a second image, and ppotui takes at most one")
        axes = image_axes(shape)
        height, width, *channels = (shape[axis] for axis in axes)
        self.image = height, width, int(np.prod(channels))

        def write(value: object, _: Array, image: Array) -> None:
            pixels = shaped(value, shape, where).reshape(shape)
            image[:] = pixels.transpose(axes).reshape(self.image)

        return write

    def values_writer(self, shape: tuple[int, ...], where: str) -> Writer:
        span = self.reserve(int(np.prod(shape)))

        def write(value: object, vector: Array, _: Array) -> None:
            vector[span] = shaped(value, shape, where).ravel()

        return write

    def one_hot_writer(self, space: spaces.Space, where: str) -> Writer:
        counts, starts = options(space)
        choices = [(self.reserve(n).start, n, s) for n, s in zip(counts.tolist(), starts.tolist())]

        def write(value: object, vector: Array, _: Array) -> None:
            chosen = shaped(value, space.shape, where).ravel().tolist()
            for option, (offset, count, start) in zip(chosen, choices):
                if not start <= option < start + count or option % 1:
                    raise Refusal(f"{where} is {value}, which is not in {space}")
                vector[offset + int(option) - start] = 1

        return write
