"""Serve some instances of one Python environment to ppotui. wire.go gives the protocol."""

from __future__ import annotations

import gc
import importlib
import json
import os
import struct
import sys
import traceback
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from ppotui_atari import is_game, is_stacked
from ppotui_atari_wrappers import args_for_wrappers
from ppotui_batch import Batch
from ppotui_builder import Builder, Request
from ppotui_instance import BaseInstance
from ppotui_old_api import change_to_make
from ppotui_single import Single
from ppotui_spaces import Refusal
from ppotui_zoo import MultiAgent
from ppotui_zoo_builder import ZooBuilder
from ppotui_zoo_maker import looks_like_game

REQUESTS, REPLIES = 4, 5
PAIR = struct.Struct("<II")
# How the names begin of the files through which the bridge reaches an environment's code.
BRIDGE_FILES = ("<ppotui", "<frozen importlib", importlib.__file__)


class Worker:
    """Each method takes a request's body, and appends to the reply's data."""

    def __init__(self, name: str) -> None:
        self.name = name
        # All are of the class Single, or all MultiAgent, or there is one Batch.
        self.envs: dict[int, Any] = {}

    def make(self, body: bytes, data: bytearray) -> None:
        request: Request = json.loads(body)
        make = self.make_multi_agent if request["multi_agent"] else self.make_gymnasium
        data += json.dumps(make(request)).encode()

    def host(self, index: int, hosted: BaseInstance, values: int, choices: int) -> None:
        """Keep an instance, whose action has some numbers of values and of choices."""
        self.envs[index] = hosted
        self.step_entry = np.dtype(
            [("index", "<u4"), ("values", "<f4", (values,)), ("choices", "<u4", (choices,))]
        )

    def make_multi_agent(self, request: Request) -> dict[str, object]:
        hosted = ZooBuilder(self.name, request).first_that_works(MultiAgent)
        self.host(request["index"], hosted, *hosted.game.action_size())
        return hosted.describe()

    def make_gymnasium(self, request: Request) -> dict[str, object]:
        added_args = args_for_wrappers(self.name, request) if request["fit_game"] else {}
        request["args"].update(added_args)
        builder = Builder(self.name, request)
        env = builder.construct_first()
        hosted = Batch(env, builder) if isinstance(env, VectorEnv) else Single(env, builder)
        self.host(request["index"], hosted, len(hosted.actions.low), len(hosted.actions.counts))
        description = hosted.describe()
        if type(hosted) is Single and is_game(hosted.env):
            description["game"] = {
                "takes_options": builder.takes_game_options,
                "stacked": is_stacked(hosted.env.observation_space, builder.preprocessing),
                "added_args": added_args,
            }
        return description

    def reset(self, body: bytes, data: bytearray) -> None:
        index, seed = PAIR.unpack(body)
        self.envs[index].reset(seed, data)

    def step(self, body: bytes, data: bytearray) -> None:
        entries = np.frombuffer(body, self.step_entry)
        first = self.envs[int.from_bytes(body[:4], "little")]
        if type(first) is Batch:
            first.step(entries["values"], entries["choices"], data)
            return
        if type(first) is MultiAgent:
            actions = zip(entries["values"], entries["choices"])
        else:
            actions = first.actions.read_each(entries["values"], entries["choices"])
        for index, action in zip(entries["index"].tolist(), actions):
            self.envs[index].step(action, data)

    def render(self, body: bytes, data: bytearray) -> None:
        frame = self.envs[int.from_bytes(body, "little")].render()
        data += PAIR.pack(*frame.shape[:2]) + frame.tobytes()

    def close(self, body: bytes, _: bytearray) -> None:
        index = int.from_bytes(body, "little")
        try:
            if index in self.envs:
                self.envs.pop(index).close()
        finally:
            if not self.envs:
                gc.collect()  # Some let go of their simulator only in __del__.

    def stats(self, body: bytes, data: bytearray) -> None:
        index, lane = PAIR.unpack(body)
        data += self.envs[index].pack_stats(lane)


def describe(error: BaseException, doing: str, name: str) -> dict[str, str | bool]:
    """Return a failure's line, and its traceback from where the environment's code begins."""
    if isinstance(error, Refusal):
        return {"message": str(error)}
    if isinstance(error, gymnasium.error.UnregisteredEnv) and looks_like_game(name):
        return {"message": f"Gymnasium has no such id; for PettingZoo, write pettingzoo:{name}"}
    if isinstance(error, (gymnasium.error.UnregisteredEnv, gymnasium.error.DeprecatedEnv)):
        advice = " (for one of your own, write gym:MODULE:NAME or gym:FILE.py:NAME)"
        return {"message": str(error).strip(" .") + ("" if ":" in name else advice)}
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(BRIDGE_FILES):
        frames = frames.tb_next
    message = f"{doing} raised {type(error).__name__}"
    for frame in traceback.extract_tb(frames)[-1:]:
        message += f" at {os.path.basename(frame.filename)}:{frame.lineno}"
    if str(error).strip():
        message += f": {str(error).strip().splitlines()[0]:.300}"
    text = "".join(traceback.format_exception(type(error), error, frames))
    change = change_to_make(error)
    if change:
        message += f"; {change}"
    return {"message": message, "traceback": text[-20_000:], "usage": bool(change)}


def main() -> None:
    name, working_dir = sys.argv[1:]
    module_dir = os.fsdecode(sys.stdin.buffer.read())
    sys.path[:0] = [directory for directory in (working_dir, module_dir) if directory]
    os.set_inheritable(REQUESTS, False)
    os.set_inheritable(REPLIES, False)
    worker = Worker(name)
    operations = worker.make, worker.reset, worker.step, worker.render, worker.close, worker.stats
    with open(REQUESTS, "rb") as requests, open(REPLIES, "wb") as replies:
        while True:
            header = requests.read(PAIR.size)
            if not header:
                return
            code, size = PAIR.unpack(header)
            operation = operations[code]
            data = bytearray()
            failure = b""
            try:
                operation(requests.read(size), data)
            except BaseException as error:  # Even sys.exit is the environment's failure.
                failure = json.dumps(describe(error, operation.__name__, name)).encode()
            replies.write(PAIR.pack(len(data), len(failure)) + data + failure)
            replies.flush()


if __name__ == "__main__":
    main()
