"""One Gymnasium environment, called as ppotui needs."""

from __future__ import annotations

import gc
import struct
from typing import TYPE_CHECKING

import gymnasium
import numpy as np
import ppotui_old_api as old_api
from ppotui_builder import closed_on_failure, diverged, divergences, prepare_to_render
from ppotui_description import PROBE_SEED, as_frame, check_renders, describe, step_seconds
from ppotui_info import EpisodeStats
from ppotui_masks import Masks, has_mask
from ppotui_observations import Observations
from ppotui_spaces import Actions, Refusal

if TYPE_CHECKING:
    from ppotui_builder import Builder
    from ppotui_description import Request
    from ppotui_random import GlobalRandom
    from ppotui_spaces import Array

# An outcome starts with its reward, and whether it is terminated and truncated.
HEAD = struct.Struct("<d??")


class Hosted:
    """An environment, and what it takes to make it again for pictures.

    reset and step append an outcome to the data of a reply.
    """

    def __init__(
        self, env: gymnasium.Env, builder: Builder, random: GlobalRandom, request: Request
    ) -> None:
        self.builder, self.random, self.request = builder, random, request
        self.reset_has_mask = request["reset_has_mask"]
        self.stats = EpisodeStats()
        # The episode's seed, until its first step.
        self.seed: int | None = None
        self.adopt(env)

    def adopt(self, made: gymnasium.Env) -> None:
        """Wrap a new environment, and read its spaces."""
        env, self.time_limit = self.builder.finish(made)
        with closed_on_failure(env):
            for name in "observation_space", "action_space":
                if getattr(env, name, None) is None:
                    raise Refusal(f"it has no {name}")
            old_api.check_package(env)
            self.observations = Observations(env.observation_space, self.request["fit_obs"])
            self.actions = Actions(env.action_space)
            self.masks = None
            if self.request["masks"] and self.actions.counts:
                self.masks = Masks(env, self.actions.counts, lambda: self.probe(env))
        self.env = env

        # These three arrays share the bytes of an outcome's body.
        is_masked = bool(self.masks and self.masks.read)
        vector_end = 8 * self.observations.size
        image_end = vector_end + int(np.prod(self.observations.image))
        body = np.zeros(image_end + is_masked * sum(self.actions.counts), np.uint8)
        self.body = body.data
        self.vector = body[:vector_end].view("<f8")
        self.image = body[vector_end:image_end].reshape(self.observations.image)
        self.mask = body[image_end:]

    def probe(self, env: gymnasium.Env) -> bool:
        """Report whether reset gives a mask. Only the first instance is reset to find out."""
        if self.reset_has_mask is None:
            self.random.seed(PROBE_SEED)
            try:
                self.reset_has_mask = any(map(has_mask, old_api.reset(env, PROBE_SEED)))
            except Exception:  # The first real reset will report it.
                self.reset_has_mask = False
        return self.reset_has_mask

    def describe(self) -> dict[str, object]:
        return {
            **describe(self.observations, self.actions, self.masks),
            "reset_has_mask": self.reset_has_mask,
            "time_limit": self.time_limit,
            "step_seconds": step_seconds(self.env),
        }

    def reset(self, seed: int, data: bytearray) -> None:
        self.seed = seed
        # Many environments draw their starts from these, and not from self.np_random.
        self.random.seed(seed)
        divergences.clear()
        observation, info = old_api.reset(self.env, seed)
        self.stats.begin(info)
        self.write(observation, info, False)
        data += HEAD.pack(0, False, False)
        data += self.body

    def step(self, values: Array, choices: Array, data: bytearray) -> None:
        self.seed = None
        self.random.activate()
        result = self.env.step(self.actions.read(values, choices))
        if divergences:
            raise diverged()
        try:
            observation, reward, terminated, truncated, info = result
        except (TypeError, ValueError):
            observation, reward, terminated, truncated, info = old_api.five_values(result)
        try:
            number = reward.item() if isinstance(reward, np.ndarray) else reward
            head = HEAD.pack(float(number), terminated, truncated)
        except (TypeError, ValueError):
            got = f"{reward!r:.40}, {terminated!r:.40} and {truncated!r:.40}"
            raise Refusal(f"step must give one reward and two flags, but gave {got}") from None

        has_ended = bool(terminated or truncated)
        self.stats.add(info)
        self.write(observation, info, has_ended)
        data += head
        data += self.body
        if has_ended:
            data += self.stats.pack()

    def write(self, observation: object, info: object, has_ended: bool) -> None:
        """Write an outcome's body."""
        self.vector.fill(0)
        self.observations.write(observation, self.vector, self.image)
        if not self.masks:
            return
        if has_ended:  # No action follows, and the environment may have no mask to give.
            self.mask.fill(True)
        else:
            self.masks.write(observation, info, self.mask)

    def pack_stats(self) -> bytes:
        return self.stats.pack()

    def render(self) -> Array:
        """Return a frame as rows of RGB. Until the first, nothing is spent on pictures."""
        check_renders(self.env)
        prepare_to_render()
        self.random.activate()
        if self.env.render_mode != "rgb_array":
            self.start_rendering()
        return as_frame(old_api.render(self.env))

    def start_rendering(self) -> None:
        """Make the environment again with a render mode, if its episode has not begun."""
        if self.seed is None:  # A new one could not be brought to this state.
            self.env.unwrapped.render_mode = "rgb_array"
            return
        self.close()  # There may be room for only one at a time.
        try:
            self.remake(self.seed, render_mode="rgb_array")
        except Exception:
            self.remake(self.seed)  # It goes on without pictures.
            raise
        if self.env.render_mode is None:  # Its constructor took the keyword, and dropped it.
            self.env.unwrapped.render_mode = "rgb_array"

    def remake(self, seed: int, **keywords: object) -> None:
        gc.collect()  # Some let go of their simulator only in __del__.
        self.random.seed(self.request["seed"])
        self.adopt(self.builder.construct(**keywords))
        self.reset(seed, bytearray())

    def close(self) -> None:
        """Close the environment, and drop all that refers to it."""
        env, self.env, self.masks = self.env, None, None
        self.random.activate()
        if env is not None:
            env.close()
