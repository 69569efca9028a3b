#!/usr/bin/env python3
"""Compare the built-in physics with real MuJoCo on any MJCF files.

    bench/mjcf.py agreement FILE.xml...
    bench/mjcf.py speed FILE.xml...

Both take the same control steps, of five time steps each, from states that MuJoCo reached under
random controls. Agreement is with MuJoCo set to converge. Speed is against mj_step with the file's
own solver settings, less the cost of calling it, on one core and with a batch of 8 robots.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import mujoco
from harness import ROOT, build_go_tests, use_one_core
from physics import time_mj_step

sys.path.append(str(ROOT / "e2e"))
from record_mjcf import TIME_STEPS, Step, open_spec, record

# A robot that is driven so gently stays on its feet, as it does for most of a training.
GENTLE = (0.1,)


def run_go(program: Path, recordings: Path, *flags: str) -> str:
    command = [str(program), f"-recordings={recordings}", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def agreement(program: Path, xml_file: Path, path: Path, args: argparse.Namespace) -> None:
    recording = record(xml_file, path, args.steps, simplified=args.simplified)
    output = run_go(program, path.parent, "-test.run=AgreesWithMuJoCo", "-test.v")
    print(xml_file)
    for line in re.findall(r"_test\.go:\d+: (.*)", output) or [output]:
        print(f"    {line}")
    if recording["left_out"]:
        print(f"    {recording['left_out']} more steps have a contact that is simplified")


def time_mujoco(model: mujoco.MjModel, steps: list[Step]) -> float:
    """Return MuJoCo's microseconds a control step. Each starts warm from the one before."""
    mujoco.set_mjcb_time(None)  # The bindings start a profiler, which the C library lacks.
    data, nanoseconds = mujoco.MjData(model), 0
    for step in steps:
        data.qpos[:], data.qvel[:], data.ctrl[:] = step["qpos"], step["qvel"], step["ctrl"]
        nanoseconds += time_mj_step(model, data, TIME_STEPS)
    return nanoseconds / len(steps) / 1000


def time_ppotui(program: Path, recordings: Path) -> float:
    output = run_go(program, recordings, "-test.run=^$", "-test.bench=Steps", "-test.benchtime=5x")
    figure = re.search(r"([\d.]+) ns/step", output)
    if not figure:
        sys.exit(output)
    return float(figure[1]) / 1000


def speed(program: Path, xml_file: Path, path: Path, args: argparse.Namespace) -> None:
    steps = record(xml_file, path, args.steps, simplified=args.simplified, efforts=GENTLE)["steps"]
    model = open_spec(xml_file).compile()
    use_one_core()
    rounds = [(time_mujoco(model, steps), time_ppotui(program, path.parent)) for _ in range(5)]
    theirs, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    ratios = sorted(times[0] / times[1] for times in rounds)
    print(xml_file)
    print(
        f"    MuJoCo {theirs:.1f} µs, ppotui {ours:.2f} µs: {statistics.median(ratios):.1f} times"
        f" as fast ({ratios[0]:.1f} to {ratios[-1]:.1f} in {len(rounds)} rounds)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    modes = {"agreement": agreement, "speed": speed}
    parser.add_argument("mode", choices=modes)
    parser.add_argument("xml_files", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument(
        "--simplified",
        action="store_true",
        help="load as Locomotion-v0 does, and leave out the steps with a contact that this changes",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        program = build_go_tests("./envs/internal/mjcf", directory)
        for xml_file in args.xml_files:
            modes[args.mode](program, xml_file.resolve(), Path(directory, "steps.json"), args)


if __name__ == "__main__":
    main()
