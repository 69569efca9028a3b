"""The numbers in a VectorEnv's info, gathered over each lane's episode."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from ppotui_batch_spaces import is_by_lane
from ppotui_info import COUNT, DEEPEST, SUCCESS, as_number, has_room, pack_stats, read_key

if TYPE_CHECKING:
    from ppotui_spaces import Array


class BatchStats:
    """What EpisodeStats keeps, for all lanes at once. Lanes are chosen by an array of bools."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.values: dict[str, Array] = {}
        # What each name's value is as an episode begins. NaN stands for none.
        self.initial: dict[str, float] = {}

    def begin(self, info: object, lanes: Array) -> None:
        """Start some lanes' episodes. Any rewards in their reset's info are not their own."""
        for name, values in self.values.items():
            values[lanes] = self.initial[name]
        self.add(info, lanes, sums=False)

    def add(self, info: Any, lanes: Array, sums: bool = True) -> None:  # noqa: ANN401
        if isinstance(info, dict) and not info:
            return
        self.sums = sums
        with contextlib.suppress(Exception), np.errstate(all="ignore"):  # No info ends a run.
            if is_by_lane(info):
                for lane in np.flatnonzero(lanes).tolist():
                    self.add_single(info[lane], "", False, lane, 0)
            else:
                self.add_dict(info, "", lanes, 0)

    def add_dict(self, info: Mapping, prefix: str, lanes: Array, depth: int) -> None:
        """Add a dict of arrays, in which `_key` says which lanes have `key`."""
        for key, value in info.items():
            name, is_summed = read_key(key, prefix)
            says_which = isinstance(key, str) and key.startswith("_") and key[1:] in info
            if not name or says_which:
                continue
            present = info.get(f"_{key}")
            having = lanes if present is None else lanes & np.asarray(present, bool)
            if isinstance(value, Mapping):
                if depth < DEEPEST:
                    self.add_dict(value, name + "/", having, depth + 1)
            elif is_by_lane(value) or isinstance(value, tuple):
                for lane in np.flatnonzero(having).tolist() if len(value) == self.count else ():
                    self.add_single(value[lane], name, is_summed, lane, depth + 1)
            elif isinstance(value, np.ndarray) and value.shape[:1] == (value.size,) == lanes.shape:
                if value.dtype.kind in "biuf":
                    self.store(name, is_summed, having, value.ravel()[having])
            else:
                self.store(name, is_summed, having, as_number(value))

    def add_single(self, value: object, name: str, is_summed: bool, lane: int, depth: int) -> None:
        """Add a number or a dict that belongs to one lane."""
        if not isinstance(value, Mapping):
            self.store(name, is_summed, lane, as_number(value))
        elif depth <= DEEPEST:
            for key, inner in value.items():
                inner_name, is_inner_summed = read_key(key, name and name + "/")
                if inner_name:
                    self.add_single(inner, inner_name, is_inner_summed, lane, depth + 1)

    def store(
        self, name: str, is_summed: bool, lanes: Array | int, numbers: Array | float | None
    ) -> None:
        if numbers is None or not name:
            return
        if name not in self.values:
            if not has_room(self.values, name):
                return
            self.initial[name] = 0 if is_summed or name == SUCCESS else np.nan
            self.values[name] = np.full(self.count, self.initial[name], np.float64)
        if not is_summed:
            self.values[name][lanes] = numbers
        elif self.sums:
            self.values[name][lanes] += numbers

    def pack(self, lanes: Array | list[int]) -> bytes:
        """Return the statistics of the lanes with some numbers, one after the other."""
        if not self.values:
            return COUNT.pack(0) * len(lanes)
        columns = [values[lanes].tolist() for values in self.values.values()]
        return b"".join(pack_stats(zip(self.values, row)) for row in zip(*columns))
