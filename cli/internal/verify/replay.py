"""Replay steps of a built-in task in real Gymnasium, one at a time.

The arguments are the task's id and the tolerance. Standard input is a line with the task's
keyword arguments as a JSON object, and then a recording, as `ppotui eval --record` writes it.
The last line of standard output is a JSON report.
"""

from __future__ import annotations

import json
import math
import sys
import warnings
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Dict, List, TypedDict, Union  # noqa: UP035

import gymnasium as gym
import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Python 3.8 evaluates these, so they cannot use newer syntax.
Argument = Union[bool, float, str, List[float]]  # noqa: UP006, UP007
Arguments = Dict[str, Argument]  # noqa: UP006


class Step(TypedDict):
    t: int
    obs: list[float]
    action: list[float] | int
    reward: float
    next_obs: list[float]
    terminated: bool
    truncated: bool
    qpos: list[float]
    qvel: list[float]


@dataclass
class Comparison:
    """How some of the steps fared. See the Go type of this name."""

    case: str
    judged: bool
    steps: int = 0
    agreeing: int = 0
    endings: int = 0
    worst: float = 0.0


def make(env_id: str, arguments: Arguments) -> gym.Env:
    """Make a task, and apply the arguments that only ppotui has."""
    own = dict(arguments)
    frame_skip = own.pop("frame_skip", None) if env_id == "Humanoid-v4" else None
    gravity, mass, friction, gain = (
        own.pop(k, None) for k in ("gravity", "mass_scale", "friction_scale", "gain_scale")
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of Humanoid-v4
        env = gym.make(env_id, disable_env_checker=True, **own)
    if frame_skip:
        env.unwrapped.frame_skip = frame_skip
    if model := getattr(env.unwrapped, "model", None):
        import mujoco

        mujoco.set_mjcb_time(None)  # Its profiler only costs time.
        if isinstance(gravity, (int, float)):
            model.opt.gravity[2] = -gravity
        model.geom_friction[:, 0] *= friction or 1
        model.pair_friction[:, :2] *= friction or 1
        for force in (model.actuator_gainprm, model.actuator_biasprm, model.actuator_forcerange):
            force[:] *= 1 if gain is None else gain
        if mass:
            model.body_mass[:] *= mass
            model.body_inertia[:] *= mass
            mujoco.mj_setConst(model, env.unwrapped.data)
    return env


def use_newton(env: gym.Env) -> str:
    """Have a robot use MuJoCo's Newton solver to the end. Describe what else it had, if any."""
    if not hasattr(env.unwrapped, "model"):
        return ""
    import mujoco

    options, had = env.unwrapped.model.opt, ""
    if min(options.iterations, options.ls_iterations) < 20 or options.tolerance > 1e-8:
        had = "the file's limits on the solver"
        options.iterations, options.ls_iterations, options.tolerance = 100, 50, 1e-8
    if options.solver != mujoco.mjtSolver.mjSOL_NEWTON:
        name = mujoco.mjtSolver(options.solver).name[len("mjSOL_") :]
        had = f"MuJoCo's {name} solver, as shipped"
        options.solver = mujoco.mjtSolver.mjSOL_NEWTON
    return had


def touches_cylinder(env: gym.Env, qpos: ArrayLike, qvel: ArrayLike, action: ArrayLike) -> bool:
    """Return whether a robot touches a cylinder in a step, which MuJoCo finds by iterating."""
    import mujoco

    task = env.unwrapped
    kinds, trial = task.model.geom_type, mujoco.MjData(task.model)
    trial.qpos[:], trial.qvel[:], trial.ctrl[:] = qpos, qvel, action
    wanted = {int(mujoco.mjtGeom.mjGEOM_CAPSULE), int(mujoco.mjtGeom.mjGEOM_CYLINDER)}
    for _ in range(task.frame_skip):
        mujoco.mj_step(task.model, trial)
        if any(set(kinds[pair]) == wanted for pair in trial.contact.geom):
            return True
    return False


def classic_state(env_id: str, obs: list[float]) -> list[float]:
    """Return the state that a classic task's observation shows."""
    angles = {"Pendulum-v1": 1, "Acrobot-v1": 2}.get(env_id, 0)
    return [math.atan2(obs[2 * i + 1], obs[2 * i]) for i in range(angles)] + obs[2 * angles :]


def error(ours: ArrayLike, theirs: ArrayLike) -> float:
    worst = float(np.max(np.abs(np.subtract(ours, theirs)) / (1 + np.abs(theirs))))
    return worst if math.isfinite(worst) else sys.float_info.max


def replay(env: gym.Env, step: Step) -> tuple[float, bool]:
    """Take a step from its recorded state. Return its error, and whether it ends alike."""
    task, worst = env.unwrapped, 0.0
    if step["t"] == 0:
        env.reset(seed=0)
    if "qpos" not in step:
        task.state = np.array(classic_state(env.spec.id, step["obs"]))
    elif step["t"] == 0:
        task.set_state(np.array(step["qpos"]), np.array(step["qvel"]))
        worst = error(step["obs"], task._get_obs())
    else:  # A forward pass here would refresh values that a step leaves stale.
        task.data.qpos[:], task.data.qvel[:] = step["qpos"], step["qvel"]

    action = np.array(step["action"], dtype=env.action_space.dtype)
    obs, reward, terminated, truncated, _ = env.step(action)
    worst = max(worst, error(step["next_obs"], obs), error(step["reward"], reward))
    return worst, (terminated, truncated) == (step["terminated"], step["truncated"])


def main() -> None:
    env_id, tolerance = sys.argv[1], float(sys.argv[2])
    arguments = json.loads(sys.stdin.readline())

    def count(into: Comparison, env: gym.Env, step: Step) -> None:
        worst, ends_alike = replay(env, step)
        into.steps += 1
        into.agreeing += worst <= tolerance and ends_alike
        into.endings += not ends_alike
        into.worst = max(into.worst, worst)

    env, pushes = make(env_id, arguments), env_id.startswith("Pusher")
    usual = Comparison("away from hand-object contact" if pushes else "all steps", judged=True)
    pushing = Comparison("in hand-object contact", judged=False)
    shipped_solver = use_newton(env)
    shipped, shipped_env = Comparison(f"with {shipped_solver}", judged=False), None
    if shipped_solver:
        usual.case, shipped_env = "with MuJoCo's Newton solver", make(env_id, arguments)
    for step in map(json.loads, sys.stdin):
        touching = pushes and touches_cylinder(env, step["qpos"], step["qvel"], step["action"])
        count(pushing if touching else usual, env, step)
        if shipped_env:
            count(shipped, shipped_env, step)

    report = {
        "gymnasium": gym.__version__,
        "mujoco": sys.modules["mujoco"].__version__ if hasattr(env.unwrapped, "model") else "",
        "comparisons": [asdict(c) for c in (usual, pushing, shipped) if c.judged or c.steps],
    }
    print("\n" + json.dumps(report))


if __name__ == "__main__":
    main()
