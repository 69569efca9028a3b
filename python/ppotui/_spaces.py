"""Gymnasium's spaces, as an exported model describes them."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    Array = np.ndarray[Any, Any]
    # The keys and indices that lead from a whole observation or action to a part of it.
    Path = tuple[int | str, ...]


@dataclasses.dataclass(frozen=True)
class Space:
    """A Dict or a Tuple of parts, or else an array.

    Attributes:
        type: The name of Gymnasium's class.
        parts: A Dict's or a Tuple's spaces, by key or index, in the order of the model's columns.
        counts: How many options each element has, if they are discrete.
        starts: The value of each element's first option.
        input: The model's input that takes this part of an observation, or "" for none.
        planes: How many of an image's channels come before its height and width.
    """

    type: str
    parts: dict[int | str, Space] = dataclasses.field(default_factory=dict)
    shape: tuple[int, ...] = ()
    dtype: str = "float32"
    counts: tuple[int, ...] = ()
    starts: tuple[int, ...] = ()
    input: str = ""
    planes: int = 1

    @classmethod
    def from_json(cls, described: dict[str, Any]) -> Space:
        """Return the space that a model's metadata describes."""
        return cls(
            type=described["type"],
            parts={key: cls.from_json(part) for key, part in described.get("parts", [])},
            shape=tuple(described.get("shape", [])),
            dtype=described.get("dtype", "float32"),
            counts=tuple(described.get("counts", [])),
            starts=tuple(described.get("starts", [])),
            input=described.get("input", ""),
            planes=described.get("planes", 1),
        )

    def leaves(self, path: Path = ()) -> Iterator[tuple[Path, Space]]:
        """Yield each space that holds no others, after its path."""
        if self.type not in ("Dict", "Tuple"):
            yield path, self
        for key, part in self.parts.items():
            yield from part.leaves((*path, key))


def name_of(whole: str, path: Path) -> str:
    """Return a part's name, as in observation['board']."""
    return whole + "".join(f"[{key!r}]" for key in path)


def part_at(value: Any, path: Path, whole: str) -> object:  # noqa: ANN401
    """Return a part of some dicts and tuples, which have a name for errors."""
    for depth, key in enumerate(path):
        try:
            value = value[key]
        except (LookupError, TypeError):
            holder = name_of(whole, path[:depth])
            raise ValueError(f"{holder} lacks the part {key!r} that its space has") from None
    return value


def numbers(value: object, name: str) -> Array:
    """Return a value as an array of finite numbers, or refuse it."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = np.asarray(array.tolist(), np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is not an array of numbers: {value!r:.60}") from None
    if array.dtype.kind not in "biuf" or value is None:
        raise ValueError(f"{name} is not an array of numbers: {value!r:.60}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{name} holds {array[~np.isfinite(array)][0]}")
    return array
