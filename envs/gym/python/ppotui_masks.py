"""Action masks, from action_masks(), obs["action_mask"] or info["action_mask"]."""

from __future__ import annotations

import contextlib
import inspect
import itertools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from ppotui_old_api import layers
from ppotui_spaces import Actions, Refusal, plain_numbers

if TYPE_CHECKING:
    from ppotui_spaces import Array

    # It takes the observation and the info.
    Reader = Callable[[Any, Any], object]

KEY, METHOD = "action_mask", "action_masks"
WAY_OUT = "--action-masks=false ignores masks"
LATE_MASK = (
    f'info has an "{KEY}", but the first reset gave none; '
    f"have every reset return (observation, info) with one too, or {WAY_OUT}"
)


def has_mask(holder: object) -> bool:
    """Report whether an observation or an info has a mask."""
    return isinstance(holder, (dict, Mapping)) and holder.get(KEY) is not None


def from_dicts(observation: object, info: object) -> object:
    holder: Any = observation if has_mask(observation) else info
    return holder[KEY] if has_mask(holder) else None


def flatten(mask: object) -> Array:
    """Return a mask as one row. It may have an array for each choice, of different lengths."""
    if isinstance(mask, np.ndarray) and mask.dtype.kind == "O":
        mask = plain_numbers(mask)
    if isinstance(mask, (list, tuple)) and mask and not np.isscalar(mask[0]):
        return np.concatenate([flatten(part) for part in mask])
    return np.asarray(mask).ravel()


def in_order(mask: Any, space: spaces.Space) -> object:  # noqa: ANN401
    """Return the masks in a dict as a list, in the order of a Dict action's discrete parts."""
    if not isinstance(mask, Mapping) or not isinstance(space, spaces.Dict):
        return mask
    masked = {key: part for key, part in space.items() if not isinstance(part, spaces.Box)}
    return [in_order(mask.get(key, []), part) for key, part in masked.items()]


def check_values(mask: Array, source: str) -> None:
    if mask.dtype.kind == "b":
        return
    wrong = mask[mask != mask.astype(bool)] if mask.dtype.kind in "iuf" else mask.ravel()
    if wrong.size:
        value = wrong[:1].tolist()[0]
        raise Refusal(f"{source} holds {value!r:.40}; a mask has 1 where allowed, and 0 elsewhere")


def check_length(length: int, source: str, counts: list[int]) -> None:
    if length == sum(counts):
        return
    needed = f"{sum(counts)}, one for each option"
    if len(counts) > 1:
        needed += f" of each of its {len(counts)} choices"
    raise Refusal(f"{source} has {length} entries, but the action needs {needed}; {WAY_OUT}")


def checked(given: object, source: str, counts: list[int]) -> Array:
    """Return a live episode's mask as one row, or refuse it."""
    if given is None:
        raise missing(source)
    mask = flatten(given)
    check_length(mask.size, source, counts)
    check_values(mask, source)
    return mask


def missing(source: str) -> Refusal:
    return Refusal(f"{source} gave no mask in an episode that has not ended; {WAY_OUT}")


def counts_of(env: gymnasium.Env) -> list[int] | None:
    with contextlib.suppress(AttributeError, Refusal):  # A wrapper may replace any space.
        return Actions(env.action_space).counts
    return None


def own_method(layer: object) -> Callable[[], object] | None:
    """Return a layer's action_masks, unless it only shows through from the layer beneath."""
    is_wrapper = isinstance(layer, gymnasium.Wrapper)
    if is_wrapper and inspect.getattr_static(layer, METHOD, None) is None:
        return None
    if isinstance(getattr(type(layer), METHOD, None), property):  # It may fail before a reset.
        return lambda: getattr(layer, METHOD)
    method = getattr(layer, METHOD, None)
    if isinstance(method, (np.ndarray, list, tuple)):
        return lambda: getattr(layer, METHOD)
    return method if callable(method) else None


def masks_observed(space: object) -> bool:
    """Report whether an observation space has a mask in it."""
    return isinstance(space, spaces.Dict) and KEY in space.spaces


def observed_size(layer: gymnasium.Env) -> int | None:
    """Return the length of the mask in a layer's observation space, if that has one."""
    space: Any = getattr(layer, "observation_space", None)
    if not masks_observed(space):
        return None
    shape = space[KEY].shape
    return int(np.prod(shape) if shape else spaces.flatdim(space[KEY]))


def passes_masks_on(wrapper: gymnasium.Env) -> bool:
    """Report whether a wrapper is known to leave a mask in the observation or the info as it is."""
    is_gymnasiums = type(wrapper).__module__.startswith("gymnasium.")
    return is_gymnasiums or type(wrapper).step is gymnasium.ActionWrapper.step


class Tap(gymnasium.ObservationWrapper):  # type: ignore[misc]
    """Keeps the observation's mask, under a wrapper that flattens, stacks or drops it."""

    mask: object = None

    def observation(self, observation: object) -> object:
        self.mask = from_dicts(observation, None)
        return observation


class Masks:
    """Finds where an environment's masks come from, and reads them.

    reset_has_mask is called only if nothing but a reset can tell.
    """

    def __init__(
        self, env: gymnasium.Env, counts: list[int], reset_has_mask: Callable[[], bool]
    ) -> None:
        self.counts, self.space = counts, env.action_space
        self.read: Reader | None = None
        self.source = ""
        # What the user should know of a mask that is left out.
        self.notes: list[str] = []

        every = layers(env)
        # These layers have the choices that the policy has. The last may be a wrapper of others.
        outer = list(itertools.takewhile(lambda layer: counts_of(layer) == counts, every))
        inner = every[len(outer) :]
        may_write = not inner or not all(passes_masks_on(layer) for layer in outer)
        if self.find_method(outer) or (may_write and self.find_observed(outer)):
            return
        is_inside = any(own_method(layer) or observed_size(layer) for layer in inner)
        if may_write or not is_inside:
            is_at_reset = reset_has_mask()
            if is_at_reset and may_write:
                self.read, self.source = from_dicts, f'info["{KEY}"]'
                return
            is_inside = is_inside or is_at_reset
        if is_inside:
            self.notes.append(
                f"its action mask is not used, since {type(outer[-1]).__name__} changes the "
                f"action space; give that wrapper an {METHOD}() of its own"
            )

    def find_method(self, outer: list[gymnasium.Env]) -> bool:
        method = next(filter(None, map(own_method, outer)), None)
        if method:
            self.read, self.source = lambda *_: method(), f"{METHOD}()"
        return bool(method)

    def find_observed(self, outer: list[gymnasium.Env]) -> bool:
        sizes = [observed_size(layer) for layer in outer]
        if not any(sizes):
            return False
        self.read, self.source = from_dicts, f'obs["{KEY}"]'
        size = sum(self.counts)
        if size in sizes and sizes[0] != size:
            wrapper = outer[sizes.index(size) - 1]
            tap = Tap(wrapper.env)
            wrapper.env = tap
            self.read = lambda *_: tap.mask
        return True

    def write(self, observation: object, info: object, out: Array) -> None:
        """Write the mask for the next action of an episode that goes on."""
        if not self.read:
            if not self.notes and has_mask(info):
                raise Refusal(LATE_MASK)
            return
        given = in_order(self.read(observation, info), self.space)
        out[:] = checked(given, self.source, self.counts)
