"""Train tasks on several seeds, and print Markdown tables of the final returns."""

import argparse
import sys
from typing import NamedTuple

from harness import last_report, mean_and_deviation, scratch


class Row(NamedTuple):
    env: str
    flags: str = ""
    seeds: int = 3


TUNED = [
    "Ant-v5",
    "Humanoid-v5",
    "Reacher-v5",
    "Pusher-v5",
    "InvertedPendulum-v5",
    "InvertedDoublePendulum-v5",
    "Acrobot-v1",
    "Pendulum-v1",
    "MountainCarContinuous-v0",
    "gym:LunarLander-v3",
]
TABLES = {
    "tuned": [Row(env) for env in TUNED],
    "memory": [
        Row("CartPoleNoVel-v1", "", 5),
        Row("CartPoleNoVel-v1", "--lstm-hidden-size off", 5),
        Row("PendulumNoVel-v1"),
        Row("PendulumNoVel-v1", "--lstm-hidden-size off"),
    ],
    "teams": [
        Row("Signal-v0", "", 5),
        Row("Signal-v0", "--env-arg message_length=0"),
        Row("Landmarks-v0"),
        Row("Landmarks-v0", "--env-arg obs=pixels"),
    ],
}
TAGS = {
    "Training return": "charts/episodic_return_last100",
    "Evaluation return": "eval/avg_return",
    "Evaluation success": "eval/env/success_rate",
}


def measure(row: Row, tags: list[str], flags: str) -> list[str]:
    """Train on each of a row's seeds, and return the row's cells."""
    with scratch():
        words = f"--env {row.env} {row.flags} {flags} --python {sys.executable} --ui json --seed"
        runs = [last_report(f"{words} {seed + 1}") for seed in range(row.seeds)]
    columns = [[run["metrics"][tag] for run in runs] for tag in tags]
    flags_cell = f"`{row.flags}`" if row.flags else ""
    steps = f"{runs[0]['step'] / 1e6:.1f}M"
    lowest = f"{min(columns[-1]):,.2f}"
    return [row.env, flags_cell, steps, *map(mean_and_deviation, columns), lowest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    for name in parser.parse_args().tables:
        titles = list(TAGS)[:2]
        flags = "--eval-interval off"
        if name == "teams":
            titles = list(TAGS)
            flags += " --num-eval-runs 500"
        print("\n| Task | Flags | Steps |", " | ".join(titles), "| Its lowest |")
        print("|---|---|" + "--:|" * (len(titles) + 2))
        for row in TABLES[name]:
            cells = measure(row, [TAGS[title] for title in titles], flags)
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
