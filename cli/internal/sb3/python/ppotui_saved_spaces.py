"""The spaces in Stable-Baselines3's files, which may be Gymnasium's or Gym's."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from ppotui_pickles import Refusal, StandIn, as_array, as_dict, as_dtype, class_of

if TYPE_CHECKING:
    from ppotui_pickles import Array

# JSON has no infinity, so this stands for it.
LARGEST = float(np.finfo(np.float32).max)


class Part(NamedTuple):
    """A whole observation, or one key of a Dict."""

    key: str | None
    # An array has a shape. A one-hot part has the number of options of each choice instead.
    shape: list[int] | None
    options: list[int] | None
    # Stable-Baselines3 divides an image by 255, and may move its channels to the front.
    is_image: bool

    @property
    def size(self) -> int:
        return sum(self.options) if self.options else int(np.prod(self.shape or []))

    def describe(self) -> dict[str, object]:
        name = "observation" if self.key is None else f"observation[{self.key!r}]"
        return {"name": name, "shape": self.shape, "options": self.options, "image": self.is_image}


def kind_of(space: StandIn) -> str:
    return class_of(space)[1]


def finite(values: Array) -> list[float]:
    bounded: list[float] = np.clip(values.astype(float), -LARGEST, LARGEST).ravel().tolist()
    return bounded


def options_of(space: StandIn, role: str) -> list[int]:
    """Return the number of options of each choice of a Discrete or a MultiDiscrete."""
    if np.any(as_array(space.state.get("start", 0)) != 0):
        raise Refusal(
            f"has a {kind_of(space)} {role} with a start other than 0, which is not supported, "
            "since Stable-Baselines3 ignores it"
        )
    counts = space.state["n" if kind_of(space) == "Discrete" else "nvec"]
    return [int(count) for count in as_array(counts).ravel()]


def shape_of(space: StandIn) -> list[int]:
    sides = space.state.get("_shape", space.state.get("shape"))
    return [int(as_array(side)) for side in sides]


def is_image(box: StandIn) -> bool:
    if len(shape_of(box)) != 3 or as_dtype(box.state["dtype"]) != np.uint8:
        return False
    low, high = as_array(box.state["low"]), as_array(box.state["high"])
    return bool(np.all(low == 0) and np.all(high == 255))


def read_part(key: str | None, space: StandIn) -> Part:
    kind = kind_of(space)
    if kind in ("Box", "MultiBinary"):
        return Part(key, shape_of(space), None, kind == "Box" and is_image(space))
    if kind in ("Discrete", "MultiDiscrete"):
        return Part(key, None, options_of(space, "observation"), False)
    raise Refusal(f"has a {kind} observation, which is not supported")


def read_observation(space: StandIn) -> list[Part]:
    """Return an observation's parts, in the order of the network's inputs."""
    if kind_of(space) != "Dict":
        return [read_part(None, space)]
    return [read_part(key, part) for key, part in as_dict(space.state["spaces"]).items()]


def read_action(space: StandIn) -> dict[str, object]:
    kind = kind_of(space)
    if kind == "MultiBinary":
        return {"choices": [2] * int(np.prod(shape_of(space)))}
    if kind in ("Discrete", "MultiDiscrete"):
        return {"choices": options_of(space, "action")}
    if kind != "Box":
        raise Refusal(f"has a {kind} action, which is not supported")
    if as_dtype(space.state["dtype"]).kind != "f":
        raise Refusal(
            "has a Box action of integers, which is not supported: "
            "ppotui rounds such an action, and Stable-Baselines3 does not"
        )
    return {side: finite(as_array(space.state[side])) for side in ("low", "high")}
