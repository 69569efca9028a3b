"""Score both presets on the standard tasks, print the table, and draw the learning curves.

Each task and preset is a sweep in the given directory, so the script can be stopped and run again.
"""

import argparse
import csv
import math
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import BINARY
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

# The best published return of PPO at 1M steps; docs/measurements.md has the sources.
PUBLISHED: dict[str, float | None] = {
    "Hopper-v5": 2610,
    "Walker2d-v5": 3590,
    "HalfCheetah-v5": 5820,
    "Ant-v5": 3260,
    "Humanoid-v5": 790,
    "Swimmer-v5": 285,
    "InvertedPendulum-v5": 1000,
    "InvertedDoublePendulum-v5": 9230,
    "Reacher-v5": -4.1,
    "Pusher-v5": -40,
    "CartPole-v1": 500,
    "Acrobot-v1": -74,
    "MountainCar-v0": -110,
    "Pendulum-v1": -172,
    "MountainCarContinuous-v0": None,
}
COLOURS = {"tuned": "tab:blue", "cleanrl": "tab:orange"}
TAG = "charts/episodic_return_last100"
POINTS = 100
# No preset was chosen with these in view, unlike seeds 1 to 5. Never tune on them.
HELD_OUT_SEEDS = "9001-9003"


class Score(NamedTuple):
    """A finished sweep of one task and preset."""

    mean: float
    iqm: float
    margin: float  # half of the 95% interval; NaN for one seed
    steps: NDArray[np.float64]
    curves: NDArray[np.float64]  # the training return, with a row for each seed


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_curve(run: Path, steps: NDArray[np.float64]) -> NDArray[np.float64]:
    points = EventAccumulator(str(run), size_guidance={"scalars": 0}).Reload().Scalars(TAG)
    return np.asarray(np.interp(steps, [p.step for p in points], [p.value for p in points]))


def score(directory: Path, task: str, preset: str, steps: str = "1M", seeds: str = "5") -> Score:
    """Train a sweep, or finish the one that the directory holds, and return its score."""
    words = (
        f"sweep --env {task} --preset {preset} --seeds {seeds} --total-timesteps {steps} "
        "--num-eval-runs 100 --eval-interval off --ui plain --run-dir"
    )
    subprocess.run([BINARY, *words.split(), directory], check=True, stdout=subprocess.DEVNULL)
    (summary,) = read_csv(directory / "summary.csv")
    runs = read_csv(directory / "runs.csv")
    grid = np.linspace(0, int(runs[0]["step"]), POINTS + 1)[1:]
    curves = np.array([read_curve(directory / run["dir"], grid) for run in runs])
    mean, high = float(summary["mean"]), float(summary["ci95_high"] or "nan")
    return Score(mean, float(summary["iqm"]), high - mean, grid, curves)


def number(value: float, like: float) -> str:
    """Round a value to as many places as another needs for three digits."""
    if abs(like) >= 100:
        places = 0
    elif abs(like) >= 10:
        places = 1
    else:
        places = 2
    return f"{value:,.{places}f}".replace("-", "\N{MINUS SIGN}")


def cells(s: Score) -> list[str]:
    mean, margin, iqm = (number(value, s.mean) for value in (s.mean, s.margin, s.iqm))
    training = number(s.curves[:, -1].mean(), s.mean)
    return [mean if math.isnan(s.margin) else f"{mean} ± {margin}", iqm, training]


def draw(axes: Axes, title: str, scores: dict[str, Score], published: float | None) -> None:
    for preset, s in scores.items():
        colour = COLOURS[preset]
        axes.plot(s.steps, s.curves.mean(0), color=colour, label=f"{preset}, in training")
        axes.fill_between(s.steps, s.curves.min(0), s.curves.max(0), color=colour, alpha=0.15, lw=0)
        axes.plot(s.steps[-1], s.mean, "o", color=colour, label=f"{preset}, evaluated")
    if published is not None:
        axes.axhline(published, color="grey", linestyle=":", label="best published")
    axes.set_title(title, fontsize=10)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.locator_params(nbins=4)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()

    figure = Figure(figsize=(11, 9), layout="constrained")
    *panels, last = figure.subplots(4, 4).flat
    print("| Task | Published | Held out | `tuned` | IQM | Training | `cleanrl` | IQM | Training |")
    print("|---|" + "--:|" * 8)
    below = []
    for axes, (task, published) in zip(panels, PUBLISHED.items(), strict=True):
        scores = {preset: score(args.directory / task / preset, task, preset) for preset in COLOURS}
        row = [task, "" if published is None else f"{published:,}".replace("-", "\N{MINUS SIGN}")]
        held_out = score(args.directory / task / "held-out", task, "tuned", seeds=HELD_OUT_SEEDS)
        row.append(cells(held_out)[0])
        if published is not None and held_out.mean < published:
            below.append(task)
        print("|", " | ".join(row + cells(scores["tuned"]) + cells(scores["cleanrl"])), "|")
        draw(axes, task, scores, published)
    print(f"\nOn the held-out seeds, below the published figure: {', '.join(below) or 'none'}")

    long = score(args.directory / "Humanoid-v5" / "long", "Humanoid-v5", "tuned", "10M", seeds="1")
    evaluation, _, training = cells(long)
    print(f"\nHumanoid-v5 at 10M steps: {evaluation}, and {training} in training")
    draw(last, "Humanoid-v5, one seed", {"tuned": long}, None)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(args.picture, dpi=100)


if __name__ == "__main__":
    main()
