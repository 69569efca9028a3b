"""Atari games: which environments are games, and what their env-args ask for."""

from __future__ import annotations

import functools
import importlib
import math
import os
import re
from typing import Any

import gymnasium
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec, registry
from ppotui_atari_frames import Options
from ppotui_observations import LEAST_IMAGE_SIDE, WHOLE, leaves, read_axes
from ppotui_spaces import Refusal

RANGES = {
    "noop_max": range(1001),
    "frame_skip": range(1, 61),
    "screen_size": range(1, 211),
    "frame_stack": range(1, 17),
}
SWITCHES = ("auto_fire", "episodic_life")
# The env-args that need preprocessing. game.go lists them too.
OPTIONS = (*RANGES, *SWITCHES)
OBS_TYPES = ("grayscale", "rgb", "ram")
RAM_BYTES = 128


@functools.lru_cache  # A module may register more later, and instances must not differ.
def find_game(name: str) -> dict[str, object] | None:
    """Return the registered keywords of an id, if it is a game's. It imports ale_py as needed."""

    def matches() -> list[EnvSpec]:
        """Return the entries that have the name, with or without their version."""
        return [s for key, s in registry.items() if name in (key, key.rpartition("-")[0])]

    module, _, name = name.rpartition(":")
    is_game_id = re.search(r"^ALE/|(NoFrameskip|Deterministic)-v[04]$", name)
    is_unknown = not module and not matches()
    if is_game_id or module == "ale_py" or is_unknown:
        try:
            ale = importlib.import_module("ale_py")
            ale.ALEInterface.setLoggerMode(ale.LoggerMode.Error)  # Or each instance has a banner.
        except ModuleNotFoundError as error:
            if error.name != "ale_py":
                raise
            if is_game_id and not module:
                raise Refusal("Atari games need ale-py; `pip install ale-py`") from None
    games = [s.kwargs for s in matches() if str(s.entry_point).endswith(":AtariEnv")]
    return games[-1] if games else None


def is_game(env: gymnasium.Env) -> bool:
    """Report whether an environment is a game, whatever made it."""
    return any(base.__name__ == "AtariEnv" for base in type(env.unwrapped).__mro__)


def check(key: str, value: object) -> None:
    if key in SWITCHES and (not isinstance(value, int) or value not in (0, 1)):
        raise Refusal(f"{key} is {value!r:.40}; give true or false")
    if key in RANGES and (type(value) is not int or value not in RANGES[key]):
        low, high = RANGES[key][0], RANGES[key][-1]
        raise Refusal(f"{key} is {value!r:.40}; give a whole number from {low} to {high}")


def obs_type_of(game: dict[str, object], keywords: dict[str, object]) -> object:
    """Return what a game is to show once it is preprocessed."""
    return keywords.get("obs_type", "ram" if game.get("obs_type") == "ram" else "grayscale")


def can_preprocess(keywords: dict[str, object]) -> bool:
    """Report whether some env-args leave it to the preprocessing to repeat discrete actions."""
    is_wanted = bool(keywords.get("preprocess", True))
    has_fixed_skip = type(keywords.get("frameskip", 1)) is int
    return is_wanted and has_fixed_skip and not keywords.get("continuous")


def take_options(game: dict[str, object], keywords: dict[str, object]) -> Options | None:
    """Return how to preprocess a game, if at all, and leave in keywords what ALE then needs."""
    style = keywords.pop("preprocess", True)
    if style not in (True, False, "cleanrl"):
        raise Refusal(f"preprocess is {style!r:.40}; give true, false or cleanrl")
    given: dict[str, Any] = {key: keywords.pop(key) for key in OPTIONS if key in keywords}
    if not style:
        if given:
            names = ", ".join(given)
            raise Refusal(f"preprocess=false means no preprocessing, so leave out {names}")
        return None

    obs_type = obs_type_of(game, keywords)
    if obs_type not in OBS_TYPES:
        raise Refusal(f"obs_type is {obs_type!r:.40}; give grayscale, rgb or ram")
    if obs_type == "ram" and not given:  # A new run always has frame_stack.
        return None
    if obs_type == "ram" and "screen_size" in given:
        raise Refusal("RAM observations have no screen, so leave out screen_size")
    if not can_preprocess(keywords):
        raise Refusal(
            "preprocessing repeats discrete actions, each for the same number of frames; "
            "add preprocess=false"
        )
    # ALE's own frameskip is taken over, so that no frames are skipped twice.
    if "frameskip" in keywords:
        own_skip = keywords["frameskip"]
        skip = given.setdefault("frame_skip", own_skip)
        if own_skip not in (1, skip):
            raise Refusal("frameskip and frame_skip would both repeat each action; give only one")
    for key, value in given.items():
        check(key, value)
    # The preprocessing reads the screens that it needs. RAM costs the least to be given meanwhile.
    keywords.update(frameskip=1, obs_type="ram")
    return Options(obs_type=str(obs_type), as_cleanrl=style == "cleanrl", **given)


def missing_rom(error: FileNotFoundError) -> Refusal:
    return Refusal(
        f"this ale-py lacks the game's ROM, {os.path.basename(error.filename or '')}; "
        "`pip install ale-py` comes with the games, or name a directory of them in ALE_ROMS_DIR"
    )


def is_stacked(space: spaces.Space, options: Options | None) -> bool:
    """Report whether a game's observation, as its wrappers leave it, holds several frames."""
    shapes = [leaf.shape for _, leaf in leaves(space, WHOLE) if isinstance(leaf, spaces.Box)]
    shape = max(shapes, key=math.prod, default=())
    picture = read_axes(shape)
    if picture is None or (RAM_BYTES in shape and picture.side < LEAST_IMAGE_SIDE):
        return math.prod(shape) > RAM_BYTES
    if options and options.obs_type == "grayscale":
        return picture.channels > 1
    return picture.channels not in (1, 3)
