"""Train the studies of returns, and put `ppotui report`'s output on the measurements page.

Each study has a folder of its name in the given directory. `train` fills it with sweeps, and can
be stopped and run again. `page` takes whatever runs are in it.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from harness import BINARY, ROOT

PAGE = ROOT / "docs" / "measurements.md"
END_OF_REPORT = "<!-- end of report -->"

# No preset was chosen with these seeds in view. Never tune on them.
ONE_SEED = "--seeds 9011-9011"
THREE_SEEDS = "--seeds 9011-9013"
FIVE_SEEDS = "--seeds 9011-9015"
TEN_SEEDS = "--seeds 9011-9020"
EVALUATION = "--num-eval-runs 100 --eval-interval off"

# Tianshou's best test returns of SAC within 1M steps.
SAC = {
    "Hopper-v5": 3542,
    "Walker2d-v5": 5007,
    "HalfCheetah-v5": 12139,
    "Ant-v5": 5850,
    "Humanoid-v5": 5489,
}
# The best published returns of PPO at 1M steps; the page has the sources.
PPO_ON_ROBOTS = {
    "Hopper-v5": 2610,
    "Walker2d-v5": 3590,
    "HalfCheetah-v5": 5820,
    "Ant-v5": 3260,
    "Humanoid-v5": 790,
}
PPO_ON_SMALL_TASKS = {
    "Swimmer-v5": 285,
    "InvertedPendulum-v5": 1000,
    "InvertedDoublePendulum-v5": 9230,
    "Reacher-v5": -4.1,
    "Pusher-v5": -40,
    "CartPole-v1": 500,
    "Acrobot-v1": -74,
    "MountainCar-v0": -110,
    "Pendulum-v1": -172,
}
ROBOTS = list(SAC)
SMALL_TASKS = [*PPO_ON_SMALL_TASKS, "MountainCarContinuous-v0"]
TEAM = "--num-eval-runs 500"
WITHOUT_VELOCITY = "--vary env=CartPoleNoVel-v1,PendulumNoVel-v1"


class Study(NamedTuple):
    # The arguments of `ppotui sweep`, by the sweep's folder.
    sweeps: dict[str, str]
    # The arguments of `ppotui report`, which runs in the study's folder.
    report: str = "."
    # Where the figure goes in docs/, and what it shows.
    picture: str = ""
    about: str = ""


def vary_env(tasks: list[str]) -> str:
    return "--vary env=" + ",".join(tasks)


def references(name: str, returns: dict[str, float] | dict[str, int]) -> str:
    return " ".join(f"--reference '{name}@{task}={value}'" for task, value in returns.items())


STUDIES = {
    "robots": Study(
        {
            "sweep": f"{vary_env(['Hopper-v5', 'HalfCheetah-v5', 'Ant-v5'])} {FIVE_SEEDS}",
            # The usual seeds had a part in choosing these two presets.
            "walker": "--env Walker2d-v5 --seeds 9031-9035",
            "humanoid": "--env Humanoid-v5 --seeds 9031-9035",
        },
        f". {references('Published SAC', SAC)}",
        "robots.png",
        "Learning curves of the plain command on five robots",
    ),
    "million": Study(
        {
            "sweep": f"{vary_env(ROBOTS[2:])} --total-timesteps 1M {TEN_SEEDS}",
            # The usual seeds had a part in choosing these two presets.
            "hopper": "--env Hopper-v5 --total-timesteps 1M --seeds 9021-9030",
            "walker": "--env Walker2d-v5 --total-timesteps 1M --seeds 9031-9040",
        },
        f". {references('Published PPO', PPO_ON_ROBOTS)}",
        "curves.png",
        "Learning curves of the first million steps",
    ),
    "small": Study(
        {"sweep": f"{vary_env(SMALL_TASKS)} {THREE_SEEDS}"},
        f". {references('Published PPO', PPO_ON_SMALL_TASKS)}",
    ),
    "memory": Study(
        {
            "lstm": f"{WITHOUT_VELOCITY} {FIVE_SEEDS}",
            "none": f"{WITHOUT_VELOCITY} {FIVE_SEEDS} --lstm-hidden-size off",
        },
        "LSTM=lstm 'No memory=none'",
    ),
    "teams": Study(
        {
            "signal": f"--env Signal-v0 {FIVE_SEEDS} {TEAM}",
            "signal-mute": f"--env Signal-v0 --env-arg message_length=0 {FIVE_SEEDS} {TEAM}",
            "landmarks": f"--env Landmarks-v0 {THREE_SEEDS} {TEAM}",
            "landmarks-pixels": f"--env Landmarks-v0 --env-arg obs=pixels {ONE_SEED} {TEAM}",
        },
        ". --metric return --metric env/success_rate",
    ),
    "crafting": Study(
        {"sweep": f"--env CoopCrafting-v0 --total-timesteps 20M --num-eval-runs 1000 {ONE_SEED}"},
        # The random policy's figure is from BenchmarkRandomPolicy.
        ". --reference Random=0.109 "
        + " ".join(f"--metric env/stage_{stage}_success_rate" for stage in (1, 2, 3)),
        "crafting.png",
        "The share of training episodes that finish each stage",
    ),
}


def train(study: Study, folder: Path) -> None:
    """Train a study's sweeps, or finish those that its folder holds."""
    for name, words in study.sweeps.items():
        arguments = shlex.split(f"sweep {EVALUATION} {words} --ui plain")
        where = ["--python", sys.executable, "--run-dir", str(folder / name)]
        subprocess.run([BINARY, *arguments, *where], check=True)


def publish(name: str, study: Study, folder: Path) -> None:
    """Replace a study's part of the page, and its picture, with a report of its runs."""
    start = f"<!-- report: {name} -->"
    before, found, rest = PAGE.read_text().partition(start)
    _, ended, after = rest.partition(END_OF_REPORT)
    if not found or not ended:
        sys.exit(f"{PAGE} needs the lines {start} and {END_OF_REPORT}")

    with tempfile.TemporaryDirectory() as out:
        command = [BINARY, "report", *shlex.split(study.report), "--score", "evaluation"]
        subprocess.run([*command, "--out", out], cwd=folder, check=True)
        text = Path(out, "table.md").read_text()
        if study.picture:
            shutil.copyfile(Path(out, "curves.png"), PAGE.parent / study.picture)
            text += f"\n![{study.about}]({study.picture})\n"
    PAGE.write_text(f"{before}{start}\n\n{text}\n{END_OF_REPORT}{after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["train", "page"])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=list(STUDIES))
    args = parser.parse_args()

    for name in args.studies:
        folder = args.directory / name
        if args.action == "train":
            train(STUDIES[name], folder)
        elif folder.is_dir():
            publish(name, STUDIES[name], folder)
        else:
            print(f"there is no {folder}, so its part of the page stays as it is", file=sys.stderr)


if __name__ == "__main__":
    main()
