"""Gymnasium's spaces as ppotui has them.

An action is some continuous values and some choices, each counted from 0.
"""

from __future__ import annotations

import contextlib
import decimal
import numbers
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

if TYPE_CHECKING:
    Array = np.ndarray[Any, Any]
    # What an environment takes has whatever type its space says.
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


def rows(flat: Array) -> tuple[int, ...]:
    shape: tuple[int, ...] = flat.shape
    return shape[:-1]


def check_resolution(space: spaces.Box) -> None:
    """Refuse an action whose range is lost in float32, in which the policy gives it."""
    if space.dtype != np.float64:
        return
    with np.errstate(over="ignore", invalid="ignore"):
        width = space.high - space.low
        is_lost = (width > 0) & (width < 1e-5 * np.abs(space.low))
    if np.any(is_lost):
        low, high = space.low[is_lost][0], space.high[is_lost][0]
        raise Refusal(
            f"an action's bounds, {low} and {high}, are too close for their size; "
            "take the difference from one of them as the action"
        )


class Actions:
    """Builds the actions of a space: read(values, choices).

    If those two have a row for each of a batch's actions, so has each array in the result.
    """

    def __init__(self, space: spaces.Space) -> None:
        self.space = space
        self.low: list[float] = []
        self.high: list[float] = []
        self.integer: list[bool] = []
        self.counts: list[int] = []
        self.starts: list[int] = []
        self.read = self.reader(space, "the action")

    def describe(self) -> dict[str, object]:
        """Return the space as wire.go reads it."""
        return {
            "low": np.array(self.low, np.float32).view(np.uint32).tolist(),
            "high": np.array(self.high, np.float32).view(np.uint32).tolist(),
            "integer": self.integer if any(self.integer) else None,
            "choices": self.counts,
            "starts": self.starts,
        }

    def read_each(self, values: Array, choices: Array) -> Iterable[object]:
        """Return an action for each row. Most are quicker to build all at once."""
        if isinstance(self.space, spaces.Discrete):
            return [choice + self.starts[0] for choice in choices[:, 0].tolist()]
        if self.space.shape:
            batch: Array = self.read(values, choices)
            return batch
        return map(self.read, values, choices)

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
        check_resolution(space)
        self.low += low.ravel().tolist()
        self.high += high.ravel().tolist()
        self.integer += [dtype.kind != "f"] * low.size
        if dtype.kind == "f" and np.any((low < space.low) | (low > space.high)):  # No float32 fits.
            return lambda values, _: np.asarray(
                values[..., span].reshape(rows(values) + shape).clip(space.low, space.high), dtype
            )
        if dtype.kind == "f":
            return lambda values, _: values[..., span].astype(dtype).reshape(rows(values) + shape)
        return lambda values, _: np.asarray(
            values[..., span].round().reshape(rows(values) + shape).clip(space.low, space.high),
            dtype,
        )

    def choices_reader(self, space: spaces.Space) -> Reader:
        counts, starts = options(space)
        first = len(self.counts)
        self.counts += counts.tolist()
        self.starts += starts.tolist()
        span = slice(first, len(self.counts))
        shape, dtype = space.shape, space.dtype
        is_discrete = isinstance(space, spaces.Discrete)

        def read(_: Array, choices: Array) -> object:
            chosen = (choices[..., span] + starts).astype(dtype).reshape(rows(choices) + shape)
            return int(chosen) if is_discrete and chosen.ndim == 0 else chosen

        return read
