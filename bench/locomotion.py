#!/usr/bin/env python3
"""Judge Locomotion-v0 policies in real MuJoCo, on the robot's file as given.

    bench/locomotion.py judge MODEL.onnx FILE.xml
    bench/locomotion.py train FILE.xml... --seeds 3

A policy passes if it never falls in 10 s of each command, and the means of its instantaneous
errors are within 0.15 m/s and 0.2 rad/s. The exit status is 1 if any fails.
"""

import argparse
import math
import shlex
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import mujoco
import numpy as np
from harness import BINARY, ROOT, scratch

sys.path += [str(ROOT / "examples" / "python"), str(ROOT / "e2e")]
from play_locomotion import PLANE, Player, with_floor
from record_mjcf import open_spec

SECONDS = 10
COMMANDS = {
    "forward": (0.8, 0.0, 0.0),
    "backward": (-0.5, 0.0, 0.0),
    "sideways": (0.0, 0.4, 0.0),
    "turn": (0.0, 0.0, 0.8),
    "stand": (0.0, 0.0, 0.0),
}
LINEAR_TOLERANCE, ANGULAR_TOLERANCE = 0.15, 0.2
# A robot has fallen once its trunk tilts by this much, or sinks to this share of its first height.
FALLEN_TILT, FALLEN_HEIGHT = math.radians(60), 0.5
HEADER = """\
                    error of the mean   mean of the errors   slip  touchdowns  swing  change of
command   fell          m/s     rad/s        m/s     rad/s    m/s  /s and foot    cm     action"""


def load(xml_file: Path, flat: bool) -> mujoco.MjModel:
    """Compile a file without the visual meshes that are absent, and if flat, without scenery."""
    spec = open_spec(xml_file)
    if flat:
        for geom in [geom for geom in spec.worldbody.geoms if geom.type != PLANE]:
            spec.delete(geom)
    return with_floor(spec)


@dataclass
class Foothold:
    """A contact with the floor: its geom, its normal force, and how fast it slides."""

    geom: int
    force: float
    slip: float


@dataclass
class Trial:
    """What happened under one command, with an entry for each control step."""

    fell_at: float | None = None
    # Each error is of the forward speed, the sideways speed and the rate of turn.
    errors: list[np.ndarray] = field(default_factory=list)
    actions: list[np.ndarray] = field(default_factory=list)
    geom_heights: list[np.ndarray] = field(default_factory=list)
    footholds: list[list[Foothold]] = field(default_factory=list)

    def mean_errors(self) -> tuple[float, float]:
        """Return the means of the instantaneous errors, linear and angular."""
        errors = np.array(self.errors)
        linear = np.linalg.norm(errors[:, :2], axis=1)
        return float(linear.mean()), float(np.abs(errors[:, 2]).mean())

    def mean_slip(self) -> float:
        """Return the speed at which the contacts slide, each counted by the force that it bears."""
        footholds = [foothold for step in self.footholds for foothold in step]
        force = sum(foothold.force for foothold in footholds)
        return sum(foothold.force * foothold.slip for foothold in footholds) / force if force else 0

    def passed(self) -> bool:
        linear, angular = self.mean_errors()
        return self.fell_at is None and linear <= LINEAR_TOLERANCE and angular <= ANGULAR_TOLERANCE


def find_footholds(model: mujoco.MjModel, data: mujoco.MjData) -> list[Foothold]:
    footholds = []
    motion, load = np.empty(6), np.empty(6)
    for number, contact in enumerate(data.contact):
        if model.geom_type[contact.geom1] != PLANE or contact.efc_address < 0:
            continue
        geom = int(contact.geom2)
        mujoco.mj_contactForce(model, data, number, load)
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_GEOM, geom, motion, 0)
        velocity = motion[3:] + np.cross(motion[:3], contact.pos - data.geom_xpos[geom])
        footholds.append(Foothold(geom, float(load[0]), float(np.linalg.norm(velocity[:2]))))
    return footholds


def play(player: Player, command: np.ndarray) -> Trial:
    """Give a command until the time is up, or the robot falls."""
    player.reset()
    first_height = player.trunk.qpos[2]
    trial = Trial()
    for _ in range(round(SECONDS / player.contract["control_period"])):
        player.step(command)
        parts = player.observe(command)
        velocity = [*parts["linear_velocity"][:2], parts["angular_velocity"][2]]
        trial.errors.append(velocity - command)
        trial.actions.append(player.action)
        trial.geom_heights.append(player.data.geom_xpos[:, 2].copy())
        trial.footholds.append(find_footholds(player.model, player.data))

        is_upright = -parts["gravity"][2] > math.cos(FALLEN_TILT)
        is_stable = player.data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number == 0
        if not (is_upright and is_stable and player.trunk.qpos[2] > FALLEN_HEIGHT * first_height):
            trial.fell_at = len(trial.errors) * player.contract["control_period"]
            break
    return trial


def swing_heights(trial: Trial, model: mujoco.MjModel) -> list[list[float]]:
    """Return how high each foot rose in each swing. A foot is a body that is often on the floor."""
    least_share = 0.1
    touching = [{foothold.geom for foothold in step} for step in trial.footholds]
    touched = set().union(*touching)
    feet = []
    for body in {model.geom_bodyid[geom] for geom in touched}:
        geoms = [geom for geom in touched if model.geom_bodyid[geom] == body]
        is_down = np.array([not step.isdisjoint(geoms) for step in touching])
        if is_down.mean() < least_share:
            continue
        heights = np.array(trial.geom_heights)[:, geoms].min(axis=1)
        lifts = heights - heights[is_down].mean()
        downs = np.flatnonzero(is_down)
        feet.append([float(lifts[a:b].max()) for a, b in pairwise(downs) if b > a + 1])
    return feet


def mean_or_zero(values: list[float]) -> float:
    return statistics.fmean(values) if values else 0.0


def describe(name: str, trial: Trial, player: Player) -> str:
    """Return a trial's row, under HEADER."""
    fell = "no" if trial.fell_at is None else f"at {trial.fell_at:.1f} s"
    bias = np.mean(trial.errors, axis=0)
    linear, angular = trial.mean_errors()
    slip = trial.mean_slip()
    feet = swing_heights(trial, player.model)
    seconds = len(trial.errors) * player.contract["control_period"]
    touchdowns = mean_or_zero([len(swings) / seconds for swings in feet])
    swing = mean_or_zero([height for swings in feet for height in swings])
    changes = np.diff(trial.actions, axis=0, prepend=0)
    return (
        f"{name:10}{fell:9}{np.linalg.norm(bias[:2]):8.3f}{abs(bias[2]):10.3f}"
        f"{linear:11.3f}{angular:10.3f}{slip:7.3f}{touchdowns:13.1f}{100 * swing:6.1f}"
        f"{np.sqrt(np.mean(changes**2)):11.3f}  {'pass' if trial.passed() else 'FAIL'}"
    )


def judge(onnx_file: Path, xml_file: Path, flat: bool) -> bool:
    """Print a row for each command, and report whether all passed."""
    player = Player(str(onnx_file), load(xml_file, flat))
    print(HEADER)
    passed = True
    for name, command in COMMANDS.items():
        trial = play(player, np.array(command))
        print(describe(name, trial, player), flush=True)
        passed = passed and trial.passed()
    return passed


def train(xml_file: Path, seed: int, run: Path, flags: list[str]) -> Path:
    """Train and export a policy, and return the model's file."""
    task = ["--env", "Locomotion-v0", "--env-arg", f"xml_file={xml_file}"]
    command = [BINARY, *task, "--seed", str(seed), "--run-dir", str(run), "--ui", "json", *flags]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    print(f"\n{xml_file}, seed {seed}: trained in {time.perf_counter() - started:.0f} s")
    onnx_file = run / "policy.onnx"
    export = [BINARY, "export", str(run), "--onnx", str(onnx_file)]
    subprocess.run(export, check=True, stdout=subprocess.DEVNULL)
    return onnx_file


def train_and_judge(args: argparse.Namespace) -> bool:
    """Train on each file with each seed, and report whether all passed."""
    verdicts = []
    with scratch():
        for number, xml_file in enumerate(args.xml_files):
            for seed in range(1, args.seeds + 1):
                run = (args.keep or Path.cwd()) / f"{number}-{xml_file.stem}-{seed}"
                onnx_file = train(xml_file, seed, run, shlex.split(args.flags))
                verdicts.append(judge(onnx_file, xml_file, args.flat))
    print(f"\n{sum(verdicts)} of {len(verdicts)} passed")
    return all(verdicts)


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(dest="command", required=True)
    judging = commands.add_parser("judge", help="judge an exported model")
    judging.add_argument("onnx_file", type=absolute)
    judging.add_argument("xml_file", type=absolute)
    training = commands.add_parser("train", help="train with no setting but the file, and judge")
    training.add_argument("xml_files", type=absolute, nargs="+")
    training.add_argument("--seeds", type=int, default=3, help="how many, from seed 1")
    training.add_argument("--keep", type=absolute, metavar="DIR", help="where to keep the runs")
    training.add_argument("--flags", default="", help="more for ppotui, as in --flags='--lr 1e-3'")
    for command in (judging, training):
        command.add_argument("--flat", action="store_true", help="leave out fixed scenery")
    args = parser.parse_args()

    if args.command == "judge":
        passed = judge(args.onnx_file, args.xml_file, args.flat)
    else:
        passed = train_and_judge(args)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
