"""From an environment's action masks to a model's input."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import TYPE_CHECKING

import numpy as np

from ppotui._spaces import numbers

if TYPE_CHECKING:
    from ppotui._model import Model
    from ppotui._observations import Batch
    from ppotui._spaces import Array, Space

# The name of the model's input, and the key of a mask in an observation.
MASK = "action_mask"


def read_masks(model: Model, batch: Batch, given: object, observation: object) -> Array:
    """Return a row for each observation, from the masks that are given, or else from its own."""
    if given is not None:
        return checked_rows(model, batch, given, "action_masks", isinstance(given, Mapping))
    if not isinstance(observation, Mapping) or observation.get(MASK) is None:
        raise ValueError(
            "the policy was trained with action masks; pass action_masks=, from the "
            f"environment's action_masks() or info[{MASK!r}]"
        )
    space = model.observation_space.parts.get(MASK) if model.observation_space else None
    has_parts = space is not None and bool(space.parts)
    return checked_rows(model, batch, observation[MASK], f"observation[{MASK!r}]", has_parts)


def checked_rows(model: Model, batch: Batch, mask: object, name: str, has_parts: bool) -> Array:
    """Return a mask with a row for each observation, or refuse it.

    One that has parts holds the whole batch in each. Any other is a mask for each observation,
    or one for them all.
    """
    options = model.shapes[MASK][1]
    rows = join(mask, model.action_space, batch.size if has_parts else 1, name)
    is_for_each = isinstance(mask, Sized) and len(mask) == batch.size
    if not has_parts and is_for_each and rows.size == batch.size * options:
        rows = rows.reshape(batch.size, options)
    if rows.shape[1] != options:
        each = "" if batch.is_single else f", and a row for each of {batch.size} observations"
        raise ValueError(f"{name} has {rows.size} entries, but needs {options} options{each}")

    allowed = rows.astype(bool)
    if np.any(allowed != rows):
        wrong = rows[allowed != rows][0]
        raise ValueError(f"{name} holds {wrong}; a mask has 1 where allowed, and 0 elsewhere")
    # A batch may hold the end of an episode, where nothing is allowed and no action is taken.
    if batch.is_single:
        by_choice = np.split(allowed[0], np.cumsum(model.choices[:-1], dtype=int))
        if not all(choice.any() for choice in by_choice):
            raise ValueError(f"{name} allows no action")
    return np.broadcast_to(allowed, (batch.size, options)).copy()


def join(mask: object, space: Space | None, rows: int, name: str) -> Array:
    """Put the arrays in some lists, tuples and dicts side by side. Each has so many rows."""
    if isinstance(mask, Mapping) and space is not None and space.type == "Dict":
        parts = [join(mask.get(key, []), part, rows, name) for key, part in space.parts.items()]
        return np.concatenate(parts, axis=1)
    if isinstance(mask, np.ndarray) and mask.dtype.kind == "O":
        mask = mask.tolist()
    if isinstance(mask, (list, tuple)) and mask and not np.isscalar(mask[0]):
        return np.concatenate([join(part, space, rows, name) for part in mask], axis=1)
    array = numbers(mask, name)
    if array.size % rows != 0:
        raise ValueError(f"{name} has a part of the shape {array.shape}, in a batch of {rows}")
    return array.reshape(rows, array.size // rows)
