"""From an environment's action masks to a model's input."""

from __future__ import annotations

from collections.abc import Mapping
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
    options = model.shapes[MASK][1]
    if given is not None:
        name = "action_masks"
        masks = join(given, model.action_space, 1, name)
    elif isinstance(observation, Mapping) and observation.get(MASK) is not None:
        name = f"observation[{MASK!r}]"
        masks = join(observation[MASK], model.action_space, batch.size, name)
    else:
        raise ValueError(
            "the policy was trained with action masks; pass action_masks=, from the "
            f"environment's action_masks() or info[{MASK!r}]"
        )
    if masks.size not in (options, batch.size * options):
        each = "" if batch.is_single else f", for each of {batch.size} observations"
        raise ValueError(f"{name} has {masks.size} entries, but there are {options} options{each}")
    allowed = masks.astype(bool)
    if np.any(allowed != masks):
        wrong = masks[allowed != masks][0]
        raise ValueError(f"{name} holds {wrong}; a mask has 1 where allowed, and 0 elsewhere")
    # A batch may hold the end of an episode, where nothing is allowed and no action is taken.
    if batch.is_single:
        by_choice = np.split(allowed.ravel(), np.cumsum(model.choices[:-1], dtype=int))
        if not all(choice.any() for choice in by_choice):
            raise ValueError(f"{name} allows no action")
    return np.broadcast_to(allowed.reshape(-1, options), (batch.size, options)).copy()


def join(mask: object, space: Space | None, rows: int, name: str) -> Array:
    """Put the arrays in some lists, tuples and dicts side by side. Each has so many rows."""
    if isinstance(mask, Mapping) and space is not None and space.type == "Dict":
        parts = [join(mask.get(key, []), part, rows, name) for key, part in space.parts.items()]
        return np.concatenate(parts, axis=1)
    if isinstance(mask, np.ndarray) and mask.dtype.kind == "O":
        mask = mask.tolist()
    is_nested = isinstance(mask, (list, tuple)) and len(mask) > 0 and not np.isscalar(mask[0])
    if isinstance(mask, (list, tuple)) and is_nested:
        return np.concatenate([join(part, space, rows, name) for part in mask], axis=1)
    array = numbers(mask, name)
    if array.size % rows != 0:
        raise ValueError(f"{name} has the shape {array.shape}, in a batch of {rows}")
    return array.reshape(rows, array.size // rows)
