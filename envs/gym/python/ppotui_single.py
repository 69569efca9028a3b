"""One Gymnasium environment, called as ppotui needs."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np
import ppotui_old_api as old_api
from gymnasium import spaces
from ppotui_builder import diverged, divergences
from ppotui_info import EpisodeStats
from ppotui_instance import Instance
from ppotui_masks import Masks
from ppotui_spaces import Refusal

# An outcome starts with its reward, and whether it is terminated and truncated.
HEAD = struct.Struct("<d??")
# The same, with a value in place of terminated that says that only a life has ended.
HEAD_OF_LOST_LIFE = struct.Struct("<dB?")
LIFE_LOST = 2
DOUBLE = np.dtype("<f8")


class Single(Instance):
    """Serves an ordinary environment. reset and step append an outcome to a reply's data."""

    def prepare(self) -> None:
        self.read_spaces(self.space("observation_space"), self.space("action_space"))
        if self.wants_masks():
            self.masks = Masks(self.env, self.actions.counts, self.probe)
        self.stats = EpisodeStats()

        self.body, self.vector, self.image, self.mask = self.observations.new_body(self.mask_size())
        # An array of this shape is the whole body. It is None if there is more to write or check.
        space = self.env.observation_space
        is_plain = isinstance(space, spaces.Box) and not self.image.size and not self.masks
        self.plain_shape = space.shape if is_plain else None

    def probing_reset(self, seed: int) -> tuple[object, Any]:
        return old_api.reset(self.env, seed)

    def reset(self, seed: int, data: bytearray) -> None:
        self.seed = seed
        # Many environments draw their starts from these, and not from self.np_random.
        self.random.seed(seed)
        divergences.clear()
        observation, info = old_api.reset(self.env, seed)
        self.stats.begin(info)
        data += HEAD.pack(0, False, False) + self.write(observation, info, False)

    def step(self, action: object, data: bytearray) -> None:
        """Take a step. It runs little code, since a simulator leaves none of it in the caches."""
        self.seed = None
        if self.builder.may_draw:
            self.random.activate()
        result = self.env.step(action)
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

        game = self.builder.preprocessed
        if game is not None and game.life_lost:
            game.life_lost = False
            if not terminated:
                head = HEAD_OF_LOST_LIFE.pack(float(number), LIFE_LOST, truncated)

        has_ended = terminated or truncated
        self.stats.add(info)
        if (
            type(observation) is np.ndarray
            and observation.shape == self.plain_shape
            and observation.dtype.kind == "f"
        ):
            body = observation.astype(DOUBLE, copy=False).tobytes()
        else:
            body = self.write(observation, info, has_ended)
        data += head + body
        if has_ended:
            data += self.stats.pack()

    def write(self, observation: object, info: object, has_ended: bool) -> bytes:
        """Return an outcome's body."""
        self.vector.fill(0)
        self.observations.write(observation, self.vector, self.image)
        if has_ended:  # No action follows, and the environment may have no mask to give.
            self.mask.fill(True)
        elif self.masks:
            self.masks.write(observation, info, self.mask)
        return self.body.tobytes()

    def pack_stats(self, _lane: int) -> bytes:
        return self.stats.pack()

    def picture(self) -> object:
        return old_api.render(self.env)
