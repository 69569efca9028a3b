"""Scripted games with PettingZoo's two APIs, whose every step is known to the tests."""

from __future__ import annotations

import random
from typing import Any

import numpy as np
from gymnasium import spaces

NUMBER = spaces.Box(-np.inf, np.inf, (1,))


class Rounds:
    """Three players move in turn, and each observes the number of moves.

    Move n pays n to the mover and 10n to the next player. c is terminated by move 4, and the
    others are truncated by move 6. habit says how the game keeps its books.
    """

    def __init__(self, habit: str = "usual") -> None:
        self.possible_agents = ["a", "b", "c"]
        self.habit = habit

    def observation_space(self, agent: str) -> spaces.Space:
        return NUMBER

    def action_space(self, agent: str) -> spaces.Space:
        return spaces.Discrete(2)

    def reset(self, seed: int | None = None, options: None = None) -> None:
        self.agents = list(self.possible_agents)
        self.agent_selection = "a"
        self.moves = 0
        self.owed = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        if self.habit != "only_last":
            self._cumulative_rewards = self.owed
        if self.habit == "stale_rewards":
            self.rewards = dict.fromkeys(self.agents, 1000)

    def last(self) -> tuple:
        agent = self.agent_selection
        flags = self.terminations[agent], self.truncations[agent]
        info = {"reward_seen": self.owed[agent], "action_mask": [1, agent != "b"]}
        return np.array([self.moves]), self.owed[agent], *flags, info

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        has_ended = self.terminations[agent] or self.truncations[agent]
        assert has_ended == (action is None)
        following = self.agents[(self.agents.index(agent) + 1) % len(self.agents)]
        if has_ended and self.habit == "stuck":
            return
        self.agent_selection = following
        if not has_ended:
            self.move(agent, following)
        elif self.habit != "keeps_the_dead":
            self.agents.remove(agent)

    def move(self, agent: str, following: str) -> None:
        self.moves += 1
        self.owed[agent] = self.moves
        self.owed[following] += 10 * self.moves
        if self.moves == 4:
            self.terminations["c"] = True
        if self.moves == 6:
            self.truncations.update(a=True, b=True)
            if self.habit == "clears_agents":
                self.agents = []
            if self.habit == "revives":
                self.terminations["c"] = False
                self.agents.append("c")


class Relay:
    """A parallel game of three steps, in which each agent observes the action that it took.

    Step n pays n to all who acted. late joins with step 1, early is terminated by step 2, the
    others are truncated by step 3, and absent never comes. quirk makes one change.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, quirk: str = "", render_mode: str | None = None) -> None:
        self.quirk, self.render_mode = quirk, render_mode
        if quirk != "unlisted":
            self.possible_agents = ["steady", "early", "late", "absent"]

    def observation_space(self, agent: str) -> spaces.Space:
        if agent == "absent":
            return spaces.Dict(
                observation=spaces.Box(0, 1, (6, 7, 2), np.int8), action_mask=spaces.MultiBinary(3)
            )
        return NUMBER

    def action_space(self, agent: str) -> spaces.Space:
        return spaces.Box(-1, 1, (1,)) if agent == "early" else spaces.Discrete(3, start=5)

    def reset(self, seed: int | None = None, options: None = None) -> tuple[dict, dict]:
        self.agents = ["steady", "early"]
        self.steps = 0
        return {agent: self.observe(agent, 0) for agent in self.agents}, {}

    def observe(self, agent: str, action: int | np.ndarray) -> object:
        observation = np.ravel(action)
        if self.quirk == "wrong_shape" and agent == "late":
            return np.zeros(2)
        if self.quirk == "draws":
            return [random.random()]
        if self.quirk == "masks" or (self.quirk == "late_masks" and self.steps):
            is_idle = agent == "late" and self.steps == 1
            return {"observation": observation, "action_mask": [0, not is_idle, 0]}
        return observation

    def step(self, actions: dict) -> tuple:
        assert list(actions) == self.agents
        self.steps += 1
        if self.quirk == "raises":
            raise ValueError("the baton fell")
        rewards = dict.fromkeys(self.agents, self.steps)
        infos = {agent: {"letters": len(agent), f"is_{agent}": 1} for agent in self.agents}
        if self.steps == 1:
            self.agents.append("late")
        if self.steps == 3 and self.quirk == "revives":
            self.agents.append("early")
        observations = {agent: self.observe(agent, actions.get(agent, 0)) for agent in self.agents}
        terminations = {agent: (agent, self.steps) == ("early", 2) for agent in actions}
        truncations = dict.fromkeys(actions, self.steps == 3)
        self.agents = [a for a in self.agents if not (terminations.get(a) or truncations.get(a))]
        if self.quirk == "no_flags":
            terminations = {}
        if self.quirk == "four_values":
            return observations, rewards, terminations, infos
        return observations, rewards, terminations, truncations, infos

    def state(self) -> np.ndarray:
        if self.quirk == "no_state" or (self.quirk == "fragile_state" and self.steps > 1):
            raise NotImplementedError
        return np.zeros((8, 8, 3)) if self.quirk == "picture" else np.array([self.steps, -1])

    def render(self) -> np.ndarray:
        assert self.render_mode == "rgb_array"
        return np.full((2, 3, 3), self.steps, np.uint8)


class Scale:
    """Multiplies a parallel game's rewards."""

    def __init__(self, env: Relay, factor: float) -> None:
        assert not hasattr(env, "last"), "it takes only parallel games"
        self.env, self.factor = env, factor

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        return getattr(self.env, name)

    def step(self, actions: dict) -> tuple:
        observations, rewards, *rest = self.env.step(actions)
        return observations, {agent: self.factor * r for agent, r in rewards.items()}, *rest


def turn_based_only(env: Rounds) -> Rounds:
    assert hasattr(env, "last"), "it takes only turn-based games"
    return env


# As in PettingZoo's modules.
env = Rounds
parallel_env = Relay
