"""The usual preprocessing of an Atari game (Mnih et al., 2015), with only NumPy to do it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces

if TYPE_CHECKING:
    from ppotui_spaces import Array

FRAMES_A_SECOND = 60
NOOP = 0
# CleanRL starts a life with the actions of these numbers, of which the first is fire.
CLEANRL_OPENING = (1, 2)
# OpenCV's weights of red, green and blue in grey, out of 2¹⁵.
GREY_WEIGHTS = np.array([9798, 19235, 3735], np.float32) / 2**15


class Options(NamedTuple):
    """How to preprocess. A stored run may lack any of these, so the defaults must not change."""

    noop_max: int = 30
    auto_fire: bool = True
    frame_skip: int = 4
    screen_size: int = 84
    frame_stack: int = 1
    episodic_life: bool = False
    obs_type: str = "grayscale"
    # Start each life and make grey as the wrappers of CleanRL's ppo_atari.py do.
    as_cleanrl: bool = False


def area_weights(old: int, new: int) -> Array:
    """Return the matrix that gives each new pixel the mean of what it covers of the old ones."""
    edges = np.linspace(0, old, new + 1)[:, None]
    starts = np.arange(old)
    overlaps = np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts)
    return np.asarray(overlaps.clip(0) * new / old, np.float32)


class Screen:
    """Reads the console's screen, and makes frames of it with their channels last."""

    def __init__(self, env: gymnasium.Env, options: Options) -> None:
        ale = env.unwrapped.ale
        is_grey = options.obs_type == "grayscale"
        self.greys_last = is_grey and options.as_cleanrl
        self.read = ale.getScreenGrayscale if is_grey and not self.greys_last else ale.getScreenRGB
        self.pools = options.frame_skip > 1
        side = options.screen_size
        height, width = ale.getScreenDims()
        self.down = area_weights(height, side)
        self.across = area_weights(width, side).T
        self.shape: tuple[int, ...] = (side, side, 1 if is_grey else 3)

    def frame(self, earlier: Array, later: Array) -> Array:
        """Return the brighter of two screens, since sprites flicker, shrunk."""
        screen = np.maximum(earlier, later) if self.pools else later
        planes = np.atleast_3d(screen).transpose(2, 0, 1).astype(np.float32, order="C")
        shrunk = (self.down @ planes @ self.across).round().transpose(1, 2, 0)
        if self.greys_last:
            shrunk = np.floor(shrunk @ GREY_WEIGHTS + 0.5)[:, :, None]
        return np.asarray(shrunk, np.uint8)


class Memory:
    """Reads the console's RAM, in place of a Screen."""

    def __init__(self, env: gymnasium.Env) -> None:
        ale = env.unwrapped.ale
        self.read = ale.getRAM
        self.shape: tuple[int, ...] = (ale.getRAMSize(),)

    def frame(self, _earlier: Array, later: Array) -> Array:
        return later


class Preprocessed(gymnasium.Wrapper):  # type: ignore[misc]
    """A game that steps one frame at a time, as a policy should see it.

    An episode is a whole game, and its rewards add up to the score. The trainer clips them.
    """

    readings: tuple[Array, Array]  # the source's last two
    pending_reward: float  # the rewards since the last step was reported
    lives: int
    terminated: bool
    truncated: bool

    def __init__(self, env: gymnasium.Env, options: Options) -> None:
        super().__init__(env)
        self.options = options
        self.source = Memory(env) if options.obs_type == "ram" else Screen(env, options)
        *sides, self.depth = self.source.shape
        self.stack = np.zeros((*sides, self.depth * options.frame_stack), np.uint8)
        self.observation_space = spaces.Box(0, 255, self.stack.shape, np.uint8)
        self.metadata = {**env.metadata, "render_fps": FRAMES_A_SECOND / options.frame_skip}
        # With episodic_life, this is set when a life is lost. Whoever reads it clears it.
        self.life_lost = False

        # These actions start each life, since some games wait for fire.
        self.opening: tuple[int, ...] = ()
        meanings = env.unwrapped.get_action_meanings()
        if options.auto_fire and "FIRE" in meanings:
            self.opening = CLEANRL_OPENING if options.as_cleanrl else (meanings.index("FIRE"),)

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[Array, dict]:
        _, info = self.env.reset(seed=seed)
        self.readings = (self.source.read(),) * 2
        self.lives = info["lives"]
        self.pending_reward = 0.0
        self.terminated = False
        self.truncated = False
        self.life_lost = False
        if self.options.noop_max:
            self.hold(NOOP, int(self.np_random.integers(self.options.noop_max)) + 1)
        if self.options.as_cleanrl:  # It does not pool these frames.
            self.readings = (self.readings[1],) * 2
        self.start_life()
        self.fill_stack()
        return self.stack, {}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict]:
        lives = self.lives
        self.hold(action, self.options.frame_skip)
        # Some games run on for a few frames with no lives left, and then end.
        lost_spare_life = 0 < self.lives < lives
        if self.options.as_cleanrl:
            if lost_spare_life:
                self.hold(NOOP, self.options.frame_skip)
                self.start_life()
        elif self.lives < lives:
            self.start_life()

        if lost_spare_life and self.options.episodic_life:
            self.life_lost = True
            self.fill_stack()
        else:
            self.push_frame()
        reward = self.pending_reward
        self.pending_reward = 0.0
        return self.stack, reward, self.terminated, self.truncated, {}

    def hold(self, action: int, frames: int) -> None:
        """Repeat an action, for as long as the game goes on. Only the last two frames are read."""
        for frames_left in reversed(range(frames)):
            if self.terminated or self.truncated:
                return
            _, reward, self.terminated, self.truncated, info = self.env.step(action)
            self.pending_reward += float(reward)
            self.lives = info["lives"]
            if frames_left < 2 or self.terminated or self.truncated:
                self.readings = self.readings[1], self.source.read()

    def start_life(self) -> None:
        for action in self.opening:
            self.hold(action, self.options.frame_skip)

    def fill_stack(self) -> None:
        self.stack = np.tile(self.source.frame(*self.readings), self.options.frame_stack)

    def push_frame(self) -> None:
        """Drop the oldest frame and add the newest, in a new array since a wrapper may keep it."""
        stack = np.empty_like(self.stack)
        # One copy of adjacent bytes moves every pixel's channels along.
        stack.ravel()[: -self.depth] = self.stack.ravel()[self.depth :]
        stack[..., -self.depth :] = self.source.frame(*self.readings)
        self.stack = stack
