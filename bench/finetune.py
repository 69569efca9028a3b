"""Move Hopper policies to a body 1.5 times as heavy, in 200k steps, in several ways."""

import json
import statistics

from harness import ppotui, scratch
from returns import spread

HEAVY = "--env-arg mass_scale=1.5"
EPISODES = 50
WAYS = [
    "--env Hopper-v5",
    "--init-from source",
    "--init-from source --vf-warmup 5 --kl-coef 0.002",
    "--init-from source --vf-warmup 5 --kl-coef 0.02",
    "--init-from source --preset finetune",
    "--init-from source --preset finetune --lr 3e-4 --update-epochs 10 --kl-coef 0.02",
]
UNTOUCHED = "The source, untouched"


def score(run: str) -> float:
    return float(json.loads(ppotui(f"eval {run} {HEAVY} --episodes {EPISODES} --json"))["mean"])


def main() -> None:
    returns: dict[str, list[float]] = {way: [] for way in [UNTOUCHED, *WAYS]}
    divergences: dict[str, list[float]] = {way: [] for way in returns}
    for seed in range(1, 6):
        common = f"--seed {seed} --eval-interval off --ui json"
        with scratch():
            ppotui(f"--env Hopper-v5 {common} --run-dir source")
            returns[UNTOUCHED].append(score("source"))
            for i, way in enumerate(WAYS):
                lines = ppotui(f"{way} {HEAVY} {common} --total-timesteps 200k --run-dir run{i}")
                updates = [e for e in map(json.loads, lines.splitlines()) if e["event"] == "update"]
                returns[way].append(score(f"run{i}"))
                if "init-from" in way:
                    divergences[way].append(updates[-1]["metrics"]["losses/kl_divergence"])

    print("| Flags | Evaluation return | Last KL to the start |\n|---|--:|--:|")
    for way, values in returns.items():
        kl = f"{statistics.mean(divergences[way]):.2g}" if divergences[way] else ""
        print(f"| {way if way == UNTOUCHED else f'`{way}`'} | {spread(values)} | {kl} |")


if __name__ == "__main__":
    main()
