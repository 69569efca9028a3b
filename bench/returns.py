"""Train each task on seeds 1 to 5, and print a Markdown table of the final returns."""

import statistics

from harness import last_report, scratch

ROBOTS = ["Hopper-v5", "Walker2d-v5", "HalfCheetah-v5"]
RUNS = [
    *((env, preset, "--total-timesteps 1M") for env in ROBOTS for preset in ("cleanrl", "tuned")),
    ("Hopper-v5", "tuned", ""),
    ("CartPole-v1", "cleanrl", ""),
    ("CartPole-v1", "tuned", ""),
]


def spread(values: list[float]) -> str:
    return f"{statistics.mean(values):,.0f} ± {statistics.stdev(values):,.0f}"


def main() -> None:
    print("| Task | Preset | Steps | Training return | Evaluation return |")
    print("|---|---|--:|--:|--:|")
    for env, preset, flags in RUNS:
        with scratch():
            words = f"--env {env} --preset {preset} {flags} --ui json --seed"
            runs = [last_report(f"{words} {seed}") for seed in range(1, 6)]
        training, evaluation = (
            [run["metrics"][tag] for run in runs]
            for tag in ("charts/episodic_return_last100", "eval/avg_return")
        )
        steps = runs[0]["step"]
        cells = [env, f"`{preset}`", f"{steps / 1e6:.1f}M", spread(training), spread(evaluation)]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
