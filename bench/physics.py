"""Compare a step of each built-in robot with MuJoCo's C library, on one core.

Both act at random, through whole episodes. ppotui's time includes the observation, the
reward and resets. MuJoCo's is that of mj_step alone, less the cost of calling it.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import mujoco

ROBOTS = [
    f"{name}-v5"
    for name in (
        *("Ant", "Humanoid", "HumanoidStandup", "Swimmer", "Reacher", "Pusher"),
        *("InvertedPendulum", "InvertedDoublePendulum", "Hopper", "Walker2d", "HalfCheetah"),
    )
]
STEPS = 3000


def theirs(env_id: str) -> float:
    """Return MuJoCo's microseconds a step."""
    env, nanoseconds = gym.make(env_id, disable_env_checker=True), 0
    task = env.unwrapped
    mujoco.set_mjcb_time(None)  # The bindings start a profiler, which the C library lacks.

    def simulate(action: list[float], frames: int) -> None:
        nonlocal nanoseconds
        model, data = task.model, task.data
        data.ctrl[:] = action
        start = time.perf_counter_ns()
        mujoco.mj_step(model, data, 0)
        middle = time.perf_counter_ns()
        mujoco.mj_step(model, data, frames)
        nanoseconds += time.perf_counter_ns() - middle - (middle - start)

    task.do_simulation = simulate
    env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(STEPS):
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset()
    return nanoseconds / STEPS / 1000


def ours(program: Path, env_id: str) -> float:
    """Return ppotui's microseconds a step."""
    flags = ["-test.run=^$", f"-test.bench=Step/^{env_id}$", f"-test.benchtime={5 * STEPS}x"]
    output = subprocess.run([program, *flags], check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"([\d.]+) ns/op", output)[0]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    count = parser.parse_args().rounds

    with tempfile.TemporaryDirectory() as directory:
        program, root = Path(directory, "tasks"), Path(__file__).resolve().parent.parent
        subprocess.run(
            ["go", "test", "-c", "-o", program, "./envs/builtin"], check=True, cwd=root
        )
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        print("| Robot | MuJoCo, µs | ppotui, µs | Ratio | Its range |\n|---|--:|--:|--:|--:|")
        for env_id in ROBOTS:
            rounds = [(theirs(env_id), ours(program, env_id)) for _ in range(count)]
            ratios = sorted(a / b for a, b in rounds)
            medians = [statistics.median(column) for column in (*zip(*rounds, strict=True), ratios)]
            cells = [env_id, *(f"{median:.1f}" for median in medians)]
            print("|", " | ".join(cells), f"| {ratios[0]:.1f} to {ratios[-1]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
