"""An agent's spaces in their own structure, for an exported model's metadata.

python/ppotui/_spaces.py reads them from there, and says what each field holds.
"""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING

from gymnasium import spaces
from ppotui_observations import CONTAINERS, WHOLE, is_text
from ppotui_spaces import DISCRETE, Actions, options, parts

if TYPE_CHECKING:
    from ppotui_observations import Observations

    Tree = dict[str, object]


def trees(observations: Observations, actions: Actions) -> dict[str, Tree]:
    """Return the trees that description.go reads."""

    def observed(space: spaces.Space, where: str) -> Tree:
        if where in observations.critic_names or is_text(space):
            return {"type": type(space).__name__}
        leaf = {**array_leaf(space), "input": "obs"}
        image = observations.as_image(space, where)
        if image:
            leaf.update(input="image", planes=image.planes)
        elif isinstance(space, DISCRETE):
            counts, starts = options(space)
            leaf.update(counts=counts.tolist(), starts=starts.tolist())
        return leaf

    return {
        "observation_tree": tree(observations.space, WHOLE, observed),
        "action_tree": tree(actions.space, "the action", lambda space, _: array_leaf(space)),
    }


def tree(space: spaces.Space, where: str, leaf: Callable[[spaces.Space, str], Tree]) -> Tree:
    """Describe a space, given a function that describes those that hold no others."""
    if not isinstance(space, CONTAINERS):
        return leaf(space, where)
    described = [
        (plain_key(key), tree(part, f"{where}[{key!r}]", leaf))
        for key, part in parts(space).items()
    ]
    return {"type": "Dict" if isinstance(space, spaces.Dict) else "Tuple", "parts": described}


def array_leaf(space: spaces.Space) -> Tree:
    """Describe an array's space, under the name of the Gymnasium class that it derives from."""
    classes = (spaces.Box, spaces.MultiBinary, *DISCRETE)
    return {
        "type": next(base.__name__ for base in classes if isinstance(space, base)),
        "shape": [int(side) for side in space.shape],
        "dtype": space.dtype.name,
    }


def plain_key(key: object) -> int | str:
    """Return a Dict's key as JSON can hold it."""
    if isinstance(key, numbers.Integral):
        return int(key)
    return key if isinstance(key, str) else repr(key)
