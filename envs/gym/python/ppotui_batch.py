"""A Gymnasium VectorEnv, whose lanes are all stepped in one call.

However it resets its lanes, ppotui gets each episode's true last observation. The next episode's
first comes in the same reply, or else as the outcome of the lane's next step.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

import gymnasium
import numpy as np
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv
from ppotui_batch_checks import EarlyResets, WatchedOptions
from ppotui_batch_info import BatchStats
from ppotui_batch_masks import BatchMasks, by_key
from ppotui_batch_spaces import BatchObservations
from ppotui_builder import diverged, divergences
from ppotui_instance import Instance
from ppotui_old_api import RESULTS
from ppotui_spaces import Refusal

if TYPE_CHECKING:
    from ppotui_spaces import Array

NEXT_STEP, SAME_STEP, DISABLED = "nextstep", "samestep", "disabled"
FINAL_KEYS = ("final_obs", "final_observation")
DECLARE = 'set metadata["autoreset_mode"] to NextStep, SameStep or Disabled, as its step behaves'
UNDECLARED = (
    "it declares no autoreset mode, so unless its info has final observations it is taken to "
    f"reset in the next step; if it does not, {DECLARE}"
)
ALL = slice(None)


def declared_mode(env: VectorEnv) -> str | None:
    """Return the autoreset mode that a VectorEnv says it has, if it does."""
    # Gymnasium's own write theirs to a metadata that they share with others.
    mode = getattr(env.unwrapped, "autoreset_mode", None) or env.metadata.get("autoreset_mode")
    if mode is None:
        return None
    name = re.sub("[^a-z]", "", str(getattr(mode, "value", mode)).lower())
    if name not in (NEXT_STEP, SAME_STEP, DISABLED):
        raise Refusal(f"its autoreset mode is {mode!r:.40}; {DECLARE}")
    return name


def final_observations(info: object) -> object:
    if not isinstance(info, Mapping):
        return None
    return next((info[key] for key in FINAL_KEYS if key in info), None)


def has_final_info(info: object) -> bool:
    return isinstance(info, Mapping) and "final_info" in info


class Batch(Instance):
    """Serves a VectorEnv's lanes. Lanes are chosen by arrays of bools."""

    def prepare(self) -> None:
        env = self.env
        self.count = int(env.num_envs)
        observation_space = self.space("single_observation_space")
        action_space = self.space("single_action_space")
        self.read_spaces(observation_space, action_space)
        self.batch_observations = BatchObservations(self.observations, self.count)
        if self.wants_masks():
            self.masks = BatchMasks(env, self.actions.counts, self.probe)
        self.choose_mode()

        self.stats = BatchStats(self.count)
        self.outcome = np.dtype(
            [
                ("reward", "<f8"),
                ("terminated", "?"),
                ("truncated", "?"),
                ("vector", "<f8", (self.observations.size,)),
                ("image", "u1", self.observations.image),
                ("mask", "?", (self.mask_size(),)),
            ]
        )
        # These hold each lane's latest mask, and under a time limit the steps of its episode.
        self.allowed = np.ones((self.count, self.mask_size()), bool)
        self.lengths = np.zeros(self.count, np.int64)
        # The lanes whose next step only resets them.
        self.waiting = np.zeros(self.count, bool)
        self.early_resets: EarlyResets | None = None

    def choose_mode(self) -> None:
        declared = declared_mode(self.env)
        self.is_declared = declared is not None
        self.mode = declared or (SAME_STEP if gymnasium.__version__.startswith("0.") else NEXT_STEP)
        is_gymnasiums = type(self.env) in (SyncVectorEnv, AsyncVectorEnv)
        self.resets_lanes = self.mode == DISABLED or (is_gymnasiums and self.is_declared)
        if self.resets_lanes and self.mode == NEXT_STEP:
            self.mode = DISABLED  # A lane that is reset at once wastes no step.

    def describe(self) -> dict[str, object]:
        batch = {
            "lanes": self.count,
            "size": self.builder.insisted_size(self.count),
            "waits": self.mode == NEXT_STEP,
            "resets_lanes": self.resets_lanes,
        }
        description = {**super().describe(), "batch": batch}
        if not self.is_declared and self.mode == NEXT_STEP:
            notes = cast("list[str]", description.get("notes", []))
            description["notes"] = [*notes, UNDECLARED]
        return description

    def probing_reset(self, seed: int) -> tuple[object, Any]:
        observation, info = self.call_reset(seed=seed)
        return observation, by_key(info)

    def call_reset(self, **keywords: object) -> tuple[object, Any]:
        result = self.env.reset(**keywords)
        if not isinstance(result, tuple) or len(result) != 2:
            raise Refusal(f"reset must return {RESULTS['reset']}")
        return result

    def reset(self, seed: int, data: bytearray) -> None:
        """Reset all lanes, and append the outcomes of those that were asked for."""
        self.seed = seed
        self.random.seed(seed)
        divergences.clear()
        self.waiting.fill(False)
        starts = np.zeros(self.count, self.outcome)
        self.begin(*self.call_reset(seed=seed), np.ones(self.count, bool), starts)
        if not self.is_declared and self.early_resets is None:
            self.early_resets = EarlyResets(starts["vector"])
        data += starts[: self.request["lanes"] or 1].tobytes()

    def begin(self, observation: object, info: object, lanes: Array, starts: Array) -> None:
        """Note that some lanes' episodes have begun, and write their first outcomes."""
        numbers = np.flatnonzero(lanes)
        first = np.zeros(len(numbers), self.outcome)
        self.batch_observations.write(observation, numbers, first)
        self.read_masks(observation, info, lanes)
        first["mask"] = self.allowed[numbers]
        starts[numbers] = first
        self.lengths[numbers] = 0
        self.stats.begin(info, lanes)

    def read_masks(self, observation: object, info: object, lanes: Array) -> None:
        if self.masks:
            self.masks.write(observation, info, lanes, self.allowed)

    def step(self, values: Array, choices: Array, data: bytearray) -> None:
        """Step with the actions of the first lanes, and append what wire.go describes for them."""
        self.seed = None
        self.random.activate()
        served = len(values)
        if served < self.count:
            values, choices = self.fill_actions(values, choices)
        outcomes = np.zeros(self.count, self.outcome)
        observation, info = self.call_step(self.actions.read(values, choices), outcomes)

        over = outcomes["terminated"] | outcomes["truncated"]
        self.batch_observations.write(observation, ALL, outcomes)
        self.check_mode(outcomes, over, info)
        ended = self.apply_time_limit(outcomes, over)
        self.read_masks(observation, info, ~ended)
        if self.allowed.size:
            outcomes["mask"] = self.allowed
        if self.mode == SAME_STEP:
            self.take_finals(info, over, outcomes)
        else:
            self.stats.add(info, ~self.waiting)
        reported = ended[:served].nonzero()[0]
        reply = outcomes[:served].tobytes() + self.stats.pack(reported)

        if self.mode == NEXT_STEP:
            self.stats.begin(info, self.waiting)
            self.waiting = ended
        elif np.count_nonzero(ended):
            reply += self.restart(observation, info, over, ended)[reported].tobytes()
        data += reply

    def fill_actions(self, values: Array, choices: Array) -> tuple[Array, Array]:
        """Give the lanes that nobody plays the first lane's values, and options that they allow."""
        all_values = np.repeat(values[:1], self.count, axis=0)
        all_choices = np.repeat(choices[:1], self.count, axis=0)
        if self.allowed.size:
            by_choice = np.split(self.allowed, np.cumsum(self.actions.counts)[:-1], axis=1)
            all_choices[:] = np.stack([mask.argmax(axis=1) for mask in by_choice], axis=1)
        all_values[: len(values)] = values
        all_choices[: len(choices)] = choices
        return all_values, all_choices

    def call_step(self, actions: object, outcomes: Array) -> tuple[object, Any]:
        """Step, write the rewards and the flags, and return the observation and the info."""
        result = self.env.step(actions)
        if divergences:
            raise diverged()
        if not isinstance(result, (tuple, list)) or len(result) != 5:
            raise Refusal(f"step must return {RESULTS['step']}")
        for name, value in zip(("reward", "terminated", "truncated"), result[1:4]):
            array = np.asarray(value)
            if array.size != self.count or array.dtype.kind not in "biuf":
                got = f"{array.dtype} of the shape {array.shape}"
                raise Refusal(f"{name} is {got}, and not a number for each of {self.count} lanes")
            outcomes[name] = array.ravel()
        return result[0], result[4]

    def check_mode(self, outcomes: Array, over: Array, info: object) -> None:
        """Refuse a VectorEnv that is taken to reset in the next step, and plainly does not."""
        if self.mode != NEXT_STEP:
            return
        if not self.is_declared and final_observations(info) is not None and over.any():
            self.mode = SAME_STEP
            return
        stepped = over if self.is_declared else over | (outcomes["reward"] != 0)
        early = self.early_resets
        is_early = early is not None and early.observe(outcomes["vector"], over, self.waiting)
        if is_early or np.count_nonzero(stepped & self.waiting):
            raise Refusal(f"the step after an episode's end did not just reset the lane; {DECLARE}")

    def apply_time_limit(self, outcomes: Array, over: Array) -> Array:
        """Truncate the episodes that have reached the limit, and return all that have ended."""
        limit = self.request["time_limit"]
        if not limit:
            return over
        self.lengths += 1
        due = self.lengths >= limit
        outcomes["truncated"] |= due
        ended: Array = over | due
        return ended

    def take_finals(self, info: Any, over: Array, outcomes: Array) -> None:  # noqa: ANN401
        """Take the last observation and info of the lanes that have already been reset."""
        if has_final_info(info):
            self.stats.add(info, ~over)
            self.stats.add(info["final_info"], over)
        else:
            self.stats.add(info, np.ones(self.count, bool))
        if not np.count_nonzero(over):
            return
        final = final_observations(info)
        if final is not None:
            last = outcomes[over]
            last["vector"] = 0
            self.batch_observations.write_final(final, np.flatnonzero(over), last)
            outcomes[over] = last
        elif (over & ~outcomes["terminated"]).any():  # Nothing follows a termination.
            raise Refusal(
                'it truncated an episode and reset the lane, but info has no "final_obs"; '
                "put the last observations there, since their values stand in for the rest"
            )

    def restart(self, observation: object, info: object, over: Array, ended: Array) -> Array:
        """Return the first outcomes of the lanes that have ended, resetting those that need it."""
        starts = np.zeros(self.count, self.outcome)
        unreset = ended
        if self.mode == SAME_STEP:
            self.begin(observation, info, over, starts)
            if not has_final_info(info):  # The info was of the episodes that have ended.
                self.stats.begin({}, over)
            unreset = ended & ~over
        if unreset.any():
            options = WatchedOptions(reset_mask=unreset.copy())
            self.begin(*self.call_reset(options=options), unreset, starts)
            if not options.was_read and self.count > 1:
                raise Refusal(
                    'its reset must read options["reset_mask"], and reset only those lanes'
                )
        return starts

    def pack_stats(self, lane: int) -> bytes:
        return self.stats.pack([lane])

    def picture(self) -> object:
        has_render = type(self.env.unwrapped).render is not VectorEnv.render
        frames = self.env.render() if has_render else self.env.call("render")
        is_one_frame = isinstance(frames, np.ndarray) and frames.ndim == 3
        return frames if is_one_frame or frames is None else frames[0]
