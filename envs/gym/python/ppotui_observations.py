"""Gymnasium's observations as ppotui has them.

An observation is a vector, in the order of gymnasium.spaces.flatten, and at most one image.
If it is fitted, text is left out, and the other pictures are grids within the vector.
The parts that are for the critic alone come last in the vector, and hold no pictures.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces
from ppotui_spaces import DISCRETE, Refusal, options, parts, shaped, unsupported

if TYPE_CHECKING:
    from ppotui_spaces import Array

    # What an environment gives has whatever type its space says.
    Writer = Callable[[Any, Array, Array], None]

WHOLE = "the observation"
CONTAINERS = (spaces.Tuple, spaces.Dict)
ARRAYS = (spaces.Box, spaces.MultiBinary)
# The presets' three convolutions need an image of this many pixels a side.
LEAST_IMAGE_SIDE = 36
# A smaller board has hardly more cells than a window.
LEAST_GRID_SIDE = 5
# The normaliser needs the bounds of a value whose range is narrower than this.
NARROW = 0.01
# What Isaac Lab and MuJoCo Playground call the part that is for the critic alone.
USUAL_CRITIC_KEYS = ("critic", "privileged_state")


class Picture(NamedTuple):
    """The shape of an array whose channels come first (planes), last (depth) or both."""

    planes: int
    height: int
    width: int
    depth: int

    @property
    def side(self) -> int:
        return min(self.height, self.width)

    @property
    def channels(self) -> int:
        return self.planes * self.depth


class Body(NamedTuple):
    """The bytes of an outcome's body, and three arrays that share them."""

    whole: Array
    vector: Array
    image: Array
    mask: Array


def holds_bytes(space: spaces.Space) -> bool:
    return isinstance(space, spaces.Box) and space.dtype == np.uint8


def unfitted_image(space: spaces.Space) -> Picture | None:
    """Return a space as the image of a run without fit-obs, which goes by its type and shape."""
    least_side, most_planes = 32, 16
    if not holds_bytes(space):
        return None
    shape = [int(side) for side in space.shape]
    if len(shape) == 2 and min(shape) >= least_side:
        return Picture(1, shape[0], shape[1], 1)
    if len(shape) in (3, 4) and shape[0] <= most_planes and min(shape[1:3]) >= least_side:
        return Picture(shape[0], shape[1], shape[2], math.prod(shape[3:]))
    return Picture(1, *shape) if len(shape) == 3 else None


def fitted_image(space: spaces.Space) -> Picture | None:
    """Return a space as an image, if it is a large picture with the whole range of a byte."""
    if not holds_bytes(space) or np.any(space.low != 0) or np.any(space.high != 255):
        return None
    picture = read_axes(space.shape)
    return picture if picture and picture.side >= LEAST_IMAGE_SIDE else None


def fitted_grid(space: spaces.Space) -> Picture | None:
    """Return a flattened space as a picture, if convolutions suit it."""
    picture = None
    if isinstance(space, spaces.MultiBinary):
        picture = read_axes(space.shape)
    elif isinstance(space, spaces.MultiDiscrete):
        if len(space.shape) == 2 and len(np.unique(space.nvec)) == 1:  # Each cell is one-hot.
            picture = Picture(1, space.shape[0], space.shape[1], int(space.nvec.max()))
    elif isinstance(space, spaces.Box):
        picture = read_axes(space.shape)
        if picture and is_table(space, picture):
            picture = None
    if picture is None or picture.side < LEAST_GRID_SIDE:
        return None
    is_list = picture.channels == 1 and max(picture.height, picture.width) > 3 * picture.side
    return None if is_list else picture


def read_axes(shape: tuple[int, ...]) -> Picture | None:
    """Find the height and the width among some axes. Any before the last three count frames."""
    sides = [int(side) for side in shape]
    if len(sides) < 2 or 0 in sides:
        return None
    if len(sides) == 2:
        return Picture(1, sides[0], sides[1], 1)
    frames = math.prod(sides[:-3])
    first, middle, last = sides[-3:]
    # The channels are the end that is left beside a square, or else the shorter end.
    if first == middle or (middle != last and last <= first):
        return Picture(frames, first, middle, last)
    return Picture(frames * first, middle, last, 1)


def is_table(space: spaces.Box, picture: Picture) -> bool:
    """Report whether an array's rows or columns are features, and not places."""
    low = space.low.reshape(picture)
    high = space.high.reshape(picture)
    if np.any(low != low[:, :1, :1]) or np.any(high != high[:, :1, :1]):
        return True
    if space.dtype.kind != "f" or picture.channels == 3:
        return False
    # A table of floats may well show any one of these signs of a picture.
    is_square = picture.height == picture.width
    is_large = picture.side >= 32
    like_brightness = bool(low.min() >= -1 and high.max() <= 255)
    return is_square + is_large + like_brightness < 2


def leaves(space: spaces.Space, where: str) -> Iterator[tuple[str, spaces.Space]]:
    """Yield each space that holds no others, after its name."""
    if isinstance(space, CONTAINERS):
        for key, part in parts(space).items():
            yield from leaves(part, f"{where}[{key!r}]")
    else:
        yield where, space


def is_text(space: spaces.Space) -> bool:
    """Report whether a space holds strings, whatever its class."""
    if isinstance(space, (*ARRAYS, *DISCRETE)):
        return False
    if hasattr(space, "feature_space"):  # It is a Sequence.
        return is_text(space.feature_space)
    if space.dtype is not None and space.dtype.kind in "US":
        return True
    try:
        return isinstance(space.sample(), str)
    except NotImplementedError:
        return False


def critic_keys(space: spaces.Space, setting: str) -> list[str]:
    """Return the keys of an observation that the critic-obs setting keeps from the actor."""
    present = list(space.spaces) if isinstance(space, spaces.Dict) else []
    if setting in ("", "off"):
        return []
    if setting == "auto":
        usual = [key for key in present if key in USUAL_CRITIC_KEYS]
        return usual if len(usual) < len(present) else []
    wanted = [key.strip() for key in setting.split(",")]
    for key in wanted:
        if key not in present:
            has = f"its keys are {', '.join(map(str, present))}" if present else "it is not a Dict"
            raise Refusal(f"critic-obs: the observation has no key {key!r}; {has}")
    return [key for key in present if key in wanted]


def with_keys_last(space: spaces.Space, keys: list[str]) -> spaces.Space:
    """Return a Dict with some of its keys moved to the end."""
    if not keys:
        return space
    return spaces.Dict(sorted(space.spaces.items(), key=lambda item: item[0] in keys))


def largest_image(space: spaces.Space, left_out: set[str]) -> str | None:
    """Return the name of the part that is to be a fitted observation's image."""
    sizes = {
        where: math.prod(part.shape)
        for where, part in leaves(space, WHOLE)
        if where not in left_out and fitted_image(part)
    }
    return max(sizes, key=sizes.__getitem__, default=None)


def unfitted_layout(
    space: spaces.Space, critic_obs: str, state_size: int
) -> dict[str, object] | None:
    """Return the layout without fitting, or None if the presets' networks cannot take that."""
    try:
        observations = Observations(
            space, fitted=False, critic_obs=critic_obs, state_size=state_size
        )
    except Refusal:
        return None
    if 0 < min(observations.image[:2]) < LEAST_IMAGE_SIDE:
        return None
    return observations.describe()


class Observations:
    """Writes the observations of a space: write(observation, vector, image).

    The vector ends with room for state_size values of a game's state, which the caller writes.
    """

    def __init__(
        self, space: spaces.Space, fitted: bool, critic_obs: str, state_size: int = 0
    ) -> None:
        keys = critic_keys(space, critic_obs)
        space = with_keys_last(space, keys)
        self.space = space
        self.fitted, self.critic_obs = fitted, critic_obs
        self.critic_names = {
            where for key in keys for where, _ in leaves(space[key], f"{WHOLE}[{key!r}]")
        }
        self.size = 0
        self.critic_only = 0
        self.image: tuple[int, ...] = (0, 0, 0)
        self.image_name = largest_image(space, self.critic_names) if fitted else None
        self.parts: list[dict[str, object]] = []
        self.grids: list[dict[str, int]] = []
        self.narrow: list[dict[str, float]] = []
        self.notes: list[str] = []
        self.write = self.writer(space, WHOLE)
        if self.notes and not self.size and not any(self.image):
            raise Refusal(
                "the observation holds nothing but text, which a network cannot read; "
                "turn it into numbers, for example with a --wrapper"
            )
        self.notes += [f"{WHOLE}[{key!r}] is for the critic alone (critic-obs)" for key in keys]
        self.state = self.reserve(state_size)
        self.state_size = state_size
        self.critic_only += state_size

    def describe(self) -> dict[str, object]:
        """Return the layout, as observation.go reads it."""
        layout: dict[str, object] = {"size": self.size, "image": self.image}
        layout.update(critic_only=self.critic_only, notes=self.notes)
        if self.fitted:
            layout.update(parts=self.parts, grids=self.grids, narrow=self.narrow)
            layout.update(unfitted=unfitted_layout(self.space, self.critic_obs, self.state_size))
        return layout

    def new_body(self, mask_size: int) -> Body:
        vector_end = 8 * self.size
        image_end = vector_end + math.prod(self.image)
        whole = np.zeros(image_end + mask_size, np.uint8)
        vector = whole[:vector_end].view("<f8")
        image = whole[vector_end:image_end].reshape(self.image)
        return Body(whole, vector, image, whole[image_end:])

    def writer(self, space: spaces.Space, where: str) -> Writer:
        if isinstance(space, CONTAINERS):
            return self.parts_writer(space, where)
        if self.fitted and is_text(space):
            self.notes.append(f"{where} is text, and is left out")
            self.add_part(space, where, "none")
            return lambda *_: None
        picture = self.as_image(space, where)
        if picture:
            return self.image_writer(space, picture, where)
        return self.vector_writer(space, where)

    def as_image(self, space: spaces.Space, where: str) -> Picture | None:
        if where in self.critic_names:
            return None
        if not self.fitted:
            return unfitted_image(space)
        return fitted_image(space) if where == self.image_name else None

    def add_part(self, space: spaces.Space, where: str, destination: str, size: int = 0) -> None:
        """List a part, which has just taken the last size values of the vector."""
        self.parts.append(
            {
                "name": "observation" + where[len(WHOLE) :],
                "input": destination,
                "start": self.size - size,
                "size": size,
                "bytes": holds_bytes(space),
                "shape": list(map(int, space.shape)) if isinstance(space, ARRAYS) else None,
                "options": options(space)[0].tolist() if isinstance(space, DISCRETE) else None,
            }
        )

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

    def image_writer(self, space: spaces.Box, picture: Picture, where: str) -> Writer:
        if any(self.image):
            raise Refusal(f"{where} is a second image, and a run without fit-obs takes at most one")
        self.image = picture.height, picture.width, picture.channels
        self.add_part(space, where, "image")
        shape = space.shape

        def write(value: object, _: Array, image: Array) -> None:
            pixels = shaped(value, shape, where).reshape(picture)
            image[:] = pixels.transpose(1, 2, 0, 3).reshape(self.image)

        return write

    def vector_writer(self, space: spaces.Space, where: str) -> Writer:
        start = self.size
        if isinstance(space, ARRAYS):
            write = self.values_writer(space.shape, where)
        elif isinstance(space, DISCRETE):
            write = self.one_hot_writer(space, where)
        else:
            raise unsupported(space, where)
        self.add_part(space, where, "obs", self.size - start)
        grid = fitted_grid(space) if self.fitted else None
        if where in self.critic_names:
            self.critic_only += self.size - start
        elif grid:
            self.grids.append({"start": start, **grid._asdict()})
        if isinstance(space, spaces.Box):
            self.list_narrow_values(space, start)
        return write

    def list_narrow_values(self, space: spaces.Box, start: int) -> None:
        low, high = space.low.ravel().astype(float), space.high.ravel().astype(float)
        for i in np.flatnonzero((low < high) & (high < low + NARROW)).tolist():
            self.narrow.append({"index": start + i, "low": low[i], "high": high[i]})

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
