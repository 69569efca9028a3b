"""One agent of a PettingZoo game: its spaces, and its part in the present episode."""

from __future__ import annotations

import struct
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from ppotui_info import EpisodeStats
from ppotui_masks import WAY_OUT, checked, from_dicts, in_order, masks_observed
from ppotui_observations import Observations
from ppotui_old_api import check_package
from ppotui_spaces import Actions, Refusal
from ppotui_trees import trees

if TYPE_CHECKING:
    from ppotui_builder import Request
    from ppotui_spaces import Array

    # Games are known by their API, so that they need not come from PettingZoo's classes.
    GameEnv = Any

# An agent's outcome starts with its reward, and whether it is terminated, is truncated, waits,
# and has a body.
HEAD = struct.Struct("<d????")


def space_of(env: GameEnv, kind: str, name: Hashable) -> spaces.Space:
    """Return an agent's observation_space or action_space, from the method or else the dict."""
    method = getattr(env, kind, None)
    space = method(name) if callable(method) else getattr(env, f"{kind}s", {}).get(name)
    check_package(space)
    if not isinstance(space, spaces.Space):
        raise Refusal(f"{kind}(agent) must return one of Gymnasium's spaces, and not {space!r:.40}")
    return space


def as_reward(value: Any) -> float:  # noqa: ANN401
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError):
        raise Refusal(f"a reward must be one number, and not {value!r:.40}") from None


class Agent:
    """Gathers what a step gives an agent, and packs that as its outcome."""

    def __init__(
        self, env: GameEnv, name: Hashable, request: Request, state: Array, reset_has_mask: bool
    ) -> None:
        self.name = name
        self.state = state
        space = space_of(env, "observation_space", name)
        self.observations = Observations(
            space, request["fit_obs"], request["critic_obs"], state.size
        )
        self.actions = Actions(space_of(env, "action_space", name))
        self.wants_mask = request["masks"] and bool(self.actions.counts)
        is_masked = self.wants_mask and (reset_has_mask or masks_observed(space))
        self.body = self.observations.new_body(sum(self.actions.counts) if is_masked else 0)
        self.stats = EpisodeStats()
        self.begin()

    def describe(self) -> dict[str, object]:
        """Return the role that wire.go reads."""
        return {
            **self.observations.describe(),
            **self.actions.describe(),
            **trees(self.observations, self.actions),
            "name": str(self.name),
            "masked": self.body.mask.size > 0,
        }

    def begin(self) -> None:
        """Start an episode, which the agent has yet to join."""
        self.has_joined = self.acts = self.is_done = False
        # These four hold what has happened since the last outcome.
        self.reward = 0.0
        self.terminated = self.truncated = self.has_body = False
        self.stats.begin({})

    def take_turn(self, observation: object, info: object) -> None:
        """Have the agent act in the next step."""
        self.has_joined = self.acts = True
        self.observe(observation)
        self.write_mask(observation, info)

    def end(self, terminated: bool, truncated: bool, observation: object) -> None:
        """End the agent's episode. Without a last observation, its previous one stands."""
        self.acts, self.is_done = False, True
        self.terminated, self.truncated = terminated or not truncated, truncated
        if observation is None:
            return
        self.body.mask.fill(True)
        try:
            self.observe(observation)
        except Refusal:
            if not self.terminated:  # Nothing is learnt from what follows a termination.
                raise

    def observe(self, observation: object) -> None:
        # Many games put the mask beside the observation, and leave it out of their space.
        expects_dict = isinstance(self.observations.space, spaces.Dict)
        if isinstance(observation, Mapping) and not expects_dict:
            observation = observation.get("observation", observation)
        vector = self.body.vector
        vector.fill(0)
        try:
            self.observations.write(observation, vector, self.body.image)
        except Refusal as refusal:
            raise about(self.name, refusal) from None
        vector[self.observations.state] = self.state
        self.has_body = True

    def write_mask(self, observation: object, info: object) -> None:
        if not self.wants_mask:
            return
        mask = self.body.mask
        given = from_dicts(observation, info)
        if given is None:  # As in PettingZoo, an agent without a mask may do anything.
            mask.fill(True)
        elif not mask.size:
            raise Refusal(
                f"the agent {self.name} has an action_mask, but reset gave none; "
                f"have reset give one too, or {WAY_OUT}"
            )
        else:
            source = f"the action_mask of {self.name}"
            mask[:] = checked(in_order(given, self.actions.space), source, self.actions.counts)

    def can_act(self) -> bool:
        """Report whether its mask leaves the agent anything to decide."""
        return bool(self.actions.low or not self.body.mask.size or self.body.mask.any())

    def pack(self) -> bytes:
        """Return the outcome, and start to gather the next."""
        head = HEAD.pack(self.reward, self.terminated, self.truncated, not self.acts, self.has_body)
        body = self.body.whole.tobytes() if self.has_body else b""
        self.reward = 0.0
        self.terminated = self.truncated = self.has_body = False
        return head + body


def about(name: Hashable, fault: object) -> Refusal:
    return Refusal(f"for the agent {name}, {fault}")
