"""PettingZoo's turn-based (AEC) API, in which one agent moves at a time.

last() gives the sum of an agent's rewards since its previous turn, and that is what the agent is
paid in all. While it waits, it is paid as much of that as _cumulative_rewards shows so far.
The dict `rewards` is never read, since many games leave it stale.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ppotui_spaces import Refusal
from ppotui_zoo_agent import as_reward
from ppotui_zoo_game import Game, revived

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable

    from ppotui_spaces import Array
    from ppotui_zoo_agent import Agent


class TurnBased(Game):
    """A step is one move, and then the step(None) of each agent that has ended."""

    mover: Agent
    # What each agent has been paid since its last move.
    paid: dict[Hashable, float]

    def probe(self, seed: int) -> Iterable[object]:
        self.call_reset(seed)
        observation, *_, info = self.env.last()
        return [observation, info, *getattr(self.env, "infos", {}).values()]

    def start(self, seed: int) -> None:
        self.call_reset(seed)
        self.paid = dict.fromkeys(self.agents, 0.0)
        self.find_mover()

    def step(self, values: Array, choices: Array) -> None:
        mover = self.mover
        mover.acts = False
        self.paid[mover.name] = 0.0
        self.env.step(self.action_of(mover, values, choices))
        self.find_mover()

    def pay(self, agent: Agent, since_its_move: object) -> None:
        total = as_reward(since_its_move)
        agent.reward += total - self.paid[agent.name]
        self.paid[agent.name] = total

    def pay_all(self) -> None:
        for name, total in getattr(self.env, "_cumulative_rewards", {}).items():
            agent = self.agents.get(name)
            if agent and not agent.is_done:
                self.pay(agent, total)

    def find_mover(self) -> None:
        """Step past the agents that have ended, up to one that must move or the game's end."""
        for _ in range(len(self.agents) + 1):
            self.pay_all()
            present = self.present()
            self.end_absent(present)
            if not present:
                return
            agent = self.agent(self.env.agent_selection)
            if self.take_last(agent):
                self.mover = agent
                return
            self.env.step(None)
        self.end_stuck_game()

    def take_last(self, agent: Agent) -> bool:
        """Give the selected agent what last() has for it, and report whether it must move."""
        observation, reward, terminated, truncated, info = self.env.last()
        has_ended = bool(terminated or truncated)
        if agent.is_done:
            if not has_ended:
                raise revived(agent)
            return False
        self.pay(agent, reward)
        agent.stats.add(info)
        self.state.update(is_over=has_ended)
        if has_ended:
            agent.end(bool(terminated), bool(truncated), observation)
        else:
            agent.take_turn(observation, info)
        return not has_ended

    def flags(self, name: Hashable) -> tuple[bool, bool]:
        """Return whether the game has marked an agent as terminated, and as truncated."""
        terminated = getattr(self.env, "terminations", {}).get(name)
        truncated = getattr(self.env, "truncations", {}).get(name)
        return bool(terminated), bool(truncated)

    def end_absent(self, present: list[Hashable]) -> None:
        """End the agents that the game has removed without a last turn."""
        for name, agent in self.agents.items():
            if agent.has_joined and not agent.is_done and name not in present:
                agent.stats.add(getattr(self.env, "infos", {}).get(name, {}))
                agent.end(*self.flags(name), observation=None)

    def end_stuck_game(self) -> None:
        """End a game whose step(None) removes nobody, if all its agents have ended."""
        if not all(any(self.flags(name)) for name in self.present()):
            raise Refusal(
                f"the agent {self.env.agent_selection} has ended, but the turn stays with it; "
                "step(None) must remove it from `agents` and select another, as _was_dead_step does"
            )
        self.end_absent([])
