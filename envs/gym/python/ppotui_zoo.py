"""One PettingZoo game, called as ppotui needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ppotui_builder import diverged, divergences
from ppotui_instance import PROBE_SEED, BaseInstance, step_seconds
from ppotui_single import HEAD
from ppotui_zoo_parallel import Parallel
from ppotui_zoo_turns import TurnBased

if TYPE_CHECKING:
    from ppotui_spaces import Array
    from ppotui_zoo_builder import ZooBuilder
    from ppotui_zoo_game import Game


class MultiAgent(BaseInstance):
    """Serves a game. reset and step append its outcome, and each agent's, to a reply's data."""

    builder: ZooBuilder
    game: Game

    def prepare(self) -> None:
        self.random.seed(PROBE_SEED)
        api = TurnBased if callable(getattr(self.env, "last", None)) else Parallel
        self.game = api(self.env, self.request)

    def describe(self) -> dict[str, object]:
        """Return the description that wire.go reads."""
        return {
            "roles": [agent.describe() for agent in self.game.agents.values()],
            "turns": isinstance(self.game, TurnBased),
            "notes": self.builder.notes + self.game.state.notes,
            "time_limit": self.time_limit,
            "step_seconds": step_seconds(self.env),
        }

    def reset(self, seed: int, data: bytearray) -> None:
        self.seed = seed
        self.random.seed(seed)
        divergences.clear()
        self.game.reset(seed)
        data += self.pack(is_over=False)

    def step(self, action: tuple[Array, Array], data: bytearray) -> None:
        """Take a joint action: all the agents' values, and all their choices."""
        self.seed = None
        self.random.activate()
        self.game.step(*action)
        if divergences:
            raise diverged()
        if self.game.is_over():
            self.game.end_the_rest()
            data += self.pack(is_over=True) + self.game.pack_stats()
        else:
            data += self.pack(is_over=False)

    def pack(self, is_over: bool) -> bytes:
        outcomes = [agent.pack() for agent in self.game.agents.values()]
        return HEAD.pack(0, is_over, False) + b"".join(outcomes)

    def pack_stats(self, _lane: int) -> bytes:
        return self.game.pack_stats()

    def picture(self) -> object:
        return self.env.render()

    def close(self) -> None:
        vars(self).pop("game", None)
        super().close()
