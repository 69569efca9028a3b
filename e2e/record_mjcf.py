"""Record what real MuJoCo makes of MJCF files, for the loader's tests to compare with.

Each file gets DIRECTORY/NAME.json, with its compiled constants and some control steps under
random controls. The solver is set to converge.
"""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

import mujoco
import numpy as np

# A control step is so many time steps, and an episode so many control steps.
TIME_STEPS, EPISODE = 5, 60
# Episodes take turns in how hard they drive the actuators, as a share of each range.
EFFORTS = (1.0, 0.1, 0.4)
ROUND = {int(mujoco.mjtGeom.mjGEOM_SPHERE), int(mujoco.mjtGeom.mjGEOM_CAPSULE)}


class Step(TypedDict):
    qpos: list[float]
    qvel: list[float]
    ctrl: list[float]
    next_qpos: list[float]
    next_qvel: list[float]


class Recording(TypedDict):
    # The path of the MJCF file leads from the recording's own directory.
    file: str
    simplified: bool
    time_steps: int
    constants: dict[str, list[float]]
    steps: list[Step]
    # So many more steps had a contact that a simplified model changes.
    left_out: int


def open_spec(xml_file: Path) -> mujoco.MjSpec:
    """Read a file, without the visual meshes and the textures that are absent."""
    spec = mujoco.MjSpec.from_file(str(xml_file.resolve()))
    meshes = xml_file.parent / spec.meshdir
    absent = [mesh for mesh in spec.meshes if mesh.file and not (meshes / mesh.file).exists()]
    names = {mesh.name or Path(mesh.file).stem for mesh in absent}
    for geom in [geom for geom in spec.geoms if geom.meshname in names]:
        if geom.contype or geom.conaffinity:
            raise SystemExit(f"{xml_file}: the mesh {geom.meshname} collides, and is absent")
        spec.delete(geom)
    for mesh in absent:
        spec.delete(mesh)
    for texture in spec.textures:
        if texture.file and not (xml_file.parent / spec.texturedir / texture.file).exists():
            texture.file = ""
            texture.builtin = mujoco.mjtBuiltin.mjBUILTIN_FLAT
            texture.width = texture.height = 1
    return spec


def converged_model(xml_file: Path, simplified: bool) -> mujoco.MjModel:
    spec = open_spec(xml_file)
    plane, everything = mujoco.mjtGeom.mjGEOM_PLANE, 2**31 - 1
    if simplified and not any(geom.type == plane for geom in spec.geoms):
        spec.worldbody.add_geom(type=plane, size=[0, 0, 1], conaffinity=everything)
    spec.option.solver = mujoco.mjtSolver.mjSOL_NEWTON
    spec.option.iterations = spec.option.ls_iterations = 200
    spec.option.tolerance = 1e-15
    return spec.compile()


def constants(model: mujoco.MjModel) -> dict[str, list[float]]:
    """Return the compiled constants, without the world's."""
    tensors = []
    for quat, moments in zip(model.body_iquat[1:], model.body_inertia[1:], strict=True):
        axes = np.zeros(9)
        mujoco.mju_quat2Mat(axes, quat)
        tensors.append(axes.reshape(3, 3) * moments @ axes.reshape(3, 3).T)
    arrays = {
        "mass": model.body_mass[1:],
        "first moment": model.body_mass[1:, None] * model.body_ipos[1:],
        "inertia": np.array(tensors),
        "position": model.body_pos[1:],
        "reference pose": model.qpos0,
        "keyframes": model.key_qpos[[bool(model.key(i).name) for i in range(model.nkey)]],
        "control ranges": model.actuator_ctrlrange,
        "sites": model.site_pos,
    }
    return {name: array.ravel().tolist() for name, array in arrays.items()}


def is_simplified(model: mujoco.MjModel, contact: mujoco.MjContact) -> bool:
    first, second = (int(model.geom_type[geom]) for geom in contact.geom)
    if first == mujoco.mjtGeom.mjGEOM_PLANE:
        return bool(second == mujoco.mjtGeom.mjGEOM_MESH)
    is_scenery = any(model.body_weldid[model.geom_bodyid[geom]] == 0 for geom in contact.geom)
    most_dimensions = 1 if model.opt.cone == mujoco.mjtCone.mjCONE_ELLIPTIC else 3
    return is_scenery or not {first, second} <= ROUND or contact.dim > most_dimensions


def play(model: mujoco.MjModel, efforts: tuple[float, ...]) -> Iterator[tuple[Step, bool]]:
    """Yield control steps for ever, and whether each has a contact that would be simplified."""
    rng, data = np.random.default_rng(0), mujoco.MjData(model)
    low, high = model.actuator_ctrlrange.T
    reach = np.where(high > low, (high - low) / 2, 1)
    while True:
        for effort in efforts:
            mujoco.mj_resetDataKeyframe(model, data, 0)  # Without one it is the reference pose.
            usual = data.ctrl.copy()
            mujoco.mj_integratePos(model, data.qpos, rng.uniform(-0.1, 0.1, model.nv), effort)
            data.qvel[:] = rng.normal(0, effort, model.nv)
            for _ in range(EPISODE):
                ctrl = usual + 1.2 * effort * reach * rng.uniform(-1, 1, model.nu)
                data.ctrl[:] = ctrl.astype(np.float32)
                qpos, qvel, simplified = data.qpos.tolist(), data.qvel.tolist(), False
                for _ in range(TIME_STEPS):
                    mujoco.mj_step(model, data)
                    simplified |= any(is_simplified(model, contact) for contact in data.contact)
                step = Step(
                    qpos=qpos,
                    qvel=qvel,
                    ctrl=data.ctrl.tolist(),
                    next_qpos=data.qpos.tolist(),
                    next_qvel=data.qvel.tolist(),
                )
                yield step, simplified


def record(
    xml_file: Path,
    path: Path,
    steps: int,
    *,
    simplified: bool = False,
    every: int = 1,
    efforts: tuple[float, ...] = EFFORTS,
) -> Recording:
    """Play some steps, and write one in every few of them to a path."""
    model = converged_model(xml_file, simplified)
    played = [step for step, _ in zip(play(model, efforts), range(steps), strict=False)]
    chosen = played[every - 1 :: every]
    kept = [step for step, differs in chosen if not (simplified and differs)]
    recording = Recording(
        file=os.path.relpath(xml_file, path.parent),
        simplified=simplified,
        time_steps=TIME_STEPS,
        constants=constants(model),
        steps=kept,
        left_out=len(chosen) - len(kept),
    )
    # Twelve digits are enough, and keep the stored recordings small.
    rounded = json.loads(json.dumps(recording), parse_float=lambda x: float(f"{float(x):.12g}"))
    text = json.dumps(rounded, separators=(",", ":"))
    path.write_text(text.replace('{"qpos"', '\n{"qpos"') + "\n")
    return recording


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("xml_files", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=360)
    parser.add_argument("--every", type=int, default=1, help="keep one step in so many")
    args = parser.parse_args()
    for xml_file in args.xml_files:
        path = args.directory / f"{xml_file.stem}.json"
        record(xml_file, path, args.steps, every=args.every)


if __name__ == "__main__":
    main()
