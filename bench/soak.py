"""Train for 100M steps, and print the trainer's memory every 10M.

The task and the network are the cheapest, so that the run has as many updates, log
points, checkpoints and evaluations as possible.
"""

import json
import subprocess

from harness import BINARY, mebibytes, scratch

STEPS = 100_000_000
RUN = "--env CartPole-v1 --hidden 16 --update-epochs 1 --save-interval 200 --eval-interval 200"


def main() -> None:
    command = [BINARY, *RUN.split(), "--total-timesteps", str(STEPS), "--ui", "json"]
    with scratch(), subprocess.Popen(command, stdout=subprocess.PIPE) as trainer:
        due = STEPS // 20
        for line in trainer.stdout or ():
            step = json.loads(line)["step"]
            if step >= due:
                print(f"{step / 1e6:3.0f}M {mebibytes(trainer.pid, 'VmRSS'):.1f} MiB", flush=True)
                due += STEPS // 10
    if trainer.returncode:
        raise SystemExit(trainer.returncode)


if __name__ == "__main__":
    main()
