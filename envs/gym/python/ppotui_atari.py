"""Atari games, with the usual preprocessing (Mnih et al., 2015), and only NumPy to do it."""

from __future__ import annotations

import functools
import importlib
import os
import re
from typing import TYPE_CHECKING, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec, registry
from ppotui_spaces import Refusal

if TYPE_CHECKING:
    from ppotui_spaces import Array

FRAMES_A_SECOND = 60
NOOP = 0


class Options(NamedTuple):
    """The env-args that say how to preprocess, with their defaults."""

    noop_max: int = 30
    auto_fire: bool = True
    frame_skip: int = 4
    screen_size: int = 84
    frame_stack: int = 1


RANGES = {
    "noop_max": range(1001),
    "frame_skip": range(1, 61),
    "screen_size": range(1, 211),
    "frame_stack": range(1, 17),
}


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


def checked(key: str, value: object) -> int:
    if key in RANGES and (type(value) is not int or value not in RANGES[key]):
        low, high = RANGES[key][0], RANGES[key][-1]
        raise Refusal(f"{key} is {value!r:.40}; give a whole number from {low} to {high}")
    if not isinstance(value, int) or (key not in RANGES and value not in (0, 1)):
        raise Refusal(f"{key} is {value!r:.40}; give true or false")
    return value


def take_options(game: dict[str, object], keywords: dict[str, object]) -> Options | None:
    """Return how to preprocess a game, if at all, and leave in keywords what ALE then needs."""
    wanted = checked("preprocess", keywords.pop("preprocess", True))
    given = {key: checked(key, keywords.pop(key)) for key in Options._fields if key in keywords}
    if not wanted or {**game, **keywords}.get("obs_type") == "ram":
        if given:
            cause = "RAM observations have" if wanted else "preprocess=false means"
            raise Refusal(f"{cause} no preprocessing, so leave out {', '.join(given)}")
        return None
    if "frameskip" in keywords or keywords.get("continuous"):
        advice = "write frame_skip, or add" if "frameskip" in keywords else "add"
        raise Refusal(f"preprocessing repeats discrete actions itself; {advice} preprocess=false")
    keywords["frameskip"] = 1
    keywords.setdefault("obs_type", "grayscale")
    return Options(auto_fire=bool(given.pop("auto_fire", True)), **given)


def missing_rom(error: FileNotFoundError) -> Refusal:
    return Refusal(
        f"this ale-py lacks the game's ROM, {os.path.basename(error.filename or '')}; "
        "`pip install ale-py` comes with the games, or name a directory of them in ALE_ROMS_DIR"
    )


def area_weights(old: int, new: int) -> Array:
    """Return the matrix that gives each new pixel the mean of what it covers of the old ones."""
    edges = np.linspace(0, old, new + 1)[:, None]
    starts = np.arange(old)
    overlaps = np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts)
    return np.asarray(overlaps.clip(0) * new / old, np.float32)


class Preprocessed(gymnasium.Wrapper):  # type: ignore[misc]
    """A game that steps one frame at a time, as a policy should see it.

    An episode is a whole game, and its rewards add up to the score.
    """

    screens: tuple[Array, Array]  # the last two
    pending_reward: float  # the rewards since the last step was reported
    terminated: bool
    truncated: bool

    def __init__(self, env: gymnasium.Env, options: Options) -> None:
        super().__init__(env)
        self.options = options
        side = options.screen_size
        height, width, *colours = env.observation_space.shape
        self.colours = colours[0] if colours else 1
        self.down = area_weights(height, side)
        self.across = area_weights(width, side).T
        self.stack = np.zeros((side, side, self.colours * options.frame_stack), np.uint8)
        self.observation_space = spaces.Box(0, 255, self.stack.shape, np.uint8)
        self.metadata = {**env.metadata, "render_fps": FRAMES_A_SECOND / options.frame_skip}
        meanings = env.unwrapped.get_action_meanings()
        self.fire = meanings.index("FIRE") if options.auto_fire and "FIRE" in meanings else None

    def hold(self, action: int, frames: int) -> None:
        """Repeat an action, for as long as the game goes on."""
        for _ in range(frames):
            if self.terminated or self.truncated:
                return
            screen, reward, self.terminated, self.truncated, info = self.env.step(action)
            self.screens = self.screens[1], screen
            self.pending_reward += float(reward)
            self.lives = info["lives"]

    def press_fire(self) -> None:
        """Press fire, which some games wait for at the start of each life."""
        if self.fire is not None:
            self.hold(self.fire, self.options.frame_skip)

    def frame(self) -> Array:
        """Return the brighter of the last two screens, since sprites flicker, shrunk."""
        screen = np.maximum(*self.screens) if self.options.frame_skip > 1 else self.screens[1]
        planes = np.atleast_3d(screen).transpose(2, 0, 1).astype(np.float32, order="C")
        shrunk = self.down @ planes @ self.across
        return np.asarray(shrunk.round().transpose(1, 2, 0), np.uint8)

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[Array, dict]:
        screen, info = self.env.reset(seed=seed)
        self.screens = screen, screen
        self.lives = info["lives"]
        self.pending_reward = 0.0
        self.terminated = False
        self.truncated = False
        if self.options.noop_max:
            self.hold(NOOP, int(self.np_random.integers(self.options.noop_max)) + 1)
        self.press_fire()
        self.stack = np.tile(self.frame(), self.options.frame_stack)
        return self.stack, {}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict]:
        lives = self.lives
        self.hold(action, self.options.frame_skip)
        if self.lives < lives:
            self.press_fire()
        self.stack = np.concatenate([self.stack[:, :, self.colours :], self.frame()], axis=2)
        reward = self.pending_reward
        self.pending_reward = 0.0
        return self.stack, reward, self.terminated, self.truncated, {}
