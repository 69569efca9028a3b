"""Record the golden files that the built-in tasks are tested against.

Each holds MuJoCo's compiled constants and single Gymnasium steps, taken with
solver tolerance 0 and chosen to cover many different sets of contacts.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import TypedDict

import gymnasium as gym
import mujoco
import numpy as np

Argument = float | bool | tuple[float, float]

# For each file: the task, its keyword arguments, and how many steps to keep.
CASES: dict[str, tuple[str, dict[str, Argument], int]] = {
    "hopper": ("Hopper-v5", {}, 40),
    "hopper-fallen": ("Hopper-v5", {"terminate_when_unhealthy": False}, 60),
    "hopper-args": (
        "Hopper-v5",
        {
            "frame_skip": 2,
            "forward_reward_weight": 2.5,
            "ctrl_cost_weight": 0.3,
            "healthy_reward": 0.5,
            "healthy_state_range": (-6.0, 6.0),
            "healthy_z_range": (1.1, 1.3),
            "healthy_angle_range": (-0.5, 0.1),
            "exclude_current_positions_from_observation": False,
        },
        20,
    ),
    "walker2d": ("Walker2d-v5", {}, 40),
    "walker2d-fallen": ("Walker2d-v5", {"terminate_when_unhealthy": False}, 40),
    "halfcheetah": ("HalfCheetah-v5", {}, 60),
    "cartpole": ("CartPole-v1", {}, 20),
    "cartpole-args": ("CartPole-v1", {"sutton_barto_reward": True}, 10),
}


class Step(TypedDict):
    state: list[float]
    action: list[float]
    next_obs: list[float]
    reward: float
    terminated: bool


def constants(model: mujoco.MjModel) -> list[dict[str, float]]:
    """Return each body's mass, inertia about y, and inverse weights."""
    bodies = []
    for body in range(1, model.nbody):
        axes = np.zeros(9)
        mujoco.mju_quat2Mat(axes, model.body_iquat[body])
        hinge = model.body_dofadr[body] + model.body_dofnum[body] - 1
        bodies.append(
            {
                "Mass": model.body_mass[body],
                "Inertia": axes[3:6] ** 2 @ model.body_inertia[body],
                "InvWeight": model.body_invweight0[body, 0],
                "JointInvWeight": model.dof_invweight0[hinge],
            }
        )
    return bodies


def explore(env: gym.Env, keep: int) -> list[Step]:
    """Act at random, and keep the steps from the rarest kinds of situation."""
    task = env.unwrapped
    robot = hasattr(task, "model")
    rng = np.random.default_rng(0)
    seen: Counter[str] = Counter()
    ranked: list[tuple[int, float, Step]] = []
    env.reset(seed=0)
    for t in range(20_000):
        if t % 5 == 0:  # Holding an action drives joints into their limits.
            action = rng.uniform(-1.2, 1.2, env.action_space.shape) if robot else rng.integers(2)
            action = np.round(action * 64) / 64 if robot else action
        state = task.state_vector() if robot else np.array(task.state)
        obs, reward, terminated, truncated, _ = env.step(action)
        touching = sorted(map(str, task.data.contact.geom)) if robot else []
        situation = "end" if terminated else str(touching)
        seen[situation] += 1
        step = Step(
            state=state.tolist(),
            action=np.atleast_1d(action).tolist(),
            next_obs=obs.tolist(),
            reward=float(reward),
            terminated=bool(terminated),
        )
        self_contact = robot and any(pair[0] != 0 for pair in task.data.contact.geom)
        ranked.append((seen[situation], rng.random() - 0.3 * self_contact, step))
        if terminated or truncated:
            env.reset()
    ranked.sort(key=lambda entry: entry[:2])
    return [step for _, _, step in ranked[:keep]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory

    for name, (env_id, kwargs, keep) in CASES.items():
        env = gym.make(env_id, **kwargs)
        args = [{"key": key, "value": str(value)} for key, value in kwargs.items()]
        header: dict[str, object] = {"env": env_id, "args": args}
        if model := getattr(env.unwrapped, "model", None):
            model.opt.tolerance = 0
            header |= {"mujoco": mujoco.__version__, "bodies": constants(model)}
        lines = [json.dumps(line, separators=(",", ":")) for line in [header, *explore(env, keep)]]
        (directory / f"{name}.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
