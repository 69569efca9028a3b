"""Gives each instance its own `random` and `numpy.random`, though a process has one of each.

Their functions may have been imported by name, so the generators stay, and their states take turns.
Through getstate and setstate, a turn would take longer than many a step. So the states are copied
as bytes, wherever those can be found.
"""

from __future__ import annotations

import ctypes
import platform
import random
import struct

import numpy as np

PYTHON_GENERATOR = random.random.__self__  # type: ignore[attr-defined]
NUMPY_GENERATOR = np.random.mtrand._rand


def find(pattern: bytes, address: int, size: int) -> memoryview:
    """Return the place in some memory that holds a pattern, or raise ValueError."""
    memory = memoryview((ctypes.c_char * size).from_address(address)).cast("B")
    start = memory.tobytes().index(pattern)
    return memory[start : start + len(pattern)]


def find_states() -> list[memoryview]:
    """Return the memory that holds the generators' states, found by setting known ones."""
    if platform.python_implementation() != "CPython":  # Elsewhere an id is no address.
        return []
    words, position, normal = range(1, 625), 7, 0.123456789
    python_state = struct.pack("i624I", position, *words)
    numpy_state = struct.pack("624Ii", *words, position)
    spare_normal = struct.pack("id", True, normal)  # NumPy draws them in pairs.
    try:
        random.setstate((3, (*words, position), None))
        np.random.set_state(("MT19937", np.array(words, np.uint32), position, True, normal))
        twister = NUMPY_GENERATOR._bit_generator.ctypes.state_address
        return [
            find(python_state, id(PYTHON_GENERATOR), type(PYTHON_GENERATOR).__basicsize__),
            find(numpy_state, twister, len(numpy_state)),
            find(spare_normal, id(NUMPY_GENERATOR), type(NUMPY_GENERATOR).__basicsize__),
        ]
    except (AttributeError, ValueError):
        return []


STATES = find_states()
# NumPy would free this one's state if it were given another generator.
TWISTER = getattr(NUMPY_GENERATOR, "_bit_generator", None)


class GlobalRandom:
    """One instance's state of the two generators. It must be seeded first."""

    def __init__(self) -> None:
        self.copies = [memoryview(bytearray(state)) for state in STATES]
        self.save()

    def seed(self, seed: int) -> None:
        self.activate()
        random.seed(seed)
        np.random.seed(seed)

    def activate(self) -> None:
        """Give the generators this state, and keep theirs for the instance that had them."""
        global active
        if active is self:
            return
        if active:
            active.save()
        self.restore()
        active = self

    def save(self) -> None:
        if not STATES:
            self.python_state, self.numpy_state = random.getstate(), np.random.get_state()
            return
        python, twister, spare = self.copies
        python[:], twister[:], spare[:] = STATES
        self.spare_normal = PYTHON_GENERATOR.gauss_next

    def restore(self) -> None:
        if not STATES:
            random.setstate(self.python_state)
            np.random.set_state(self.numpy_state)
            return
        python, twister, spare = STATES
        python[:], twister[:], spare[:] = self.copies
        PYTHON_GENERATOR.gauss_next = self.spare_normal


# The instance whose state the generators have. As a class's attribute, each change of it would
# cost Python all that it has cached about the class.
active: GlobalRandom | None = None
