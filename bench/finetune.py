"""Fine-tune Hopper policies to a body 1.5 times as heavy, in 200k steps, with several settings."""

import json
import statistics

from harness import mean_and_deviation, ppotui, scratch

HEAVY = "--env-arg mass_scale=1.5"
EPISODES = 50
VARIANTS = [
    "--env Hopper-v5",
    "--init-from source",
    "--init-from source --vf-warmup 5 --kl-coef 0.002",
    "--init-from source --vf-warmup 5 --kl-coef 0.02",
    "--init-from source --preset finetune",
    "--init-from source --preset finetune --lr 3e-4 --update-epochs 10 --kl-coef 0.02",
]
UNTOUCHED = "The source, untouched"


def score(run: str) -> float:
    """Return a run's mean evaluation return with the heavy body."""
    report = json.loads(ppotui(f"eval {run} {HEAVY} --episodes {EPISODES} --json"))
    return float(report["mean"])


def main() -> None:
    returns: dict[str, list[float]] = {variant: [] for variant in [UNTOUCHED, *VARIANTS]}
    divergences: dict[str, list[float]] = {variant: [] for variant in returns}
    for seed in range(1, 6):
        common = f"--seed {seed} --eval-interval off --ui json"
        with scratch():
            ppotui(f"--env Hopper-v5 {common} --run-dir source")
            returns[UNTOUCHED].append(score("source"))
            for i, variant in enumerate(VARIANTS):
                flags = f"{variant} {HEAVY} {common} --total-timesteps 200k"
                lines = ppotui(f"{flags} --run-dir run{i}")
                updates = [e for e in map(json.loads, lines.splitlines()) if e["event"] == "update"]
                returns[variant].append(score(f"run{i}"))
                if "init-from" in variant:
                    divergences[variant].append(updates[-1]["metrics"]["losses/kl_divergence"])

    print("| Flags | Evaluation return | Last KL to the start |\n|---|--:|--:|")
    for variant, values in returns.items():
        kl = f"{statistics.mean(divergences[variant]):.2g}" if divergences[variant] else ""
        label = variant if variant == UNTOUCHED else f"`{variant}`"
        print(f"| {label} | {mean_and_deviation(values)} | {kl} |")


if __name__ == "__main__":
    main()
