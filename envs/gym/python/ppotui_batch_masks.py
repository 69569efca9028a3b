"""A VectorEnv's action masks, which have a row for each lane."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
import ppotui_masks as masks
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv
from ppotui_batch_spaces import is_by_lane
from ppotui_masks import KEY, METHOD
from ppotui_old_api import layers
from ppotui_spaces import Actions, Refusal

if TYPE_CHECKING:
    from collections.abc import Callable

    from ppotui_spaces import Array


def batch_layers(env: VectorEnv) -> list[VectorEnv]:
    """Return a VectorEnv's wrappers from the outside in, and then the VectorEnv."""
    inner = vars(env).get("env")
    return [env, *batch_layers(inner)] if isinstance(inner, VectorEnv) else [env]


def method_of(layer: VectorEnv) -> Callable[[], object] | None:
    """Return what gives a layer's masks: its own method, or that of each lane's environment."""
    if isinstance(layer, SyncVectorEnv):
        lanes_have_it = any(map(masks.own_method, layers(layer.envs[0])))
    elif isinstance(layer, AsyncVectorEnv) and hasattr(gymnasium.Env, "has_wrapper_attr"):
        lanes_have_it = layer.call("has_wrapper_attr", METHOD)[0]
    elif isinstance(layer, AsyncVectorEnv):  # A call that failed would end its processes.
        lanes_have_it = METHOD in layer.call("__dir__")[0]
    else:
        lanes_have_it = False
    if METHOD in dir(layer):
        return masks.own_method(layer)
    return (lambda: layer.call(METHOD)) if lanes_have_it else None


def observes_mask(layer: VectorEnv) -> bool:
    return KEY in getattr(layer.single_observation_space, "spaces", ())


def by_key(info: Any) -> Any:  # noqa: ANN401
    """Return an info as one dict, as far as its masks go. It may have a dict for each lane."""
    if isinstance(info, list) and any(map(masks.has_mask, info)):
        return {KEY: [masks.from_dicts(None, lane) for lane in info]}
    return info


class BatchMasks:
    """What Masks is to a single environment."""

    def __init__(
        self, env: VectorEnv, counts: list[int], reset_has_mask: Callable[[], bool]
    ) -> None:
        self.counts, self.count = counts, env.num_envs
        self.read: masks.Reader | None = None
        self.source = ""
        self.notes: list[str] = []

        def has_same_choices(layer: VectorEnv) -> bool:
            return Actions(layer.single_action_space).counts == counts

        every = batch_layers(env)
        outer = list(itertools.takewhile(has_same_choices, every))
        method = next(filter(None, map(method_of, outer)), None)
        if method:
            self.read, self.source = lambda *_: method(), f"{METHOD}()"
        elif outer == every and observes_mask(env):
            self.read, self.source = masks.from_dicts, f'obs["{KEY}"]'
        elif outer == every and reset_has_mask():
            self.read, self.source = masks.from_dicts, f'info["{KEY}"]'
        elif any(method_of(layer) or observes_mask(layer) for layer in every) or reset_has_mask():
            self.notes.append(
                "its action mask is not used, since a wrapper changes a space; "
                f"give that wrapper an {METHOD}() of its own"
            )

    def write(self, observation: object, info: Any, lanes: Array, out: Array) -> None:  # noqa: ANN401
        """Write the rows of some lanes, chosen by an array of bools, whose episodes go on."""
        info = by_key(info)
        if not self.read:
            if not self.notes and masks.has_mask(info):
                raise Refusal(masks.LATE_MASK)
            return
        if not lanes.any():
            return
        given = self.read(observation, info)
        if given is None:
            raise masks.missing(self.source)
        if self.source.startswith("info") and not np.all(info.get(f"_{KEY}", lanes)[lanes]):
            raise masks.missing(self.source)
        rows = self.rows(given, lanes)
        masks.check_values(rows, self.source)
        out[lanes] = rows

    def rows(self, given: Any, lanes: Array) -> Array:  # noqa: ANN401
        """Return some lanes' masks, from one array, one for each choice, or one for each lane."""
        if isinstance(given, (list, tuple)):
            shapes = [getattr(part, "shape", None) for part in given]
            by_choice = shapes == [(self.count, count) for count in self.counts]
            given = np.concatenate(given, axis=1) if by_choice else list(given)
        if not is_by_lane(given):
            given = np.atleast_1d(given)
        if len(given) != self.count:
            raise Refusal(f"{self.source} has {len(given)} rows, but there are {self.count} lanes")
        if is_by_lane(given):
            each = [
                masks.checked(given[lane], self.source, self.counts)
                for lane in np.flatnonzero(lanes)
            ]
            return np.stack(each)
        rows: Array = given.reshape(self.count, -1)
        masks.check_length(rows.shape[1], self.source, self.counts)
        return rows[lanes]
