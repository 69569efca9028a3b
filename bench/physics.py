"""Compare a step of each built-in robot with MuJoCo's C library, on one core.

Both act at random, through whole episodes. ppotui steps a batch of 8 robots, and then one alone.
Its time includes the observation, the reward and resets.
MuJoCo's is that of mj_step alone, less the cost of calling it.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import mujoco
from harness import build_go_tests, go_benchmark, use_one_core

ROBOTS = [
    "Ant-v5",
    "Humanoid-v5",
    "HumanoidStandup-v5",
    "Swimmer-v5",
    "Reacher-v5",
    "Pusher-v5",
    "InvertedPendulum-v5",
    "InvertedDoublePendulum-v5",
    "Hopper-v5",
    "Walker2d-v5",
    "HalfCheetah-v5",
]
STEPS = 3000


def time_mj_step(model: mujoco.MjModel, data: mujoco.MjData, time_steps: int) -> int:
    """Return the nanoseconds of some time steps, less the cost of the call."""
    start = time.perf_counter_ns()
    mujoco.mj_step(model, data, 0)
    middle = time.perf_counter_ns()
    mujoco.mj_step(model, data, time_steps)
    end = time.perf_counter_ns()
    call_overhead = middle - start
    return end - middle - call_overhead


def time_mujoco(env_id: str) -> float:
    """Return MuJoCo's microseconds a step."""
    env = gym.make(env_id, disable_env_checker=True)
    nanoseconds = 0
    task = env.unwrapped
    mujoco.set_mjcb_time(None)  # The bindings start a profiler, which the C library lacks.

    def simulate(action: list[float], frames: int) -> None:
        nonlocal nanoseconds
        task.data.ctrl[:] = action
        nanoseconds += time_mj_step(task.model, task.data, frames)

    task.do_simulation = simulate
    env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(STEPS):
        _, _, terminated, truncated, _ = env.step(env.action_space.sample())
        if terminated or truncated:
            env.reset()
    return nanoseconds / STEPS / 1000


def time_ppotui(program: Path, env_id: str) -> tuple[float, float]:
    """Return ppotui's microseconds a step, in a batch and alone."""
    in_batch = go_benchmark(program, f"Batch/^{env_id}$", f"{2 * STEPS}x", "ns/step")
    alone = go_benchmark(program, f"Step/^{env_id}$", f"{3 * STEPS}x", "ns/op")
    return in_batch / 1000, alone / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    count = parser.parse_args().rounds

    with tempfile.TemporaryDirectory() as directory:
        program = build_go_tests("./envs/builtin", directory)
        use_one_core()
        print("| Robot | MuJoCo, µs | ppotui, µs | Ratio | Its range | Alone, µs |")
        print("|---|--:|--:|--:|--:|--:|")
        for env_id in ROBOTS:
            rounds = [(time_mujoco(env_id), *time_ppotui(program, env_id)) for _ in range(count)]
            theirs, ours, alone = (statistics.median(times) for times in zip(*rounds, strict=True))
            ratios = sorted(times[0] / times[1] for times in rounds)
            ratio = f"{statistics.median(ratios):.1f} | {ratios[0]:.1f} to {ratios[-1]:.1f}"
            print(f"| {env_id} | {theirs:.1f} | {ours:.2f} | {ratio} | {alone:.1f} |", flush=True)


if __name__ == "__main__":
    main()
