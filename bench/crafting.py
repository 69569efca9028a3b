"""Train CoopCrafting-v0 from vectors, print how far it gets, and draw its curves."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from harness import ppotui, scratch
from matplotlib.figure import Figure

RANDOM_STAGE_1 = 0.109  # from BenchmarkRandomPolicy
POINTS = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--steps", default="90M")
    args = parser.parse_args()

    with scratch():
        start = time.perf_counter()
        run = f"--env CoopCrafting-v0 --total-timesteps {args.steps} --run-dir run --ui json"
        events = [json.loads(line) for line in ppotui(run).splitlines()]
        minutes = (time.perf_counter() - start) / 60
        print(f"{events[-1]['step']:,} steps in {minutes:.1f} minutes")
        for flags in ("", "--stochastic"):
            print(ppotui(f"eval run --episodes 1000 --seed 1 {flags}"))

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for stage in (1, 2, 3):
        tag = f"env/stage_{stage}_success_rate"
        curve = [(e["step"], e["metrics"][tag]) for e in events if tag in e.get("metrics", {})]
        steps, rates = np.transpose([part.mean(0) for part in np.array_split(curve, POINTS)])
        axes.plot(steps / 1e6, rates, label=f"Stage {stage}")
    axes.axhline(RANDOM_STAGE_1, color="grey", linestyle=":", label="Stage 1, acting at random")
    axes.set(xlabel=f"Million steps, in {minutes:.0f} minutes", ylabel="Success in training")
    axes.set(xlim=(0, events[-1]["step"] / 1e6), ylim=(0, 1))
    axes.legend(loc="center right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(args.picture, dpi=110)


if __name__ == "__main__":
    main()
