"""What all kinds of environment have in common, as ppotui's instances."""

from __future__ import annotations

import abc
import math
import traceback
from typing import TYPE_CHECKING, Any

import numpy as np
import ppotui_old_api as old_api
from ppotui_builder import closed_on_failure, prepare_to_render
from ppotui_masks import has_mask
from ppotui_observations import Observations
from ppotui_spaces import Actions, Refusal
from ppotui_trees import trees

if TYPE_CHECKING:
    import gymnasium
    from ppotui_builder import BaseBuilder, Builder
    from ppotui_spaces import Array

# The seed of a reset that only looks for a mask.
PROBE_SEED = 0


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


class BaseInstance(abc.ABC):
    """An environment, and what it takes to make it again for pictures."""

    def __init__(self, env: gymnasium.Env, builder: BaseBuilder) -> None:
        self.builder, self.request, self.random = builder, builder.request, builder.random
        # The episode's seed, until its first step.
        self.seed: int | None = None
        self.adopt(env)

    def adopt(self, made: gymnasium.Env) -> None:
        """Wrap a new environment, and prepare to call it."""
        self.env, self.time_limit = self.builder.finish(made)
        with closed_on_failure(self.env):
            self.prepare()

    @abc.abstractmethod
    def prepare(self) -> None:
        """Read the spaces, and find the masks."""

    @abc.abstractmethod
    def reset(self, seed: int, data: bytearray) -> None:
        """Start afresh, and append the outcome to a reply's data."""

    @abc.abstractmethod
    def picture(self) -> object:
        """Return what the environment renders."""

    def render(self) -> Array:
        """Return a frame as rows of RGB. Until the first, nothing is spent on pictures."""
        if "rgb_array" not in old_api.render_modes(self.env):
            raise Refusal("its metadata lists no rgb_array render mode")
        prepare_to_render()
        self.random.activate()
        if self.env.render_mode != "rgb_array":
            self.start_rendering()
        frame = np.asarray(self.picture())
        if frame.ndim != 3 or frame.shape[2] not in (3, 4) or frame.dtype.kind not in "iu":
            raise Refusal(f"render gave {frame.dtype} of the shape {frame.shape}, not RGB bytes")
        return frame[:, :, :3].astype(np.uint8)

    def start_rendering(self) -> None:
        """Make the environment again with a render mode, if its episode has not begun."""
        if self.seed is None:  # A new one could not be brought to this state.
            self.env.unwrapped.render_mode = "rgb_array"
            return
        try:
            self.remake(self.seed, render_mode="rgb_array")
        except Exception as error:
            traceback.clear_frames(error.__traceback__)  # They hold what was half made.
            self.remake(self.seed)  # It goes on without pictures.
            raise
        if self.env.render_mode is None:  # Its constructor took the keyword, and dropped it.
            self.env.unwrapped.render_mode = "rgb_array"

    def remake(self, seed: int, **keywords: object) -> None:
        self.close()  # There may be room for only one at a time.
        self.adopt(self.builder.construct_again(**keywords))
        self.reset(seed, bytearray())

    def close(self) -> None:
        """Close the environment, and drop all that refers to it."""
        env, self.env = self.env, None
        self.random.activate()
        if env is not None:
            env.close()


class Instance(BaseInstance):
    """An environment with one pair of spaces: a single one, or a VectorEnv."""

    builder: Builder

    def __init__(self, env: gymnasium.Env, builder: Builder) -> None:
        self.reset_has_mask = builder.request["reset_has_mask"]
        self.masks: Any = None
        super().__init__(env, builder)

    @abc.abstractmethod
    def probing_reset(self, seed: int) -> tuple[object, Any]:
        """Reset the environment, and return the observation and the info that may hold a mask."""

    def space(self, name: str) -> gymnasium.Space:
        space = getattr(self.env, name, None)
        if space is None:
            raise Refusal(f"it has no {name}")
        if callable(space):
            raise Refusal(
                f"its {name} is a method, as in PettingZoo; write pettingzoo: in place of gym:"
            )
        old_api.check_package(space)
        return space

    def read_spaces(self, observations: gymnasium.Space, actions: gymnasium.Space) -> None:
        self.observations = Observations(
            observations, self.request["fit_obs"], self.request["critic_obs"]
        )
        self.actions = Actions(actions)

    def wants_masks(self) -> bool:
        return self.request["masks"] and bool(self.actions.counts)

    def mask_size(self) -> int:
        return sum(self.actions.counts) if self.masks and self.masks.read else 0

    def probe(self) -> bool:
        """Report whether reset gives a mask. Only the first instance is reset to find out."""
        if self.reset_has_mask is None:
            self.random.seed(PROBE_SEED)
            try:
                self.reset_has_mask = any(map(has_mask, self.probing_reset(PROBE_SEED)))
            except Exception:  # The first real reset will report it.
                self.reset_has_mask = False
        return self.reset_has_mask

    def describe(self) -> dict[str, object]:
        """Return the description that wire.go reads."""
        return {
            **self.observations.describe(),
            **self.actions.describe(),
            **trees(self.observations, self.actions),
            "masked": self.mask_size() > 0,
            "reset_has_mask": self.reset_has_mask,
            "action_notes": self.masks.notes if self.masks else [],
            "time_limit": self.time_limit,
            "step_seconds": step_seconds(self.env),
        }

    def close(self) -> None:
        self.masks = None
        super().close()
