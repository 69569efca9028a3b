"""Time two MPI ranks against one, and --async against the usual order, on two cores.

With "returns", instead compare what --async learns, over five seeds.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from harness import (
    BINARY,
    ROOT,
    Report,
    last_report,
    mean_and_deviation,
    ppotui,
    scratch,
    summarize,
)

QUIET = "--eval-interval off --save-interval off --num-eval-runs 1 --device cpu --ui json"
HUMANOID = f"--env Humanoid-v5 --workers 1 {QUIET}"
BATCHES = {256: "--num-envs 256 --total-timesteps 65536", 32: "--total-timesteps 40k"}
# With these, collecting and learning take about equally long.
ANT = "--env Ant-v5 --workers 1 --hidden 256,256 --update-epochs 6 --recompute-adv=false"
ROUNDS = 5


def ranks(count: int, flags: str) -> Report:
    """Train Humanoid on some ranks of one core each."""
    tools = ROOT / ".ci" / "tools"
    mpirun = Path(subprocess.check_output([tools, "openmpi"], text=True).strip()) / "mpirun"
    words = f"{HUMANOID} {flags}".split()
    lines = subprocess.check_output(
        [mpirun, "--bind-to", "core", "-n", str(count), BINARY, *words],
        env=os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"},
    )
    report: Report = json.loads(lines.splitlines()[-1])
    return report


def ant(flag: str) -> tuple[float, float]:
    """Return the steps a second, and the share of the time that learning waits for rollouts."""
    lines = ppotui(f"{ANT} {QUIET} --total-timesteps 30k {flag}").splitlines()
    *earlier, done = map(json.loads, lines)
    updates = [e["metrics"] for e in earlier if e["event"] == "update"]
    collecting = sum(float(u["charts/collection_time"]) for u in updates)
    learning = sum(float(u["charts/learning_time"]) for u in updates)
    return done["metrics"]["charts/SPS"], collecting / (collecting + learning)


def speeds() -> dict[str, float]:
    figures: dict[str, float] = {}
    for envs, flags in BATCHES.items():
        one = ranks(1, flags)["metrics"]["charts/SPS"]
        two = ranks(2, flags)["metrics"]["charts/SPS"]
        figures |= {
            f"Humanoid {envs}, one rank": one,
            f"Humanoid {envs}, two ranks": two,
            f"Humanoid {envs}, two / one": two / one,
        }
    usual, share = ant("")
    overlapped, _ = ant("--async")
    return figures | {
        "Ant, share of collecting": share,
        "Ant": usual,
        "Ant, async": overlapped,
        "async / usual": overlapped / usual,
    }


def main() -> None:
    with scratch():
        if "returns" not in sys.argv:
            summarize([speeds() for _ in range(ROUNDS)])
            return
        for flag in ("", "--async"):
            words = f"{ANT} {flag} --total-timesteps 400k --eval-interval off --num-eval-runs 20"
            reports = [last_report(f"{words} --seed {seed} --ui json") for seed in range(1, 6)]
            returns = [report["metrics"]["eval/avg_return"] for report in reports]
            print(flag or "usual", mean_and_deviation(returns))


if __name__ == "__main__":
    main()
