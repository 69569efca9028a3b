"""Makes a PettingZoo game from a make request: its id, its arguments and its wrappers."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, TypeVar

import gymnasium
from gymnasium.vector import VectorEnv
from ppotui_builder import BaseBuilder, closed_on_failure
from ppotui_old_api import fill_defaults
from ppotui_spaces import Refusal
from ppotui_wrappers import NamedWrapper
from ppotui_zoo_maker import find_factories, is_for_gymnasium

if TYPE_CHECKING:
    from collections.abc import Callable

    from ppotui_builder import Request
    from ppotui_maker import Factory
    from ppotui_zoo_agent import GameEnv

Hosted = TypeVar("Hosted")


def is_single_agent(env: GameEnv) -> bool:
    """Report whether an environment has one space, where a game has one for each agent."""
    has_one_space = isinstance(getattr(env, "action_space", None), gymnasium.Space)
    return isinstance(env, VectorEnv) or (has_one_space and not hasattr(env, "possible_agents"))


def check_wrapper(wrapper: NamedWrapper) -> None:
    function = wrapper.function
    if inspect.isclass(function) and issubclass(function, (gymnasium.Wrapper, VectorEnv)):
        raise Refusal(
            f"the wrapper {wrapper.text} is Gymnasium's, for one agent; "
            "a pettingzoo: environment takes wrappers of the whole game, such as SuperSuit's"
        )


class ZooBuilder(BaseBuilder):
    """Makes a game with PettingZoo's API, parallel or turn-based."""

    def __init__(self, name: str, request: Request) -> None:
        super().__init__(request)
        self.factories = find_factories(name)
        self.wrappers = [NamedWrapper(text) for text in request["wrappers"] or ()]
        for wrapper in self.wrappers:
            check_wrapper(wrapper)
        self.time_limit = self.factories[0].take_limit(self.keywords)
        self.notes: list[str] = []

    def first_that_works(self, host: Callable[[GameEnv, ZooBuilder], Hosted]) -> Hosted:
        """Host the game, in its turn-based form if the parallel one or a wrapper of it fails."""
        best, *others = self.factories
        try:
            return host(self.construct_with(best), self)
        except Exception as failure:
            if not others:
                raise
            cause = f"{type(failure).__name__}: {failure}".splitlines()[0]
            self.notes.append(
                f"it is made by {others[0].name}, since {best.name} failed with {cause:.200}"
            )
            try:
                return host(self.construct_with(others[0]), self)
            except Exception:
                raise failure from None

    def construct_with(self, factory: Factory) -> GameEnv:
        self.maker = lambda **keywords: factory.call(keywords)
        return self.construct()

    def finish(self, env: GameEnv) -> tuple[GameEnv, int]:
        fill_defaults(env)
        for wrapper in self.wrappers:
            with closed_on_failure(env):
                env = wrapper.call(env)
            fill_defaults(env)
        with closed_on_failure(env):
            if is_single_agent(env):
                raise is_for_gymnasium(type(env).__name__)
        return env, self.time_limit
