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
from speed import peer

CLEANRL = "--env Hopper-v5 --preset cleanrl"


def timed(words: str) -> tuple[float, float]:
    """Return a run's steps a second, and its seconds."""
    with scratch():
        start = time.perf_counter()
        steps = last_report(f"{words} --ui json")["step"]
        seconds = time.perf_counter() - start
    return steps / seconds, seconds


@contextlib.contextmanager
def competition(processes: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(processes)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def measure(cores: list[int]) -> dict[str, float]:
    os.sched_setaffinity(0, cores[:1])
    theirs, (one, _) = peer(), timed(CLEANRL)
    os.sched_setaffinity(0, cores)
    (two, _), (_, plain) = timed(CLEANRL), timed("--env Hopper-v5")
    figures = {
        "Stable-Baselines3, steps/s": theirs,
        "one core / that": one / theirs,
        "two cores / one": two / one,
        "plain Hopper, in their steps": plain * theirs,
    }
    for processes in (1, 2):
        with competition(processes):
            single, double = (
                timed(f"{CLEANRL} --total-timesteps 100k --workers {n}")[0] for n in (1, 2)
            )
        figures[f"two threads / one, {processes} busy"] = double / single
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    cores = sorted(os.sched_getaffinity(0))[:2]
    summarize([measure(cores) for _ in range(parser.parse_args().rounds)])


if __name__ == "__main__":
    main()
