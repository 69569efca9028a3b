"""Compare training with an earlier build's, on one core, and Ant on two cores with one.

A rate is that of a whole command, with its start-up, checkpoints and evaluations. Each round
runs both builds in turn, on the earlier one's settings, and each figure is the median of the
rounds' ratios.
"""

import argparse
import json
import os
import statistics
import subprocess
import time

from harness import BINARY, scratch

RL_TOOLS = (
    "--num-envs 4 --num-steps 1024 --minibatch-size 256 --update-epochs 2 --activation relu "
    "--no-recompute-adv"
)
ONE_ENV = "--num-envs 1 --num-steps 2048"
ROBOT_STEPS = {
    "Ant-v5": "300k",
    "Humanoid-v5": "150k",
    "HumanoidStandup-v5": "100k",
    "Hopper-v5": "500k",
    "Walker2d-v5": "300k",
    "HalfCheetah-v5": "300k",
    "Swimmer-v5": "200k",
    "Reacher-v5": "200k",
    "Pusher-v5": "200k",
    "InvertedPendulum-v5": "200k",
    "InvertedDoublePendulum-v5": "200k",
}
OTHER_STEPS = {
    "CartPole-v1": "300k",
    "Pendulum-v1": "200k",
    "Racing-v0": "200k",
    "Landmarks-v0": "100k",
}
CASES = {
    **{env: f"--env {env} --total-timesteps {n}" for env, n in (ROBOT_STEPS | OTHER_STEPS).items()},
    "Pendulum-v1, rl-tools' settings": f"--env Pendulum-v1 --total-timesteps 2M {RL_TOOLS}",
    **{
        f"{env}, one environment": f"--env {env} --total-timesteps {n} {ONE_ENV}"
        for env, n in ROBOT_STEPS.items()
    },
}
TWO_CORES = "Ant-v5 with 32 environments, two cores against one"


def rate(binary: str, words: str, cores: list[int]) -> float:
    """Return a command's steps a second, on some cores."""
    os.sched_setaffinity(0, cores)
    start = time.perf_counter()
    command = [binary, *words.split(), "--ui", "json"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds = time.perf_counter() - start
    return float(json.loads(output.splitlines()[-1])["step"]) / seconds


def both_builds(earlier: str, words: str, cores: list[int]) -> tuple[float, float]:
    """Return the earlier build's rate, and then this one's on the same settings."""
    with scratch():
        before = rate(earlier, f"{words} --run-dir before", cores)
        return before, rate(BINARY, "--config before/config.yaml", cores)


def report(name: str, rounds: list[tuple[float, float]]) -> None:
    """Print a row, given each round's rates before and after."""
    before, after = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    ratios = sorted(second / first for first, second in rounds)
    ratio = f"{statistics.median(ratios):.2f} | {ratios[0]:.2f} to {ratios[-1]:.2f}"
    print(f"| {name} | {before:,.0f} | {after:,.0f} | {ratio} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=os.path.abspath, help="the earlier build's binary")
    parser.add_argument("only", nargs="*", help="run only the rows whose names end in one of these")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    endings = tuple(args.only or [""])
    both = sorted(os.sched_getaffinity(0))[-2:]
    one = both[-1:]

    print("| | Steps/s before | After | Ratio | Range of ratios |\n|---|--:|--:|--:|--:|")
    rounds = range(args.rounds)
    for name, words in CASES.items():
        if name.endswith(endings):
            report(name, [both_builds(args.earlier, words, one) for _ in rounds])
    if TWO_CORES.endswith(endings):
        words = "--env Ant-v5 --num-envs 32 --total-timesteps 500k"
        with scratch():
            rates = [(rate(BINARY, words, one), rate(BINARY, words, both)) for _ in rounds]
        report(TWO_CORES, rates)


if __name__ == "__main__":
    main()
