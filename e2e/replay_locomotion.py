"""Take each recorded step of Locomotion-v0 again, with the example's player in real MuJoCo.

Prints the largest errors of its first pose, its observations and its actions, the 90th
percentile of those of its next positions, and how much the recorded actions vary.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import mujoco
import numpy as np

sys.path.append(str(Path(__file__).resolve().parent.parent / "examples" / "python"))
from play_locomotion import Player, with_floor


def main() -> None:
    onnx_file, xml_file, recording = sys.argv[1:]
    player = Player(onnx_file, with_floor(mujoco.MjSpec.from_file(xml_file)))
    steps = [json.loads(line) for line in Path(recording).read_text().splitlines()]
    names = [part["name"] for part in player.contract["observation"]]
    ends = np.cumsum([part["size"] for part in player.contract["observation"]])

    start = np.abs(player.data.qpos - steps[0]["qpos"]).max()
    observations, actions, states = [], [], []
    for step, following in pairwise(steps):
        if step["t"] == 0:
            player.reset()
        player.data.qpos = step["qpos"]
        player.data.qvel = step["qvel"]
        recorded = dict(zip(names, np.split(step["obs"], ends), strict=False))
        observed = player.observe(recorded["command"])
        observations += [np.abs(observed[name] - recorded[name]).max() for name in names]
        player.step(recorded["command"])
        actions.append(np.abs(player.action - step["action"]).max())
        if following["episode"] == step["episode"]:
            states.append(np.abs(player.data.qpos - following["qpos"]).max())

    report = {
        "start": start,
        "observation": max(observations),
        "action": max(actions),
        "state": np.quantile(states, 0.9),
        "spread": np.std([step["action"] for step in steps], axis=0).max(),
    }
    print(json.dumps({name: float(value) for name, value in report.items()}))


if __name__ == "__main__":
    main()
