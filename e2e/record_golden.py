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
from replay import Arguments, make, touches_cylinder, use_newton

INF = float("inf")
WORLD: Arguments = {"gravity": 5.0, "mass_scale": 1.5, "friction_scale": 0.6}
BARE: Arguments = {
    f"include_{name}_in_observation": False for name in ("cinert", "cvel", "qfrc_actuator")
}
SHOW_ALL: Arguments = {"exclude_current_positions_from_observation": False}

# For each file: the task, its keyword arguments, and how many steps to keep.
CASES: dict[str, tuple[str, Arguments, int]] = {
    "hopper": ("Hopper-v5", {}, 40),
    "hopper-fallen": ("Hopper-v5", {"terminate_when_unhealthy": False}, 60),
    "hopper-args": (
        "Hopper-v5",
        {
            "frame_skip": 2,
            "forward_reward_weight": 2.5,
            "ctrl_cost_weight": 0.3,
            "healthy_reward": 0.5,
            "healthy_state_range": [-6.0, 6.0],
            "healthy_z_range": [1.1, 1.3],
            "healthy_angle_range": [-0.5, 0.1],
            "exclude_current_positions_from_observation": False,
        },
        20,
    ),
    "walker2d": ("Walker2d-v5", {}, 40),
    "walker2d-fallen": ("Walker2d-v5", {"terminate_when_unhealthy": False}, 40),
    "halfcheetah": ("HalfCheetah-v5", {}, 60),
    "hopper-world": ("Hopper-v5", WORLD, 20),
    "halfcheetah-world": ("HalfCheetah-v5", WORLD, 10),
    "ant": ("Ant-v5", {}, 20),
    "ant-args": (
        "Ant-v5",
        WORLD
        | SHOW_ALL
        | {
            "frame_skip": 3,
            "forward_reward_weight": 2.0,
            "ctrl_cost_weight": 0.2,
            "contact_cost_weight": 0.01,
            "healthy_reward": 3.0,
            "main_body": "aux_2",
            "terminate_when_unhealthy": False,
            "healthy_z_range": [0.4, 0.7],
            "contact_force_range": [0.5, 20.0],
        },
        15,
    ),
    "ant-blind": ("Ant-v5", {"include_cfrc_ext_in_observation": False, "main_body": 4}, 5),
    "humanoid": ("Humanoid-v5", {}, 6),
    "humanoid-args": (
        "Humanoid-v5",
        WORLD
        | BARE
        | SHOW_ALL
        | {
            "forward_reward_weight": 2.0,
            "ctrl_cost_weight": 0.2,
            "contact_cost_weight": 1e-5,
            "contact_cost_range": [0.5, 4.0],
            "healthy_reward": 3.0,
            "terminate_when_unhealthy": False,
            "healthy_z_range": [0.3, INF],
        },
        20,
    ),
    "humanoid-v4": ("Humanoid-v4", {}, 4),
    "humanoid-v4-fall": ("Humanoid-v4", {"healthy_z_range": [1.399, 2.0]}, 3),
    "standup": ("HumanoidStandup-v5", {}, 4),
    "standup-args": (
        "HumanoidStandup-v5",
        BARE
        | {
            "include_cfrc_ext_in_observation": False,
            "ctrl_cost_weight": 0.3,
            "impact_cost_weight": 1e-5,
            "impact_cost_range": [-INF, 30.0],
        },
        20,
    ),
    "swimmer": ("Swimmer-v5", {}, 15),
    "swimmer-args": ("Swimmer-v5", WORLD | SHOW_ALL | {"ctrl_cost_weight": 0.1}, 5),
    "reacher": ("Reacher-v5", {}, 15),
    "reacher-args": ("Reacher-v5", {"reward_dist_weight": 2.0, "reward_control_weight": 0.1}, 5),
    "pusher": ("Pusher-v5", {}, 20),
    "pusher-args": (
        "Pusher-v5",
        WORLD
        | {"reward_near_weight": 2.0, "reward_dist_weight": 3.0, "reward_control_weight": 1.0},
        10,
    ),
    "inverted-pendulum": ("InvertedPendulum-v5", {}, 10),
    "inverted-double-pendulum": ("InvertedDoublePendulum-v5", {}, 10),
    "inverted-double-pendulum-args": (
        "InvertedDoublePendulum-v5",
        WORLD | {"healthy_reward": 2.0, "reset_noise_scale": 1.0},
        15,
    ),
    "pendulum": ("Pendulum-v1", {"g": 9.0}, 15),
    "acrobot": ("Acrobot-v1", {}, 15),
    "mountaincar": ("MountainCar-v0", {}, 15),
    "mountaincar-continuous": ("MountainCarContinuous-v0", {"goal_velocity": 0.01}, 15),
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
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    bodies = []
    for body in range(1, model.nbody):
        moved = model.body_weldid[body]
        dof = model.body_dofadr[moved] + model.body_dofnum[moved] - 1
        hinged = model.jnt_type[model.dof_jntid[dof]] == mujoco.mjtJoint.mjJNT_HINGE
        bodies.append(
            {
                "Mass": model.body_mass[body],
                "Inertia": data.ximat[body][3:6] ** 2 @ model.body_inertia[body],
                "InvWeight": model.body_invweight0[body, 0],
                "JointInvWeight": model.dof_invweight0[dof] if hinged else 0,
            }
        )
    return bodies


def explore(env: gym.Env, keep: int) -> list[Step]:
    """Act at random, and keep the steps from the rarest kinds of situation."""
    task = env.unwrapped
    space = env.action_space
    robot = hasattr(task, "model")
    continuous = hasattr(space, "high")
    pushes = env.spec.id.startswith("Pusher")
    rng = np.random.default_rng(0)
    seen: Counter[str] = Counter()
    ranked: list[tuple[int, float, Step]] = []
    env.reset(seed=0)
    for t in range(5_000 if robot else 20_000):
        if t % 5 == 0:  # Holding an action drives joints into their limits.
            if continuous:
                action = np.round(rng.uniform(-1.2, 1.2, space.shape) * space.high * 64) / 64
            else:
                action = rng.integers(space.n)
        if robot:  # A golden step starts with fresh derived values.
            mujoco.mj_forward(task.model, task.data)
        else:
            task.state = np.array(task.state, dtype=np.float64)
        state = task.state_vector() if robot else task.state
        inexact = pushes and touches_cylinder(env, task.data.qpos, task.data.qvel, action)
        obs, reward, terminated, truncated, _ = env.step(action)
        if robot:
            situation = f"{sorted(task.data.contact.geom.tolist())} {task.data.nl > 0}"
        else:  # Which values are at a bound, and the others' signs.
            box = env.observation_space
            situation = str(np.sign(obs) * (1 + (obs == box.low) + (obs == box.high)))
        situation = "end" if terminated else situation
        seen[situation] += 1
        step = Step(
            state=state.tolist(),
            action=np.atleast_1d(action).tolist(),
            next_obs=obs.tolist(),
            reward=float(reward),
            terminated=bool(terminated),
        )
        self_contact = robot and any(pair[0] != 0 for pair in task.data.contact.geom)
        if not inexact:
            ranked.append((seen[situation], rng.random() - 0.3 * self_contact - terminated, step))
        if terminated or truncated:
            env.reset()
    ranked.sort(key=lambda entry: entry[:2])
    return [step for _, _, step in ranked[:keep]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory

    for name, (env_id, kwargs, keep) in CASES.items():
        env = make(env_id, kwargs)
        use_newton(env)
        args = [{"key": key, "value": str(value)} for key, value in kwargs.items()]
        header: dict[str, object] = {"env": env_id, "args": args}
        if model := getattr(env.unwrapped, "model", None):
            model.opt.tolerance = 0
            header |= {"mujoco": mujoco.__version__, "bodies": constants(model)}
        lines = [json.dumps(line, separators=(",", ":")) for line in [header, *explore(env, keep)]]
        (directory / f"{name}.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
