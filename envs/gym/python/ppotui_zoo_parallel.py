"""PettingZoo's parallel API, in which all the agents that are present act at once."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from ppotui_spaces import Refusal
from ppotui_zoo_agent import as_reward
from ppotui_zoo_game import Game, revived

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ppotui_spaces import Array
    from ppotui_zoo_agent import Agent

RESET_RESULT = (
    "reset must return (observations, infos), each a dict by agent; "
    "or for a turn-based game, the environment must have last()"
)
STEP_RESULT = (
    "step must return (observations, rewards, terminations, truncations, infos), "
    "each a dict by agent"
)


def are_dicts(result: object, count: int) -> bool:
    if not isinstance(result, (tuple, list)) or len(result) != count:
        return False
    return all(isinstance(part, (dict, Mapping)) for part in result)


class Parallel(Game):
    """A step is one step of the game."""

    def reset_result(self, seed: int) -> tuple[Mapping, Mapping]:
        """Reset the game, and return its observations and its infos."""
        result = self.call_reset(seed)
        if isinstance(result, Mapping):  # Before PettingZoo 1.23 there were no infos.
            return result, {}
        if not isinstance(result, (tuple, list)) or not are_dicts(result, 2):
            raise Refusal(RESET_RESULT)
        return result[0], result[1]

    def probe(self, seed: int) -> Iterable[object]:
        observations, infos = self.reset_result(seed)
        return [*observations.values(), *infos.values()]

    def start(self, seed: int) -> None:
        observations, infos = self.reset_result(seed)
        self.state.update(is_over=False)
        agents = [self.agent(name) for name in self.present()]
        for agent in agents:
            agent.stats.begin(infos.get(agent.name, {}))
        self.give_turns(agents, observations, infos)

    def step(self, values: Array, choices: Array) -> None:
        actions = {}
        for agent in map(self.agent, self.present()):
            # The game expects an action of every agent that it lists, even one that cannot act.
            own_choices = choices if agent.acts else np.zeros_like(choices)
            actions[agent.name] = self.action_of(agent, values, own_choices)
        result = self.env.step(actions)
        if not are_dicts(result, 5):
            raise Refusal(STEP_RESULT)
        self.take_result(*result)

    def take_result(
        self,
        observations: Mapping,
        rewards: Mapping,
        terminations: Mapping,
        truncations: Mapping,
        infos: Mapping,
    ) -> None:
        present = {self.agent(name).name for name in self.present()}
        terminated = {name for name in self.agents if terminations.get(name)}
        truncated = {name for name in self.agents if truncations.get(name)}
        staying = present - terminated - truncated
        self.state.update(is_over=not staying)
        playing = []
        for name, agent in self.agents.items():
            if agent.is_done:
                if name in staying and name in observations:
                    raise revived(agent)
                continue
            agent.reward += as_reward(rewards.get(name, 0))
            if not agent.has_joined and name not in present:
                continue
            agent.stats.add(infos.get(name, {}))
            if name in staying:
                playing.append(agent)
            else:
                agent.end(name in terminated, name in truncated, observations.get(name))
        self.give_turns(playing, observations, infos)

    def give_turns(self, agents: list[Agent], observations: Mapping, infos: Mapping) -> None:
        for agent in agents:
            if agent.name not in observations:
                raise Refusal(f"the agent {agent.name} is in `agents`, but has no observation")
            agent.take_turn(observations[agent.name], infos.get(agent.name))
        # An empty mask is how a parallel game says that it is another agent's turn.
        idle = [agent for agent in agents if not agent.can_act()]
        if len(idle) < len(agents):
            for agent in idle:
                agent.acts = False
