"""Compare `tune` with random search at an equal budget, and both with the untuned settings.

Each search's best.yaml is trained at its full length, on seeds that had no part in it. Budgets are
wall time, so the machine must be idle. The script can be stopped and run again on its directory.
"""

import argparse
import json
import statistics
from pathlib import Path

from harness import mean_and_deviation, ppotui

TASKS = ["gym:MountainCar-v0", "gym:BipedalWalker-v3"]
# Random search has the same space, length of trials and confirmation.
METHODS = {"tune": "", "random": "--sampler random --no-prune"}


def score(flags: str, directory: Path, seeds: int) -> float:
    """Return the mean final evaluation return of some settings, on the first few seeds."""
    options = f"--seeds {seeds} --eval-interval off --num-eval-runs 20 --ui json"
    lines = ppotui(f"sweep {flags} {options} --run-dir {directory}").splitlines()
    return float(json.loads(lines[-1])["table"][0]["mean"])


def search(flags: str, directory: Path, seeds: int) -> float:
    """Carry out one search, print how it went, and return the score of its best settings."""
    lines = ppotui(f"tune {flags} --ui json --run-dir {directory}").splitlines()
    done = json.loads(lines[-1])
    result = score(f"--config {done['config']}", directory.with_suffix(".score"), seeds)
    print(
        f"{directory}: {done['trials']} trials of {done['steps']:,} steps "
        f"in {done['spent_seconds']:.0f} s, verdict {done['verdict']}, score {result:.1f}",
        flush=True,
    )
    return result


def cell(scores: list[float]) -> str:
    return mean_and_deviation(scores) if len(scores) > 1 else f"{statistics.mean(scores):,.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the runs go; a path without spaces")
    parser.add_argument("--budget", default="8m", help="the time of each search")
    parser.add_argument("--repeats", type=int, default=3, help="searches by each method")
    parser.add_argument("--seeds", type=int, default=2, help="runs that score a search's result")
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    args = parser.parse_args()

    rows = []
    for task in args.tasks:
        home = args.directory / task.removeprefix("gym:")
        untuned = score(f"--env {task}", home / "untuned", args.seeds)
        print(f"{home / 'untuned'}: score {untuned:.1f}", flush=True)
        scores: dict[str, list[float]] = {method: [] for method in METHODS}
        for repeat in range(1, args.repeats + 1):
            for method, options in METHODS.items():
                flags = f"--env {task} --budget {args.budget} --seed {repeat} {options}"
                scores[method].append(search(flags, home / f"{method}-{repeat}", args.seeds))
        pairs = zip(scores["tune"], scores["random"], strict=True)
        wins = f"{sum(tuned > drawn for tuned, drawn in pairs)} of {args.repeats}"
        rows.append([task, cell([untuned]), cell(scores["tune"]), cell(scores["random"]), wins])

    print("\n| Task | Untuned | `tune` | Random search | `tune` is ahead in |")
    print("|---|--:|--:|--:|--:|")
    for row in rows:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
