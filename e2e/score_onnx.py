"""Play an exported policy in real Gymnasium, with onnxruntime.

Prints one JSON object with each episode's return, as `ppotui eval --json` does.
"""

import argparse
import json

import gymnasium as gym
import numpy as np
import onnxruntime  # type: ignore[import-untyped]


def play(env: gym.Env, session: onnxruntime.InferenceSession, seed: int) -> float:
    """Return the return of one episode."""
    obs, _ = env.reset(seed=seed)
    total = 0.0
    ended = False
    while not ended:
        (action,) = session.run(["action"], {"obs": obs[None].astype(np.float32)})
        obs, reward, terminated, truncated, _ = env.step(action[0])
        total += float(reward)
        ended = terminated or truncated
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env")
    parser.add_argument("model")
    parser.add_argument("--episodes", type=int, default=50)
    args = parser.parse_args()

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # More only spin, on a network this small.
    session = onnxruntime.InferenceSession(args.model, options)
    with gym.make(args.env) as env:
        returns = [play(env, session, seed) for seed in range(args.episodes)]
    print(json.dumps({"mean": np.mean(returns), "std": np.std(returns), "returns": returns}))


if __name__ == "__main__":
    main()
