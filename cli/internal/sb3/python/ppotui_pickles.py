"""Reads pickles as data. Nothing that a pickle names is imported or called.

Each class or function that it names is replaced by a stand-in, which only keeps what it is given.
NumPy's arrays and PyTorch's tensors are then put together from what their stand-ins hold.
"""

from __future__ import annotations

import io
import math
import pickle
import zipfile
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    Array = np.ndarray[Any, Any]

STORAGES = {"FloatStorage": "<f4", "DoubleStorage": "<f8", "HalfStorage": "<f2"}


class Refusal(Exception):
    """A fault that its message explains. The message follows the file's name."""


class StandIn:
    """An object from a pickle: the arguments that it was made from, its state and its entries."""

    module = ""
    # A pickle may hold anything in these.
    args: tuple[Any, ...] = ()
    state: Any = None
    entries: dict[Any, Any]

    def __new__(cls, *args: object, **_: object) -> Any:  # noqa: ANN401
        if (
            cls.__name__ == "_make_skeleton_class"
        ):  # This is how cloudpickle stores a script's class.
            return stand_in_class("__main__", str(args[1]))
        self = super().__new__(cls)
        self.args = args
        self.entries = {}
        return self

    def __call__(self, *args: object) -> StandIn:
        return StandIn(*args)

    def __setstate__(self, state: object) -> None:
        self.state = state

    def __setitem__(self, key: object, value: object) -> None:
        self.entries[key] = value

    def append(self, item: object) -> None:
        self.entries[len(self.entries)] = item


def stand_in_class(module: str, name: str) -> type[StandIn]:
    return type(name, (StandIn,), {"module": module})


class Unpickler(pickle.Unpickler):
    """Gives stand-ins for all but Python's plain values."""

    def find_class(self, module: str, name: str) -> type[StandIn]:
        return stand_in_class(module, name)

    def persistent_load(self, reference: object) -> object:
        """Leave PyTorch's reference to a tensor's storage as it is."""
        return reference


def load(data: bytes) -> Any:  # noqa: ANN401
    return Unpickler(io.BytesIO(data)).load()


def class_of(value: object) -> tuple[str, str]:
    """Return the package and the name of an object's class, or those of a class itself."""
    kind = value if isinstance(value, type) else type(value)
    module = kind.module if issubclass(kind, StandIn) else kind.__module__
    return module.partition(".")[0], kind.__name__


def as_dict(value: StandIn | dict[str, Any]) -> dict[str, Any]:
    """Return the entries of a dict or of an OrderedDict."""
    return value.entries if isinstance(value, StandIn) else value


def as_array(value: object) -> Array:
    """Return a NumPy array or scalar, or a plain number or list, as an array."""
    if not isinstance(value, StandIn):
        return np.asarray(value)
    name = type(value).__name__
    if name == "scalar":
        dtype, data = value.args
        shape, is_fortran = (), False
    elif name == "_frombuffer":
        data, dtype, shape, order = value.args
        is_fortran = order == "F"
    else:
        _, shape, dtype, is_fortran, data = value.state
    flat = np.frombuffer(data, as_dtype(dtype))
    return flat.reshape(shape, order="F" if is_fortran else "C")


def as_dtype(value: StandIn) -> np.dtype[Any]:
    code, byte_order = value.args[0], value.state[1]
    dtype: np.dtype[Any] = np.dtype(byte_order + code)
    return dtype


def read_tensors(data: bytes) -> dict[str, Array]:
    """Return the tensors in a state dict that torch.save has written."""
    if not data.startswith(b"PK"):
        raise Refusal("is from a PyTorch before 1.6; load it and save it again with a newer one")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        folder = archive.namelist()[0].partition("/")[0]
        state = as_dict(load(archive.read(f"{folder}/data.pkl")))
        return {name: read_tensor(archive, folder, tensor) for name, tensor in state.items()}


def read_tensor(archive: zipfile.ZipFile, folder: str, tensor: StandIn) -> Array:
    storage, offset, shape, strides = tensor.args[:4]
    kind, key = storage[1].__name__, storage[2]
    if kind not in STORAGES:
        raise Refusal(f"has a {kind} tensor; only weights of 16, 32 or 64-bit floats are supported")
    values = np.frombuffer(archive.read(f"{folder}/data/{key}"), STORAGES[kind])
    if math.prod(shape) > values.size:
        raise ValueError("a tensor is larger than its storage")
    places = offset + sum(index * stride for index, stride in zip(np.indices(shape), strides))
    return np.asarray(values[places], np.float64)
