"""Gymnasium's spaces as ppotui has them.

An observation is a vector, in the order of gymnasium.spaces.flatten, and at most one image. An
action is some continuous values and some choices, each counted from 0.
"""

from __future__ import annotations

import contextlib
import decimal
import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

if TYPE_CHECKING:
    Array = np.ndarray[Any, Any]
    # What an environment takes and gives has whatever type its space says.
    Writer = Callable[[Any, Array, Array], None]
    Reader = Callable[[Array, Array], Any]

DISCRETE = (spaces.Discrete, spaces.MultiDiscrete)


class Refusal(Exception):
    """A fault that its message explains, with no need of a traceback."""


def unsupported(space: spaces.Space, where: str) -> Refusal:
    return Refusal(
        f"{where} is a {type(space).__name__} space; ppotui takes Box, Discrete, MultiDiscrete, "
        "MultiBinary, Tuple and Dict"
    )


def parts(space: spaces.Tuple | spaces.Dict) -> dict[int | str, spaces.Space]:
    return dict(space.spaces if isinstance(space, spaces.Dict) else enumerate(space.spaces))


def options(space: spaces.Space) -> tuple[Array, Array]:
    """Return how many options each of a space's choices has, and the first one's value."""
    if isinstance(space, spaces.MultiBinary):
        counts = np.full(space.shape, 2)
    else:
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
    counts = np.asarray(counts, np.int64)
    starts = np.zeros_like(counts) + getattr(space, "start", 0)
    return counts.ravel(), starts.ravel().astype(np.int64)


def plain_numbers(value: object) -> object:
    """Return an object array as nested lists, with a float for each number of any type."""
    if isinstance(value, np.ndarray):
        return plain_numbers(value.item() if value.size == 1 else value.tolist())
    if isinstance(value, (list, tuple)):
        return [plain_numbers(item) for item in value]
    if isinstance(value, (numbers.Real, decimal.Decimal, np.bool_)):
        return float(value)
    return value


def shaped(value: object, shape: tuple[int, ...], where: str) -> Array:
    """Return a value as an array of numbers, or refuse it if it has another shape."""
    array = np.asarray(value)
    if array.dtype.kind == "O":
        with contextlib.suppress(ValueError):  # Rows of different lengths are refused below.
            array = np.asarray(plain_numbers(array))
    if array.dtype.kind not in "biuf":
        raise Refusal(f"{where} is {value!r:.60}, which is not made of numbers")
    # A lone number may come bare or in brackets.
    if array.shape != shape and not (array.size == 1 and np.prod(shape) == 1):
        raise Refusal(f"{where} has the shape {array.shape}, but its space has {shape}")
    return array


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

    def __init__(self, space: spaces.Space) -> None:
        self.size = 0
        self.image: tuple[int, ...] = (0, 0, 0)
        self.write = self.writer(space, "the observation")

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


class Actions:
    """Builds the actions of a space: read(values, choices)."""

    def __init__(self, space: spaces.Space) -> None:
        self.low: list[float] = []
        self.high: list[float] = []
        self.counts: list[int] = []
        self.starts: list[int] = []
        self.read = self.reader(space, "the action")

    def reader(self, space: spaces.Space, where: str) -> Reader:
        if isinstance(space, (spaces.Tuple, spaces.Dict)):
            readers = {key: self.reader(s, f"{where}[{key!r}]") for key, s in parts(space).items()}
            if isinstance(space, spaces.Tuple):
                return lambda *flat: tuple(read(*flat) for read in readers.values())
            return lambda *flat: {key: read(*flat) for key, read in readers.items()}
        if isinstance(space, spaces.Box):
            return self.values_reader(space)
        if isinstance(space, (*DISCRETE, spaces.MultiBinary)):
            return self.choices_reader(space)
        raise unsupported(space, where)

    def values_reader(self, space: spaces.Box) -> Reader:
        shape, dtype = space.shape, space.dtype
        span = slice(len(self.low), len(self.low) + space.low.size)
        # The bounds are rounded inwards, so that a clipped action is in the space.
        with np.errstate(over="ignore"):
            low, high = space.low.astype(np.float32), space.high.astype(np.float32)
            low = np.where(low < space.low, np.nextafter(low, high), low)
            high = np.where(high > space.high, np.nextafter(high, low), high)
        self.low += low.ravel().tolist()
        self.high += high.ravel().tolist()
        if dtype.kind == "f":
            return lambda values, _: values[span].astype(dtype).reshape(shape)
        return lambda values, _: np.asarray(
            values[span].round().reshape(shape).clip(space.low, space.high), dtype
        )

    def choices_reader(self, space: spaces.Space) -> Reader:
        counts, starts = options(space)
        first = len(self.counts)
        self.counts += counts.tolist()
        self.starts += starts.tolist()
        if isinstance(space, spaces.Discrete):
            start = self.starts[first]
            return lambda _, choices: int(choices[first]) + start
        span = slice(first, len(self.counts))
        return lambda _, choices: (choices[span] + starts).astype(space.dtype).reshape(space.shape)
