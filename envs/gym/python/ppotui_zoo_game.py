"""What PettingZoo's two APIs have in common: a fixed list of agents, who come and go."""

from __future__ import annotations

import abc
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from ppotui_info import pack_stats
from ppotui_instance import PROBE_SEED
from ppotui_maker import listed
from ppotui_masks import has_mask
from ppotui_old_api import takes_seed
from ppotui_spaces import Refusal
from ppotui_zoo_agent import Agent, about
from ppotui_zoo_state import State

if TYPE_CHECKING:
    from ppotui_builder import Request
    from ppotui_spaces import Array
    from ppotui_zoo_agent import GameEnv


def revived(agent: Agent) -> Refusal:
    return Refusal(
        f"the agent {agent.name} came back after it was terminated or truncated; keep it in the "
        "game while it is away, or give each of its lives a name of its own in possible_agents"
    )


class Game(abc.ABC):
    """Plays a game, and tells each agent what happens to it."""

    def __init__(self, env: GameEnv, request: Request) -> None:
        self.env = env
        # Some games know their agents only after a reset, and most their masks and their state.
        reset_has_mask = any(map(has_mask, self.probe(PROBE_SEED)))
        self.state = State(env, request["state"])
        self.agents: dict[Hashable, Agent] = {}
        # Each agent's place among the values of a joint action, and among its choices.
        self.spans: dict[Hashable, tuple[slice, slice]] = {}
        for name in getattr(env, "possible_agents", None) or self.present():
            values, choices = self.action_size()
            try:
                agent = Agent(env, name, request, self.state.values, reset_has_mask)
            except Refusal as refusal:
                raise about(name, refusal) from None
            self.agents[name] = agent
            self.spans[name] = (
                slice(values, values + len(agent.actions.low)),
                slice(choices, choices + len(agent.actions.counts)),
            )

    @abc.abstractmethod
    def probe(self, seed: int) -> Iterable[object]:
        """Reset the game, and return the observations and the infos that may hold a mask."""

    @abc.abstractmethod
    def start(self, seed: int) -> None:
        """Reset the game, and give their turn to the agents that act first."""

    @abc.abstractmethod
    def step(self, values: Array, choices: Array) -> None:
        """Take the joint action, of which only the acting agents' parts count."""

    def action_size(self) -> tuple[int, int]:
        """Return how many values and how many choices a joint action has."""
        actions = [agent.actions for agent in self.agents.values()]
        return sum(len(own.low) for own in actions), sum(len(own.counts) for own in actions)

    def action_of(self, agent: Agent, values: Array, choices: Array) -> object:
        own_values, own_choices = self.spans[agent.name]
        return agent.actions.read(values[own_values], choices[own_choices])

    def call_reset(self, seed: int) -> object:
        result = self.env.reset(seed=seed) if takes_seed(self.env) else self.env.reset()
        if not self.present():
            raise Refusal("reset must put the agents that start the game in the list `agents`")
        return result

    def present(self) -> list[Hashable]:
        """Return the names of the agents that the game has now."""
        return list(getattr(self.env, "agents", ()))

    def agent(self, name: Hashable) -> Agent:
        if name not in self.agents:
            known = listed([str(other) for other in self.agents])
            raise Refusal(
                f"the agent {name!r} is not one of {known}; "
                "possible_agents must list every agent that may ever join"
            )
        return self.agents[name]

    def reset(self, seed: int) -> None:
        for agent in self.agents.values():
            agent.begin()
        self.start(seed)
        if self.is_over():
            raise Refusal("the game is over as soon as it is reset")

    def is_over(self) -> bool:
        return not any(agent.acts for agent in self.agents.values())

    def end_the_rest(self) -> None:
        """End the agents that are left when the game is over, such as those that never joined."""
        for agent in self.agents.values():
            if not agent.is_done:
                agent.end(terminated=True, truncated=False, observation=None)

    def pack_stats(self) -> bytes:
        """Return each statistic's mean over the agents that have it."""
        by_name = defaultdict(list)
        for agent in self.agents.values():
            for name, value in agent.stats.values.items():
                by_name[name].append(value)
        return pack_stats((name, sum(values) / len(values)) for name, values in by_name.items())
