"""One Gymnasium environment, made and called as ppotui needs."""

from __future__ import annotations

import ast
import ctypes.util
import math
import os
import random
import re
import sys
from typing import TYPE_CHECKING

import gymnasium
import numpy as np
import ppotui_old_api as old_api
from gymnasium.wrappers import OrderEnforcing, TimeLimit
from ppotui_atari import Preprocessed, find_game, missing_rom, take_options
from ppotui_maker import find_maker
from ppotui_spaces import Refusal

if TYPE_CHECKING:
    from ppotui_spaces import Array

# What MuJoCo has said of a simulation that it found unstable, and then quietly restarted.
divergences: list[str] = []

# What Python says when a constructor, or one that it hands its keywords to, has no render_mode.
NO_RENDER_MODE = re.compile("keyword argument 'render_mode'|takes (no|exactly one) argument")


class Names(ast.NodeTransformer):
    """Turns the words that Python has no literal for into constants."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        words = {"true": True, "false": False, "inf": math.inf}
        return ast.Constant(words[node.id.lower()]) if node.id.lower() in words else node


def keyword(key: str, text: str) -> object:
    """Return the value that an env-arg's text spells."""
    if key == "xml_file" and os.path.isfile(text):
        return os.path.abspath(text)  # Gymnasium looks for a bare name among its own models.
    try:
        return ast.literal_eval(Names().visit(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, TypeError, ValueError):
        return text


def on_mujoco_warning(text: str) -> None:
    if "unstable" in text:
        divergences.append(text)
    else:
        print("MuJoCo warns:", text)


def only_checks(env: gymnasium.Env) -> bool:
    """Report whether an environment is a wrapper that checks how it is used, and no more."""
    # The checker's module differs between versions.
    return isinstance(env, OrderEnforcing) or type(env).__name__ == "PassiveEnvChecker"


def lift_time_limit(env: gymnasium.Env) -> int:
    """Return an environment's time limit, or 0, and leave it to the trainer to apply.

    A limit under a wrapper that might repeat actions counts other steps, so it stays.
    """
    stepwise = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper, gymnasium.RewardWrapper)
    limits = []
    while isinstance(env, (TimeLimit, *stepwise)) or only_checks(env):
        if isinstance(env, TimeLimit):
            limits.append(int(env._max_episode_steps))
            env._max_episode_steps = sys.maxsize
        env = env.env
    return limits[0] if limits else 0


def prepare_to_render() -> None:
    """Choose the libraries that need no display, where there is none."""
    if sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"):
        return
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    if "mujoco" in sys.modules and "MUJOCO_GL" not in os.environ:
        os.environ["MUJOCO_GL"] = "osmesa" if ctypes.util.find_library("OSMesa") else "egl"


def positive_number(value: object) -> float | None:
    if isinstance(value, (int, float, np.number)) and 0 < value < math.inf:
        return float(value)
    return None


class Hosted:
    """An environment, and what it takes to make it again for pictures."""

    def __init__(self, name: str, args: dict[str, str]) -> None:
        self.keywords = {key: keyword(key, text) for key, text in args.items()}
        self.game = find_game(name)
        self.preprocessing = take_options(self.game, self.keywords) if self.game else None
        self.maker = find_maker(name)
        self.env, self.time_limit = self.make()
        # The episode's seed, until its first step.
        self.seed: int | None = None

    def construct(self, keywords: dict[str, object]) -> gymnasium.Env:
        """Call the maker. One that takes no render_mode has it set afterwards."""
        try:
            return self.maker(**keywords)
        except TypeError as error:
            if "render_mode" not in keywords or not NO_RENDER_MODE.search(str(error)):
                raise
        render_mode = keywords.pop("render_mode")
        env = self.maker(**keywords)
        env.unwrapped.render_mode = render_mode
        return env

    def make(self, **more: str) -> tuple[gymnasium.Env, int]:
        try:
            env = self.construct({**self.keywords, **more})
        except FileNotFoundError as error:
            if self.game:
                raise missing_rom(error) from None
            raise
        mujoco = sys.modules.get("mujoco")
        if mujoco:
            mujoco.set_mju_user_warning(on_mujoco_warning)
            # Each new model starts MuJoCo's profiler, whose clock takes a tenth of Hopper's step.
            mujoco.set_mjcb_time(None)
        time_limit = lift_time_limit(env)
        wants_checker = self.keywords.get("disable_env_checker") is False
        # These wrappers have nothing left to do.
        while isinstance(env, TimeLimit) or (only_checks(env) and not wants_checker):
            env = env.env
        old_api.adapt_under_wrappers(env)
        if self.preprocessing:
            env = Preprocessed(env, self.preprocessing)
        return env, time_limit

    def step_seconds(self) -> float:
        """Return the simulated time of a step, or 0 if the environment does not say."""
        dt = positive_number(getattr(self.env.unwrapped, "dt", None))
        if dt:
            return dt
        fps = positive_number(self.env.metadata.get("render_fps"))
        return fps**-1 if fps else 0

    def reset(self, seed: int) -> object:
        self.seed = seed
        # Many environments draw their starts from these, and not from self.np_random.
        random.seed(seed)
        np.random.seed(seed)
        divergences.clear()
        observation, _ = old_api.reset(self.env, seed)
        return observation

    def step(self, action: object) -> tuple[object, tuple[float, bool, bool]]:
        self.seed = None
        result = self.env.step(action)
        if divergences:
            raise Refusal(f"the simulation diverged; MuJoCo says: {divergences.pop()}")
        try:
            observation, reward, terminated, truncated, _ = result
        except (TypeError, ValueError):
            observation, reward, terminated, truncated, _ = old_api.five_values(result)
        try:
            number = reward.item() if isinstance(reward, np.ndarray) else reward
            return observation, (float(number), bool(terminated), bool(truncated))
        except (TypeError, ValueError):
            got = f"{reward!r:.40}, {terminated!r:.40} and {truncated!r:.40}"
            raise Refusal(f"step must give one reward and two flags, but gave {got}") from None

    def render(self) -> Array:
        """Return a frame as rows of RGB. Until the first, nothing is spent on pictures."""
        if "rgb_array" not in old_api.render_modes(self.env):
            raise Refusal("its metadata lists no rgb_array render mode")
        prepare_to_render()
        if self.env.render_mode != "rgb_array":
            self.start_rendering()
        frame = np.asarray(old_api.render(self.env))
        if frame.ndim != 3 or frame.shape[2] not in (3, 4) or frame.dtype.kind not in "iu":
            raise Refusal(f"render gave {frame.dtype} of the shape {frame.shape}, not RGB bytes")
        return frame[:, :, :3].astype(np.uint8)

    def start_rendering(self) -> None:
        """Make the environment again with a render mode, if its episode has not begun."""
        if self.seed is None:  # A new one could not be brought to this state.
            self.env.unwrapped.render_mode = "rgb_array"
            return
        previous = self.env
        self.env, _ = self.make(render_mode="rgb_array")
        if self.env.render_mode is None:  # Its constructor took the keyword, and dropped it.
            self.env.unwrapped.render_mode = "rgb_array"
        previous.close()
        self.reset(self.seed)
