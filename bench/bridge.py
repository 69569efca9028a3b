"""Measure what the bridge to Python costs, in two comparisons on the same cores.

hopper: training on gym:Hopper-v5, against Gymnasium stepping alone.
vector: training on a NumPy VectorEnv of 256 CartPoles, against the built-in CartPole-v1 at the
same settings. Its steps include the few that only reset a lane.

Gymnasium alone is one process a core, each stepping its share of the environments with actions
that are drawn beforehand. The processes never wait for each other, and their start-up is left out.
ppotui's rate is its steps over the wall time of the whole command, with its start-up, updates,
checkpoints and evaluations. Rounds alternate between the two, and each figure is their median.
"""

import argparse
import multiprocessing
import os
import sys
import time

import gymnasium
import numpy as np
from harness import ROOT, last_report, scratch, summarize

ENVIRONMENTS = 16
LANES = 256


def step_alone(count: int, seconds: float) -> float:
    """Return the steps a second that one process takes in some environments."""
    environments = [gymnasium.make("Hopper-v5") for _ in range(count)]
    for seed, env in enumerate(environments):
        env.reset(seed=seed)
    actions = np.random.default_rng(0).uniform(-1, 1, (100, count, 3)).astype(np.float32)
    steps = 0
    start = time.perf_counter()
    while time.perf_counter() - start < seconds:
        for row in actions:
            for env, action in zip(environments, row, strict=True):
                _, _, terminated, truncated, _ = env.step(action)
                if terminated or truncated:
                    env.reset()
        steps += len(actions) * count
    return steps / (time.perf_counter() - start)


def gymnasium_alone(seconds: float) -> float:
    cores = min(len(os.sched_getaffinity(0)), ENVIRONMENTS)
    shares = [len(share) for share in np.array_split(range(ENVIRONMENTS), cores)]
    with multiprocessing.get_context("spawn").Pool(cores) as pool:
        return sum(pool.starmap(step_alone, [(share, seconds) for share in shares], chunksize=1))


def training(run: str) -> dict[str, float]:
    with scratch():
        start = time.perf_counter()
        done = last_report(f"{run} --ui json")
        return {
            "whole command": done["step"] / (time.perf_counter() - start),
            "charts/SPS": done["metrics"]["charts/SPS"],
        }


def hopper(options: argparse.Namespace) -> dict[str, float]:
    baseline = gymnasium_alone(options.seconds)
    steps = options.steps or "1M"
    rates = training(f"--env gym:Hopper-v5 --num-envs {ENVIRONMENTS} --total-timesteps {steps}")
    figures = {"Gymnasium alone, steps/s": baseline}
    figures |= {f"{name}, steps/s": rate for name, rate in rates.items()}
    return figures | {f"{name}, %": 100 * rate / baseline for name, rate in rates.items()}


def vector(options: argparse.Namespace) -> dict[str, float]:
    settings = f"--num-envs {LANES} --total-timesteps {options.steps or '5M'}"
    built_in = training(f"--env CartPole-v1 {settings}")["whole command"]
    bridged = training(f"--env gym:{ROOT}/bench/cartpoles.py:CartPoles {settings}")["whole command"]
    return {
        "CartPole-v1, steps/s": built_in,
        "VectorEnv, steps/s": bridged,
        "VectorEnv, %": 100 * bridged / built_in,
    }


def main() -> None:
    comparisons = {"hopper": hopper, "vector": vector}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=comparisons)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", help="of training, in each round: 1M for hopper, 5M for vector")
    parser.add_argument("--seconds", type=float, default=20, help="of Gymnasium alone")
    options = parser.parse_args()

    os.environ["PPOTUI_PYTHON"] = sys.executable
    for name, compare in comparisons.items():
        if options.only in (None, name):
            summarize([compare(options) for _ in range(options.rounds)])


if __name__ == "__main__":
    main()
