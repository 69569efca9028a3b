"""Makes an environment from a make request: its id, its arguments and its wrappers."""

from __future__ import annotations

import contextlib
import ctypes.util
import os
import re
import sys
from typing import TYPE_CHECKING

import gymnasium
import ppotui_old_api as old_api
from gymnasium.wrappers import TimeLimit
from ppotui_arguments import keyword
from ppotui_atari import Preprocessed, find_game, missing_rom, take_options
from ppotui_maker import find_maker
from ppotui_spaces import Refusal
from ppotui_time_limit import lift_own_limit, lift_wrapped_limit, only_checks
from ppotui_wrappers import NamedWrapper

if TYPE_CHECKING:
    from collections.abc import Iterator

# What MuJoCo has said of a simulation that it found unstable, and then quietly restarted.
divergences: list[str] = []

# What Python says when a constructor, or one that it hands its keywords to, has no render_mode.
NO_RENDER_MODE = re.compile("keyword argument 'render_mode'|takes (no|exactly one) argument")


def on_mujoco_warning(text: str) -> None:
    if "unstable" in text:
        divergences.append(text)
    else:
        print("MuJoCo warns:", text)


def watch_mujoco() -> None:
    mujoco = sys.modules.get("mujoco")
    if mujoco:
        mujoco.set_mju_user_warning(on_mujoco_warning)
        # Each new model starts MuJoCo's profiler, whose clock takes a tenth of Hopper's step.
        mujoco.set_mjcb_time(None)


def diverged() -> Refusal:
    return Refusal(f"the simulation diverged; MuJoCo says: {divergences.pop()}")


def prepare_to_render() -> None:
    """Choose the libraries that need no display, where there is none."""
    if sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"):
        return
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    if "mujoco" in sys.modules and "MUJOCO_GL" not in os.environ:
        os.environ["MUJOCO_GL"] = "osmesa" if ctypes.util.find_library("OSMesa") else "egl"


@contextlib.contextmanager
def closed_on_failure(env: gymnasium.Env) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with contextlib.suppress(Exception):  # The first failure is the one that matters.
            env.close()
        raise


class Builder:
    """Imports all that an environment needs, and then makes it as often as asked."""

    def __init__(self, name: str, args: dict[str, str], wrappers: list[str]) -> None:
        self.keywords = {key: keyword(key, text) for key, text in args.items()}
        self.game = find_game(name)
        self.preprocessing = take_options(self.game, self.keywords) if self.game else None
        self.maker = find_maker(name)
        self.wrappers = [NamedWrapper(text) for text in wrappers]

    def construct(self, **more: object) -> gymnasium.Env:
        """Return what the maker makes, with more keywords than the user's."""
        keywords = {**self.keywords, **more}
        if keywords.get("render_mode") == "rgb_array":
            prepare_to_render()
        try:
            env = self.call_maker(keywords)
        except FileNotFoundError as error:
            if self.game:
                raise missing_rom(error) from None
            raise
        watch_mujoco()
        return env

    def call_maker(self, keywords: dict[str, object]) -> gymnasium.Env:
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

    def finish(self, env: gymnasium.Env) -> tuple[gymnasium.Env, int]:
        """Return a new environment in its wrappers, and the time limit for the trainer, or 0."""
        with closed_on_failure(env):
            time_limit = lift_own_limit(env)
            wants_checker = self.keywords.get("disable_env_checker") is False
            # These wrappers have nothing left to do.
            while isinstance(env, TimeLimit) or (only_checks(env) and not wants_checker):
                env = env.env
            old_api.adapt_under_wrappers(env)
            if self.preprocessing:
                env = Preprocessed(env, self.preprocessing)
        if not self.wrappers:
            return env, time_limit

        # The limit counts the steps under the wrappers, which may be more than those above.
        limited = TimeLimit(old_api.adapted(env), time_limit) if time_limit else env
        wrapped = self.wrap(limited)
        return wrapped, lift_wrapped_limit(wrapped, env)

    def wrap(self, env: gymnasium.Env) -> gymnasium.Env:
        for wrapper in self.wrappers:
            with closed_on_failure(env):
                env = wrapper.wrap(env)
        return env
