"""Train Hopper-v5 with Stable-Baselines3 at the `cleanrl` preset's settings.

Prints one JSON object with the steps per second of `learn`, start-up excluded.
"""

import argparse
import json
import time

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20480)
    steps = parser.parse_args().steps

    torch.set_num_threads(1)
    env = VecNormalize(make_vec_env("Hopper-v5", n_envs=1, seed=1))
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=2048,
        batch_size=64,
        n_epochs=10,
        learning_rate=lambda remaining: 3e-4 * remaining,
        clip_range_vf=0.2,
        seed=1,
        device="cpu",
    )
    start = time.perf_counter()
    model.learn(steps)
    print(json.dumps({"sps": model.num_timesteps / (time.perf_counter() - start)}))


if __name__ == "__main__":
    main()
