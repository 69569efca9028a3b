"""A policy with Stable-Baselines3's predict."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Tuple

import numpy as np

from ppotui._actions import Actions
from ppotui._masks import MASK, read_masks
from ppotui._model import NOISE, Model
from ppotui._observations import Observations
from ppotui._spaces import numbers

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ppotui._spaces import Array

#: What a policy carries from one step to the next.
State = Tuple["np.ndarray[Any, Any]", ...]

# The inputs that make up a state, in its order. Each is the last step's output next_NAME.
CARRIED = ("h", "c", "last_action")
LAST_REWARD = "last_reward"


class Policy:
    """A trained policy, from ppotui.load. It keeps nothing between calls but its random numbers.

    Attributes:
        metadata: The exported model's, which has "env" and "step".
        uses_action_masks: Whether it was trained with action masks, and so needs them.
        uses_last_reward: Whether it needs last_reward.
    """

    def __init__(self, model: Model, seed: int | None = None) -> None:
        self.metadata: dict[str, str] = dict(model.metadata)
        self.uses_action_masks: bool = MASK in model.shapes
        self.uses_last_reward: bool = LAST_REWARD in model.shapes
        self._model = model
        self._observations = Observations(model)
        self._actions = Actions(model.action_space)
        self._carried = [name for name in CARRIED if name in model.shapes]
        self._rng = np.random.default_rng(seed)

    def __repr__(self) -> str:
        return f"<ppotui.Policy for {self.metadata['env']}, at step {self.metadata['step']}>"

    def predict(
        self,
        observation: object,
        state: State | None = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = False,
        action_masks: object = None,
        last_reward: ArrayLike | None = None,
    ) -> tuple[Any, State | None]:
        """Return the action for an observation, or the actions for a batch, and the next state.

        Args:
            observation: As the environment gives it, or a batch as a vector environment does.
            state: What the last call returned, or None at first. It stays None without memory.
            episode_start: True for each observation that starts an episode, to clear its state.
            deterministic: Take the most likely action, as `ppotui eval` does, and not a sample.
            action_masks: True for each option that may be taken, with a row for each observation
                of a batch. By default it is observation["action_mask"].
            last_reward: The reward for the last action, or one for each observation of a batch.
                Only a policy with uses_last_reward reads it.

        Raises:
            ValueError: An argument does not fit the policy, or one that it needs is missing.
        """
        batch = self._observations.read(observation)
        inputs = dict(batch.inputs)
        if self.uses_action_masks:
            inputs[MASK] = read_masks(self._model, batch, action_masks, observation)
        elif action_masks is not None:
            raise ValueError("the policy was trained without action masks, and takes none")

        starts = np.full(batch.size, state is None)
        if self._carried and episode_start is not None:
            starts |= for_each(episode_start, batch.size, "episode_start").astype(bool)
        inputs.update(self._state_inputs(state, starts))
        if self.uses_last_reward:
            inputs[LAST_REWARD] = reward_input(last_reward, starts)
        inputs[NOISE] = self._noise(batch.size, deterministic)

        outputs = self._model.run(inputs)
        next_state = tuple(outputs[f"next_{name}"] for name in self._carried) or None
        if batch.is_single:
            return self._actions.single(outputs["action"][0]), next_state
        return self._actions.batch(outputs["action"]), next_state

    def _state_inputs(self, state: State | None, starts: Array) -> dict[str, Array]:
        """Return a state's arrays by name, with zeros where an episode starts."""
        shapes = {
            name: tuple(len(starts) if side == -1 else side for side in self._model.shapes[name])
            for name in self._carried
        }
        if state is None or not shapes:
            return {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        given = [np.shape(part) for part in state]
        if given != list(shapes.values()):
            raise ValueError(
                f"state has the shapes {given}, but a batch of {len(starts)} needs "
                f"{list(shapes.values())}; pass the state that predict last returned, or None"
            )
        # The batch is the last axis but one of each.
        return {
            name: np.where(starts[:, np.newaxis], 0, part).astype(np.float32)
            for name, part in zip(shapes, state)
        }

    def _noise(self, size: int, deterministic: bool) -> Array:
        """Return what turns the most likely action into a sample, or zeros to leave it."""
        values = self._model.values
        options = sum(self._model.choices)
        if deterministic:
            return np.zeros((size, values + options), np.float32)
        if not self._model.can_sample:
            raise ValueError(
                f"{self._model.name} is from an older ppotui, and cannot sample actions; "
                "pass deterministic=True, or export it again"
            )
        # The largest logit after Gumbel noise is a sample of their softmax.
        noises = [self._rng.normal(size=(size, values)), self._rng.gumbel(size=(size, options))]
        return np.concatenate(noises, axis=1).astype(np.float32)


def for_each(value: ArrayLike, size: int, name: str) -> Array:
    """Return a number for each observation of a batch, given that or one for them all."""
    array = numbers(value, name).ravel()
    if array.size not in (1, size):
        raise ValueError(f"{name} has {array.size} entries, for a batch of {size}")
    return np.broadcast_to(array, size)


def reward_input(last_reward: ArrayLike | None, starts: Array) -> Array:
    """Return the last rewards, with zeros where an episode starts."""
    if last_reward is None and not starts.all():
        raise ValueError(
            "the policy was trained with use-last-action-reward; "
            "pass last_reward= at each step but an episode's first"
        )
    rewards = for_each(0 if last_reward is None else last_reward, len(starts), LAST_REWARD)
    return np.where(starts, 0, rewards).astype(np.float32)
