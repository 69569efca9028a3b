"""Compare ppotui with Stable-Baselines3 on one core: Hopper-v5, the `cleanrl` preset.

Rounds alternate between the two, and each figure is the median of the rounds.
ppotui's rate is 1M steps over the wall time of the whole command, with its
start-up, checkpoints and evaluations. Stable-Baselines3's leaves those out.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import Terminal, last_report, mebibytes, processor_ticks, scratch, summarize

RUN = "--env Hopper-v5 --preset cleanrl --run-dir run"
FINAL_EVALUATION = '"event":"eval","step":1001472'
STABLE_BASELINES_SCRIPT = Path(__file__).resolve().with_name("sb3_hopper.py")


def stable_baselines_rate() -> float:
    """Return Stable-Baselines3's steps a second."""
    command = [sys.executable, str(STABLE_BASELINES_SCRIPT)]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return float(json.loads(output)["sps"])


def headless() -> float:
    """Return ppotui's steps a second without the screen."""
    with scratch():
        start = time.perf_counter()
        steps = last_report(RUN + " --ui json")["step"]
        return steps / (time.perf_counter() - start)


def with_screen(spare_cores: set[int]) -> dict[str, float]:
    """Train with the screen, which shares the trainer's core. Its reader has another."""
    with scratch():
        own = os.sched_getaffinity(0)
        terminal = Terminal(RUN)
        os.sched_setaffinity(0, spare_cores or own)
        first_frame = terminal.wait_for("Hyperparameters")
        # Emulating the terminal all along would slow a core that shares hardware with this one.
        while FINAL_EVALUATION not in Path("run/journal.jsonl").read_text():
            terminal.read(0.05)
        seconds = time.perf_counter() - terminal.started
        os.sched_setaffinity(0, own)
        status = last_report("ctl run status")
        screen = processor_ticks(terminal.process.pid)
        trainer = processor_ticks(status["pid"])
        figures = {
            "screen's share of the core, %": 100 * screen / (screen + trainer),
            "steps/s with the screen": status["step"] / seconds,
            "first frame, s": first_frame,
            "trainer's peak memory, MiB": mebibytes(status["pid"], "VmHWM"),
            "screen's peak memory, MiB": mebibytes(terminal.process.pid, "VmHWM"),
        }
        terminal.close()
        time.sleep(0.5)  # The trainer needs its directory while it exits.
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    count = parser.parse_args().rounds

    *spare_cores, core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {core})
    rounds = []
    for _ in range(count):
        baseline = stable_baselines_rate()
        rate = headless()
        figures = {
            "Stable-Baselines3, steps/s": baseline,
            "ppotui, steps/s": rate,
            "ratio": rate / baseline,
        }
        figures |= with_screen(set(spare_cores))
        figures["screen's cost, %"] = 100 * (1 - figures["steps/s with the screen"] / rate)
        rounds.append(figures)
    summarize(rounds)


if __name__ == "__main__":
    main()
