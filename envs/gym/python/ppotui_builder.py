"""Makes an environment from a make request: its id, its arguments and its wrappers."""

from __future__ import annotations

import abc
import contextlib
import ctypes.util
import gc
import os
import re
import sys
from typing import TYPE_CHECKING, TypedDict

import gymnasium
import ppotui_old_api as old_api
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import TimeLimit
from ppotui_arguments import keyword
from ppotui_atari import can_preprocess, find_game, is_game, missing_rom, take_options
from ppotui_atari_frames import Preprocessed
from ppotui_atari_seeding import load_rom_once
from ppotui_maker import Factory, find_maker
from ppotui_random import GlobalRandom
from ppotui_spaces import Refusal
from ppotui_time_limit import lift_own_limit, lift_wrapped_limit, only_checks
from ppotui_wrappers import NamedWrapper

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ppotui_maker import Maker

# What MuJoCo has said of a simulation that it found unstable, and then quietly restarted.
divergences: list[str] = []

# What Python says when a constructor, or one that it hands its keywords to, has no render_mode.
NO_RENDER_MODE = re.compile("keyword argument 'render_mode'|takes (no|exactly one) argument")

# What a module draws as it is imported must be the same in every process.
IMPORT_SEED = 2**32 - 1


class Request(TypedDict):
    """The body of a make. env.go says what each of these means."""

    index: int
    seed: int
    args: dict[str, str]
    wrappers: list[str] | None
    fit_obs: bool
    critic_obs: str
    masks: bool
    fit_game: bool
    multi_agent: bool
    state: bool
    reset_has_mask: bool | None
    lanes: int
    time_limit: int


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


class BaseBuilder(abc.ABC):
    """Imports all that an environment needs, and then makes it as often as asked."""

    maker: Maker

    def __init__(self, request: Request) -> None:
        self.request = request
        self.random = GlobalRandom()
        self.random.seed(IMPORT_SEED)
        self.keywords = {key: keyword(key, text) for key, text in request["args"].items()}

    def construct_again(self, **more: object) -> gymnasium.Env:
        gc.collect()  # The last one may let go of its simulator only in __del__.
        return self.construct(**more)

    def construct(self, **more: object) -> gymnasium.Env:
        """Return what the maker makes, with more keywords than the user's."""
        self.random.seed(self.request["seed"])
        keywords = {**self.keywords, **more}
        if keywords.get("render_mode") == "rgb_array":
            prepare_to_render()
        env = self.call_maker(keywords)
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
        getattr(env, "unwrapped", env).render_mode = render_mode
        return env

    @abc.abstractmethod
    def finish(self, env: gymnasium.Env) -> tuple[gymnasium.Env, int]:
        """Return a new environment in its wrappers, and the time limit for the trainer, or 0."""


class Builder(BaseBuilder):
    """Makes a Gymnasium environment."""

    def __init__(self, name: str, request: Request) -> None:
        super().__init__(request)
        self.game = find_game(name)
        self.takes_game_options = bool(self.game) and can_preprocess(self.keywords)
        self.preprocessing = take_options(self.game, self.keywords) if self.game else None
        # The preprocessing of the last environment that was finished, under any wrappers.
        self.preprocessed: Preprocessed | None = None
        self.maker = find_maker(name)
        self.wrappers = [NamedWrapper(text) for text in request["wrappers"] or ()]
        # Gymnasium's own environments step with their np_random alone.
        entry_point = str(getattr(gymnasium.envs.registry.get(name), "entry_point", ""))
        self.may_draw = bool(self.wrappers) or not entry_point.startswith("gymnasium.envs.")
        # The user's num_envs, and the one that is passed in its place.
        self.given_lanes = self.keywords.get("num_envs")
        self.passed_lanes: int | None = None

    def construct_first(self) -> gymnasium.Env:
        """Make the environment. A VectorEnv gets the lanes that are asked for, if it can."""
        maker, lanes = self.maker, self.request["lanes"] or 1
        if not isinstance(maker, Factory):
            return self.construct()
        parameter = maker.signature.parameters.get("num_envs")
        if not parameter and self.given_lanes is None:
            return self.construct()
        can_go_without = self.given_lanes is not None or bool(
            parameter and parameter.default is not parameter.empty
        )
        if can_go_without and not maker.makes_batches and not self.request["lanes"]:
            env = self.construct()
            if not isinstance(env, VectorEnv):  # Its num_envs means something else.
                return env
            env.close()
            del env
        self.passed_lanes = lanes
        try:
            env = self.construct_again()
        except Exception:
            if self.request["lanes"] or not can_go_without:
                raise
        else:
            if isinstance(env, VectorEnv):
                return env
            env.close()
            del env
        self.passed_lanes = None  # One lane is too few for it to be a VectorEnv.
        return self.construct_again()

    def insisted_size(self, lanes: int) -> int:
        """Return the size that a VectorEnv with some lanes has in training, or 0 for any."""
        if lanes != self.passed_lanes:
            return lanes
        if self.given_lanes is None:
            return 0
        if type(self.given_lanes) is not int or self.given_lanes < 1:
            raise Refusal(f"num_envs is {self.given_lanes!r:.40}; give a whole number of 1 or more")
        return self.given_lanes

    def construct(self, **more: object) -> gymnasium.Env:
        if self.passed_lanes:
            more["num_envs"] = self.passed_lanes
        try:
            return super().construct(**more)
        except FileNotFoundError as error:
            if self.game:
                raise missing_rom(error) from None
            raise

    def finish(self, env: gymnasium.Env) -> tuple[gymnasium.Env, int]:
        if isinstance(env, VectorEnv):
            return self.wrap(env), 0
        with closed_on_failure(env):
            time_limit = lift_own_limit(env)
            wants_checker = self.keywords.get("disable_env_checker") is False
            # These wrappers have nothing left to do.
            while isinstance(env, TimeLimit) or (only_checks(env) and not wants_checker):
                env = env.env
            old_api.adapt_under_wrappers(env)
            if is_game(env):
                load_rom_once(env)
            if self.preprocessing:
                self.preprocessed = Preprocessed(env, self.preprocessing)
                env = self.preprocessed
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
