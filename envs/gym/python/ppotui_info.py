"""The numbers in an environment's info, gathered over each episode."""

from __future__ import annotations

import functools
import math
import numbers
import struct
from collections.abc import Iterable, Mapping

import numpy as np

SUCCESS = "is_success"
MOST_KEYS = 100
# Keys within a dict stop sooner, so that a large one leaves room for the others.
MOST_WITH_NESTED = 70
LONGEST_NAME = 60  # characters, whose UTF-8 must fit in 255 bytes
DEEPEST = 3  # levels of dicts within info
# These tell the trainer what to do, and say nothing of how the episode went.
IGNORED = frozenset(
    (
        "action_mask",
        "TimeLimit.truncated",
        "terminal_observation",
        "final_obs",
        "final_observation",
        "final_info",
    )
)
# The usual types, which need no closer look.
SCALARS = frozenset((float, int, bool, np.float64, np.float32, np.int64, np.int32, np.bool_))
COUNT, VALUE = struct.Struct("<I"), struct.Struct("<d")


@functools.lru_cache(maxsize=4096, typed=True)
def read_key(key: object, prefix: str = "") -> tuple[str, bool]:
    """Return a key's name, or "" if it is to be left out, and whether its values are summed."""
    if not isinstance(key, (str, numbers.Integral)) or key in IGNORED or key == "":
        return "", False
    own = key if isinstance(key, str) else str(key)
    name = (prefix + own)[:LONGEST_NAME]
    printable = "".join(letter if letter.isprintable() else "_" for letter in name)
    return printable, name.startswith("reward") or own.startswith("reward")


def as_number(value: object) -> float | None:
    """Return a scalar, or an array's only element, as a float."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, (int, float, np.bool_, numbers.Real)):
        return None
    try:
        return float(value)
    except (OverflowError, TypeError):
        return None


def has_room(names: Mapping[str, object], name: str) -> bool:
    return len(names) < (MOST_WITH_NESTED if "/" in name else MOST_KEYS) or name == SUCCESS


def pack_stats(stats: Iterable[tuple[str, float]]) -> bytes:
    """Return an episode's statistics as wire.go reads them."""
    # The trainer keeps the first names that it sees, so success comes first and nested keys last.
    in_order = sorted(stats, key=lambda stat: "/" in stat[0])
    finite = {name: value for name, value in in_order if math.isfinite(value)}
    if SUCCESS in finite:
        success = finite.pop(SUCCESS)
        finite.pop("success_rate", None)
        finite = {"success_rate": success, **finite}
    entries = []
    for name, value in list(finite.items())[:MOST_KEYS]:
        text = name.encode()
        entries.append(bytes([len(text)]) + text + VALUE.pack(value))
    return COUNT.pack(len(entries)) + b"".join(entries)


class EpisodeStats:
    """The sum of each reward term in an episode, and the last value of each other number."""

    def __init__(self) -> None:
        self.values: dict[str, float] = {}
        # The keys that this episode's steps have had, with what read_key says of them.
        self.known: dict[object, tuple[str, bool]] = {}

    def begin(self, info: Mapping) -> None:
        """Start an episode, with its reset's info. Any rewards in that are not its own."""
        self.values = {}
        self.known = {}
        self.add(info, sums=False)

    def add(self, info: Mapping, sums: bool = True) -> None:
        values, known = self.values, self.known
        try:
            for key, value in info.items():
                if type(value) not in SCALARS or key not in known:
                    self.add_entry(key, value, "", 0, sums)
                    continue
                name, is_summed = known[key]
                if is_summed:
                    values[name] += float(value)
                else:
                    values[name] = float(value)
        except Exception:
            pass  # No info is so odd that it should end a run.

    def add_entry(self, key: object, value: object, prefix: str, depth: int, sums: bool) -> None:
        name, is_summed = read_key(key, prefix)
        if not name:
            return
        if isinstance(value, Mapping):
            for inner_key, inner in value.items() if depth < DEEPEST else ():
                self.add_entry(inner_key, inner, name + "/", depth + 1, sums)
            return
        number = as_number(value)
        if number is None or not (name in self.values or has_room(self.values, name)):
            return
        self.values.setdefault(name, 0.0)
        if not is_summed:
            self.values[name] = number
        elif sums:
            self.values[name] += number
        if sums and key == name:
            self.known[key] = name, is_summed

    def pack(self) -> bytes:
        return pack_stats(self.values.items())
