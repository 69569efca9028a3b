"""Play an exported Locomotion-v0 policy in real MuJoCo, from the model's metadata alone.

    ppotui export runs/go1 --onnx go1.onnx
    python play_locomotion.py go1.onnx unitree_go1/scene.xml --command 0.8 0 0

It needs numpy, mujoco and onnxruntime. On a real robot, Player.observe and Player.step
are the parts to copy. It takes a policy with no LSTM.
"""

from __future__ import annotations

import argparse
import json
import math

import mujoco
import numpy as np
import onnxruntime  # type: ignore[import-untyped]

PLANE = mujoco.mjtGeom.mjGEOM_PLANE
EVERYTHING = 2**31 - 1


def with_floor(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """Compile a robot's file, and add a floor if it has none."""
    if not any(geom.type == PLANE for geom in spec.geoms):
        spec.worldbody.add_geom(
            type=PLANE, size=[0, 0, 1], contype=EVERYTHING, conaffinity=EVERYTHING
        )
    return spec.compile()


def driver_of(model: mujoco.MjModel, joint: int) -> int:
    """Return a joint's position servo, or else its torque motor."""
    own = np.flatnonzero(model.actuator_trnid[:, 0] == joint)
    servos = [a for a in own if model.actuator_biasprm[a, 1] < 0]
    motors = [a for a in own if not model.actuator_biasprm[a, 1:3].any()]
    return int((servos + motors)[0])


class Player:
    """A policy in control of a simulated robot."""

    def __init__(self, onnx_file: str, model: mujoco.MjModel) -> None:
        self.policy = onnxruntime.InferenceSession(onnx_file)
        self.contract = json.loads(self.policy.get_modelmeta().custom_metadata_map["locomotion"])
        self.home, self.kp, self.kd = (np.array(self.contract[k]) for k in ("home", "kp", "kd"))
        self.model = model
        self.data = mujoco.MjData(model)

        period = self.contract["control_period"]
        self.substeps = math.ceil(period / model.opt.timestep - 1e-6)
        model.opt.timestep = period / self.substeps

        joints = [model.joint(name).id for name in self.contract["joints"]]
        self.positions = model.jnt_qposadr[joints]
        self.velocities = model.jnt_dofadr[joints]
        self.actuators = [driver_of(model, joint) for joint in joints]
        self.gear = model.actuator_gear[self.actuators, 0]
        # An actuator's force is gain * control + bias + spring * gear * position.
        self.gain = model.actuator_gainprm[self.actuators, 0]
        self.bias, self.spring = model.actuator_biasprm[self.actuators, :2].T
        trunk_body = model.body_rootid[model.jnt_bodyid[joints[0]]]
        self.trunk = self.data.joint(model.body_jntadr[trunk_body])
        self.reset()

    def reset(self) -> None:
        """Stand the robot on the floor, in its home pose."""
        model, data = self.model, self.data
        mujoco.mj_resetData(model, data)
        if model.nkey:
            home = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_KEY, "home")
            data.qpos = model.key_qpos[max(home, 0)]
        data.qpos[self.positions] = self.home
        # Sunk into the floor, the robot's deepest contact is its lowest point.
        self.trunk.qpos[2] -= 10
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        self.trunk.qpos[2] -= min(c.dist for c in data.contact if model.geom_type[c.geom1] == PLANE)
        mujoco.mj_forward(model, data)
        self.action = np.zeros(len(self.home), np.float32)

    def observe(self, command: np.ndarray) -> dict[str, np.ndarray]:
        """Return each part of the observation, in the trunk's frame."""
        rotation = np.empty(9)
        mujoco.mju_quat2Mat(rotation, self.trunk.qpos[3:])
        to_trunk = rotation.reshape(3, 3).T
        return {
            "linear_velocity": to_trunk @ self.trunk.qvel[:3],
            "angular_velocity": self.trunk.qvel[3:].copy(),  # MuJoCo has it in that frame.
            "gravity": to_trunk @ [0, 0, -1],
            "command": command,
            "joint_positions": self.data.qpos[self.positions] - self.home,
            "joint_velocities": self.data.qvel[self.velocities],
            "last_action": self.action,
        }

    def step(self, command: np.ndarray) -> None:
        """Follow a forward speed, a sideways speed and a rate of turn for one control period."""
        parts = self.observe(command)
        obs = np.concatenate([parts[part["name"]] for part in self.contract["observation"]])
        self.action = self.policy.run(["action"], {"obs": obs[None].astype(np.float32)})[0][0]
        target = self.home + self.contract["action_scale"] * self.action
        data = self.data
        for _ in range(self.substeps):
            error = target - data.qpos[self.positions]
            torque = self.kp * error - self.kd * data.qvel[self.velocities]
            force = np.where(self.spring < 0, -self.spring * self.gear * target, torque / self.gear)
            data.ctrl[self.actuators] = (
                force - self.bias
            ) / self.gain  # MuJoCo applies the limits.
            mujoco.mj_step(self.model, data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("onnx_file")
    parser.add_argument("xml_file")
    parser.add_argument("--command", type=float, nargs=3, default=[0.8, 0, 0], help="m/s m/s rad/s")
    parser.add_argument("--seconds", type=int, default=10)
    args = parser.parse_args()

    player = Player(args.onnx_file, with_floor(mujoco.MjSpec.from_file(args.xml_file)))
    command = np.array(args.command)
    for second in range(1, args.seconds + 1):
        for _ in range(round(1 / player.contract["control_period"])):
            player.step(command)
        parts = player.observe(command)
        forward, sideways, _ = parts["linear_velocity"]
        turn = parts["angular_velocity"][2]
        print(f"{second:3} s: {forward:5.2f} m/s forward, {sideways:5.2f} left, {turn:5.2f} rad/s")


if __name__ == "__main__":
    main()
