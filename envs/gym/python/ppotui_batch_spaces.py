"""The observations of a VectorEnv, whose every array has a row for each lane."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from ppotui_observations import ARRAYS, CONTAINERS
from ppotui_spaces import DISCRETE, Refusal, options, parts, shaped

if TYPE_CHECKING:
    from ppotui_observations import Observations
    from ppotui_spaces import Array

    # Some lanes, as a slice or as their numbers.
    Lanes = slice | Array
    # It takes the observations of all lanes, the lanes to write, and a vector for each of those.
    Writer = Callable[[Any, Lanes, Array], None]

WHOLE = "the batch of observations"


def part_of(value: Any, key: int | str, where: str) -> object:  # noqa: ANN401
    try:
        return value[key]
    except (LookupError, TypeError):
        raise Refusal(f"{where} lacks the part {key!r}") from None


def lane_of(batch: object, space: spaces.Space, lane: int) -> object:
    """Return one lane's observation."""
    if not isinstance(space, CONTAINERS):
        return part_of(batch, lane, WHOLE)
    return {
        key: lane_of(part_of(batch, key, WHOLE), part, lane) for key, part in parts(space).items()
    }


def is_by_lane(value: object) -> bool:
    """Report whether a value is a list with an object for each lane, and not one batch."""
    return isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype.kind == "O")


class BatchObservations:
    """Writes the observations of many lanes, as Observations writes each."""

    def __init__(self, single: Observations, count: int) -> None:
        self.space, self.single, self.count = single.space, single, count
        self.size = 0
        self.write_vectors = self.writer(self.space, WHOLE)

    def write(self, batch: object, lanes: Lanes, outcomes: Array) -> None:
        """Write some lanes' observations to as many outcomes, which hold zeros."""
        if self.size == self.single.size:
            self.write_vectors(batch, lanes, outcomes["vector"])
            return
        # There is an image, beside which a loop costs little.
        numbers = np.arange(self.count)[lanes].tolist()
        self.write_each([lane_of(batch, self.space, lane) for lane in numbers], outcomes)

    def write_each(self, observations: list[object], outcomes: Array) -> None:
        for observation, vector, image in zip(observations, outcomes["vector"], outcomes["image"]):
            self.single.write(observation, vector, image)

    def write_final(self, final: Any, lanes: Array, outcomes: Array) -> None:  # noqa: ANN401
        """Write the observations that an info holds, as one batch or lane by lane."""
        if isinstance(final, Mapping) or not is_by_lane(final):
            self.write(final, lanes, outcomes)
            return
        if len(final) != self.count:
            raise Refusal(f"info has {len(final)} final observations, and not one for each lane")
        self.write_each([final[lane] for lane in lanes], outcomes)

    def writer(self, space: spaces.Space, where: str) -> Writer:
        if isinstance(space, CONTAINERS):
            return self.parts_writer(space, where)
        if isinstance(space, DISCRETE):
            return self.one_hot_writer(space, where)
        if isinstance(space, ARRAYS):
            return self.values_writer(space, where)
        return lambda *_: None  # It is text.

    def parts_writer(self, space: spaces.Tuple | spaces.Dict, where: str) -> Writer:
        writers = {key: self.writer(s, f"{where}[{key!r}]") for key, s in parts(space).items()}

        def write(batch: object, lanes: Lanes, vectors: Array) -> None:
            for key, write_part in writers.items():
                write_part(part_of(batch, key, where), lanes, vectors)

        return write

    def rows(self, batch: object, space: spaces.Space, where: str) -> Array:
        """Return an array of all lanes with a flat row for each."""
        shape = (self.count, *space.shape)
        array = np.asarray(batch)
        if array.shape == (self.count,) and math.prod(space.shape) == 1:
            shape = array.shape  # Each lane's lone number comes bare.
        return shaped(array, shape, where).reshape(self.count, -1)

    def values_writer(self, space: spaces.Space, where: str) -> Writer:
        start = self.size
        self.size += int(np.prod(space.shape))
        span = slice(start, self.size)

        def write(batch: object, lanes: Lanes, vectors: Array) -> None:
            vectors[:, span] = self.rows(batch, space, where)[lanes]

        return write

    def one_hot_writer(self, space: spaces.Space, where: str) -> Writer:
        counts, starts = options(space)
        offsets = self.size + np.cumsum(counts) - counts
        self.size += int(counts.sum())

        def write(batch: object, lanes: Lanes, vectors: Array) -> None:
            chosen = self.rows(batch, space, where)[lanes] - starts
            wrong = (chosen < 0) | (chosen >= counts) | (chosen % 1 != 0)
            if wrong.any():
                raise Refusal(
                    f"{where} holds {(chosen + starts)[wrong][0]}, which is not in {space}"
                )
            np.put_along_axis(vectors, chosen.astype(np.intp) + offsets, 1, axis=1)

        return write
