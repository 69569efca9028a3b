"""Serve some instances of one Gymnasium environment to ppotui. wire.go gives the protocol."""

from __future__ import annotations

import importlib
import json
import os
import struct
import sys
import traceback

import gymnasium
import numpy as np
from ppotui_hosted import Hosted
from ppotui_observations import Observations
from ppotui_old_api import change_to_make, check_package
from ppotui_spaces import Actions, Refusal

REQUESTS, REPLIES = 4, 5
PAIR = struct.Struct("<II")
# How the names begin of the files through which the bridge reaches an environment's code.
BRIDGE_FILES = ("<ppotui", "<frozen importlib", importlib.__file__)


class Worker:
    """Each method takes a request's body, and appends to the reply's data."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.envs: dict[int, Hosted] = {}

    def make(self, body: bytes, data: bytearray) -> None:
        request = json.loads(body)
        hosted = Hosted(self.name, request["args"])
        self.envs[request["index"]] = hosted
        for name in "observation_space", "action_space":
            if getattr(hosted.env, name, None) is None:
                raise Refusal(f"it has no {name}")
        check_package(hosted.env)
        observations = Observations(hosted.env.observation_space, request["fit_obs"])
        actions = Actions(hosted.env.action_space)
        self.observations, self.actions = observations, actions
        values, choices = (len(actions.low),), (len(actions.counts),)
        self.step_entry = np.dtype(
            [("index", "<u4"), ("values", "<f4", values), ("choices", "<u4", choices)]
        )
        self.head = struct.Struct("<d??")
        self.vector = np.zeros(observations.size, "<f8")
        self.image = np.zeros(observations.image, np.uint8)
        description = {
            **observations.describe(),
            "low": np.array(actions.low, np.float32).view(np.uint32).tolist(),
            "high": np.array(actions.high, np.float32).view(np.uint32).tolist(),
            "choices": actions.counts,
            "starts": actions.starts,
            "time_limit": hosted.time_limit,
            "step_seconds": hosted.step_seconds(),
        }
        data += json.dumps(description).encode()

    def append(self, data: bytearray, observation: object, head: tuple[float, bool, bool]) -> None:
        """Append an outcome, whose head is the reward, terminated and truncated."""
        self.vector.fill(0)
        self.observations.write(observation, self.vector, self.image)
        data += self.head.pack(*head) + self.vector.tobytes() + self.image.tobytes()

    def reset(self, body: bytes, data: bytearray) -> None:
        index, seed = PAIR.unpack(body)
        self.append(data, self.envs[index].reset(seed), (0, False, False))

    def step(self, body: bytes, data: bytearray) -> None:
        entries = np.frombuffer(body, self.step_entry)
        indices = entries["index"].tolist()
        for index, values, choices in zip(indices, entries["values"], entries["choices"]):
            action = self.actions.read(values, choices)
            observation, head = self.envs[index].step(action)
            self.append(data, observation, head)

    def render(self, body: bytes, data: bytearray) -> None:
        frame = self.envs[int.from_bytes(body, "little")].render()
        data += PAIR.pack(*frame.shape[:2]) + frame.tobytes()

    def close(self, body: bytes, _: bytearray) -> None:
        hosted = self.envs.pop(int.from_bytes(body, "little"), None)
        if hosted:
            hosted.env.close()


def describe(error: BaseException, doing: str, name: str) -> dict[str, str | bool]:
    """Return a failure's line, and its traceback from where the environment's code begins."""
    if isinstance(error, Refusal):
        return {"message": str(error)}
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
    operations = worker.make, worker.reset, worker.step, worker.render, worker.close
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
