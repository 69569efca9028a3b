"""From an environment's observations to a model's inputs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ppotui._spaces import Space, name_of, numbers, part_at

if TYPE_CHECKING:
    from ppotui._model import Model
    from ppotui._spaces import Array

WHOLE = "observation"
VECTOR = "obs"
IMAGE = "image"


class Batch(NamedTuple):
    """Some observations as a model's inputs. One that came alone is a batch of one."""

    inputs: dict[str, Array]
    size: int
    is_single: bool


class Observations:
    """Reads the observations of a model's environment."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.space = model.observation_space or space_of_inputs(model)
        self.leaves = [(path, leaf) for path, leaf in self.space.leaves() if leaf.input]

    def read(self, observation: object) -> Batch:
        """Return the inputs for one observation, or for a batch of them."""
        if self.space.type != "Tuple" and is_result_of_reset(observation):
            raise ValueError("the observation is reset's (observation, info); pass only the first")
        if isinstance(observation, Mapping) and self.space.type != "Dict":
            # A PettingZoo game may put a mask beside the observation that its space describes.
            observation = observation.get("observation", observation)
        try:
            return self.read_parts(observation)
        except ValueError as error:
            if self.model.can_sample:
                raise
            raise ValueError(
                f"{error}. {self.model.name} is from an older ppotui, and takes only flattened "
                "observations; export it again, or use gymnasium.wrappers.FlattenObservation"
            ) from None

    def read_parts(self, observation: object) -> Batch:
        inputs = {}
        columns = []
        sizes = {}
        is_single = True
        for path, leaf in self.leaves:
            name = name_of(WHOLE, path)
            array = in_own_shape(numbers(part_at(observation, path, WHOLE), name), leaf, name)
            is_single = is_single and array.shape == leaf.shape
            sizes[name] = 1 if array.shape == leaf.shape else len(array)
            rows = array.reshape(sizes[name], math.prod(leaf.shape))
            if leaf.input == IMAGE:
                inputs[IMAGE] = channels_last(rows, leaf, self.model.shapes[IMAGE], name)
            elif leaf.type in ("Discrete", "MultiDiscrete"):
                columns.append(one_hot(rows, leaf, name))
            else:
                columns.append(rows.astype(np.float32))
        size = common_size(sizes)
        if VECTOR in self.model.shapes:
            inputs[VECTOR] = np.concatenate(columns, axis=1)
        return Batch(inputs, size, is_single)


def space_of_inputs(model: Model) -> Space:
    """Return the space of a model's vector or its image, or a Dict if it has both."""
    parts: dict[int | str, Space] = {
        name: Space("Box", shape=model.shapes[name][1:], dtype=dtype, input=name)
        for name, dtype in ((IMAGE, "uint8"), (VECTOR, "float32"))
        if name in model.shapes
    }
    return Space("Dict", parts) if len(parts) > 1 else next(iter(parts.values()))


def is_result_of_reset(value: object) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], dict)


def in_own_shape(array: Array, space: Space, name: str) -> Array:
    """Return an array with its space's shape, after any axis for the batch."""
    readings = [array]
    if array.ndim == 0 and math.prod(space.shape) == 1:  # A lone number may come bare.
        readings.append(array.reshape(space.shape))
    if space.dtype == "uint8" and len(space.shape) == 3:  # A picture's channels may be moved.
        if array.ndim >= 3:
            readings += [np.moveaxis(array, -3, -1), np.moveaxis(array, -1, -3)]
        readings.append(array[..., np.newaxis])
    for reading in readings:
        if space.shape in (reading.shape, reading.shape[1:]):
            return reading
    batched = ", ".join(map(str, ("n", *space.shape))) if space.shape else "n,"
    raise ValueError(
        f"{name} has the shape {array.shape}, but the policy takes {space.shape}, "
        f"or ({batched}) for a batch"
    )


def common_size(sizes: dict[str, int]) -> int:
    """Return how many observations there are, if all their parts agree."""
    (first_name, size), *others = sizes.items()
    for name, other in others:
        if other != size:
            raise ValueError(f"{first_name} is a batch of {size}, but {name} of {other}")
    if size == 0:
        raise ValueError("the batch of observations is empty")
    return size


def channels_last(rows: Array, space: Space, shape: tuple[int, ...], name: str) -> Array:
    """Return flat images in the shape of the model's input."""
    pixels = rows.astype(np.uint8, copy=False)
    if rows.dtype != np.uint8 and np.any(pixels != rows):
        raise ValueError(f"{name} must hold whole numbers from 0 to 255; the policy scales them")
    _, height, width, channels = shape
    pixels = pixels.reshape(len(rows), space.planes, height, width, channels // space.planes)
    return pixels.transpose(0, 2, 3, 1, 4).reshape(shape)


def one_hot(rows: Array, space: Space, name: str) -> Array:
    """Return a column for each option of each discrete element."""
    counts = np.array(space.counts)
    options = rows - np.array(space.starts)
    wrong = (options < 0) | (options >= counts) | (options % 1 != 0)
    if wrong.any():
        raise ValueError(f"{name} holds {rows[wrong][0]}, which is not in its {space.type} space")
    first_columns = np.cumsum(counts) - counts
    encoded = np.zeros((len(rows), counts.sum()), np.float32)
    np.put_along_axis(encoded, first_columns + options.astype(np.intp), 1, axis=1)
    return encoded
