"""Replay a recording from `ppotui eval --record` in real Gymnasium, a step at a time.

Prints one JSON object with the largest disagreements.
"""

import argparse
import itertools
import json
from pathlib import Path

import gymnasium as gym
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env")
    parser.add_argument("recording", type=Path)
    parser.add_argument("--steps", type=int, default=10_000)
    args = parser.parse_args()

    env = gym.make(args.env)
    task = env.unwrapped
    steps, endings, obs_error, reward_error = 0, 0, 0.0, 0.0
    with args.recording.open() as lines:
        for step in map(json.loads, itertools.islice(lines, args.steps)):
            if step["t"] == 0:
                env.reset(seed=0)
            if "qpos" not in step:
                task.state = np.array(step["obs"])
            elif step["t"] == 0:
                task.set_state(np.array(step["qpos"]), np.array(step["qvel"]))
            else:  # A forward pass here would refresh values that a step leaves stale.
                task.data.qpos[:], task.data.qvel[:] = step["qpos"], step["qvel"]

            action = np.array(step["action"], dtype=env.action_space.dtype)
            obs, reward, terminated, truncated, _ = env.step(action)
            steps += 1
            endings += (terminated, truncated) != (step["terminated"], step["truncated"])
            obs_error = np.max([obs_error, *np.abs(obs - step["next_obs"])])
            reward_error = np.max([reward_error, abs(float(reward) - step["reward"])])
    print(
        json.dumps({"steps": steps, "endings": endings, "obs": obs_error, "reward": reward_error})
    )


if __name__ == "__main__":
    main()
