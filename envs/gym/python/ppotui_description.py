"""The make request, and what ppotui is told of an environment in reply."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, TypedDict

import numpy as np
from ppotui_old_api import render_modes
from ppotui_spaces import Refusal

if TYPE_CHECKING:
    import gymnasium
    from ppotui_masks import Masks
    from ppotui_observations import Observations
    from ppotui_spaces import Actions, Array

# The seed of a reset that only looks for a mask.
PROBE_SEED = 0


class Request(TypedDict):
    """env.go says what each of these means."""

    index: int
    seed: int
    args: dict[str, str]
    wrappers: list[str] | None
    fit_obs: bool
    masks: bool
    reset_has_mask: bool | None


def describe(
    observations: Observations, actions: Actions, masks: Masks | None
) -> dict[str, object]:
    """Return the spaces' part of a description."""
    return {
        **observations.describe(),
        "low": np.array(actions.low, np.float32).view(np.uint32).tolist(),
        "high": np.array(actions.high, np.float32).view(np.uint32).tolist(),
        "integer": actions.integer if any(actions.integer) else None,
        "choices": actions.counts,
        "starts": actions.starts,
        "masked": bool(masks and masks.read),
        "action_notes": masks.notes if masks else [],
    }


def positive_number(value: object) -> float | None:
    if isinstance(value, (int, float, np.number)) and 0 < value < math.inf:
        return float(value)
    return None


def step_seconds(env: gymnasium.Env) -> float:
    """Return the simulated time of a step, or 0 if the environment does not say."""
    dt = positive_number(getattr(env.unwrapped, "dt", None))
    if dt:
        return dt
    fps = positive_number(env.metadata.get("render_fps"))
    return fps**-1 if fps else 0


def check_renders(env: gymnasium.Env) -> None:
    if "rgb_array" not in render_modes(env):
        raise Refusal("its metadata lists no rgb_array render mode")


def as_frame(picture: object) -> Array:
    """Return what render gave as rows of RGB."""
    frame = np.asarray(picture)
    if frame.ndim != 3 or frame.shape[2] not in (3, 4) or frame.dtype.kind not in "iu":
        raise Refusal(f"render gave {frame.dtype} of the shape {frame.shape}, not RGB bytes")
    return frame[:, :, :3].astype(np.uint8)
