"""Time ppotui on one core and on two, idle and busy, against Stable-Baselines3 on Hopper-v5.

ppotui's times are of the whole command. Each figure is the median of the rounds.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator

from harness import last_report, scratch, summarize
from speed import stable_baselines_rate

CLEANRL = "--env Hopper-v5 --preset cleanrl"


def timed(words: str) -> tuple[float, float]:
    """Return a run's steps a second, and its seconds."""
    with scratch():
        start = time.perf_counter()
        steps = last_report(f"{words} --ui json")["step"]
        seconds = time.perf_counter() - start
    return steps / seconds, seconds


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[None]:
    """Run some processes that each keep a core busy."""
    spinners = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def measure(cores: list[int]) -> dict[str, float]:
    os.sched_setaffinity(0, cores[:1])
    baseline = stable_baselines_rate()
    one_core, _ = timed(CLEANRL)
    os.sched_setaffinity(0, cores)
    two_cores, _ = timed(CLEANRL)
    _, default_seconds = timed("--env Hopper-v5")
    figures = {
        "Stable-Baselines3, steps/s": baseline,
        "one core / that": one_core / baseline,
        "two cores / one": two_cores / one_core,
        "plain Hopper, in their steps": default_seconds * baseline,
    }
    for count in (1, 2):
        with busy_processes(count):
            one_thread, _ = timed(f"{CLEANRL} --total-timesteps 100k --workers 1")
            two_threads, _ = timed(f"{CLEANRL} --total-timesteps 100k --workers 2")
        figures[f"two threads / one, {count} busy"] = two_threads / one_thread
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    summarize([measure(cores) for _ in range(args.rounds)])


if __name__ == "__main__":
    main()
