"""What a pettingzoo: id names: a module or a file, or a class, a function or an id within one."""

from __future__ import annotations

import difflib
import functools
import importlib.util
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import gymnasium
from ppotui_maker import Factory, has_id, import_source, listed, wrong_name
from ppotui_spaces import Refusal

if TYPE_CHECKING:
    from types import ModuleType

PACKAGE = "pettingzoo"
# PettingZoo's modules are named like tictactoe_v3.
ZOO_MODULE = re.compile(r"[\w.]+_v\d+")
# Its registry calls the same game classic/tictactoe-v3.
REGISTRY_ID = re.compile(r"(atari|butterfly|classic|mpe|sisl)/(\w+)[-_](v\d+)")
NOT_INSTALLED = (
    f"{sys.executable} has no PettingZoo; install it with `pip install {PACKAGE}`, "
    "or choose another Python with --python"
)


def is_for_gymnasium(what: str) -> Refusal:
    return Refusal(
        f"{what} is for one agent, with Gymnasium's API; write gym: in place of pettingzoo:"
    )


def looks_like_game(env_id: str) -> bool:
    return bool(ZOO_MODULE.fullmatch(env_id) or REGISTRY_ID.fullmatch(env_id))


def games_in(package: str) -> list[str]:
    """Return the modules of an installed package that are named like games. None is imported."""
    spec = importlib.util.find_spec(package) if package.isidentifier() else None
    names = []
    for directory in map(Path, (spec and spec.submodule_search_locations) or ()):
        for path in [*directory.glob("*.py"), *directory.glob("*/*.py")]:
            names.append(".".join([package, *path.relative_to(directory).with_suffix("").parts]))
    return sorted(filter(ZOO_MODULE.fullmatch, names))


def suggest(source: str, games: list[str]) -> str | None:
    """Return a hint at the game whose name is closest to a module's, if any is close."""
    by_last_name = {game.rpartition(".")[2]: game for game in games}
    closest = difflib.get_close_matches(re.split("[./]", source)[-1], by_last_name, n=1)
    return f"did you mean pettingzoo:{by_last_name[closest[0]]}?" if closest else None


def choose_from(source: str, games: list[str]) -> str:
    """Return a hint at the games that a module may have been meant for."""
    within = [game for game in games if game.startswith(f"{source}.")]
    closest = None if within else suggest(source, games)
    return closest or f"name one of the games: {listed(within or games)}"


def no_such_module(source: str) -> Refusal:
    package = source.partition(".")[0]
    if package == PACKAGE and not importlib.util.find_spec(PACKAGE):
        return Refusal(NOT_INSTALLED)
    games = games_in(package)
    hint = choose_from(source, games) if games else suggest(source, games_in(PACKAGE))
    if hint:
        return Refusal(f"there is no module {source}; {hint}")
    return Refusal(
        f"{sys.executable} has no module {source}; install its package, or name a module in full, "
        f"as in pettingzoo:{PACKAGE}.classic.tictactoe_v3, or a file, as pettingzoo:FILE.py:NAME"
    )


def import_game(source: str) -> ModuleType:
    try:
        return import_source(source)
    except ModuleNotFoundError as error:
        if f"{source}.".startswith(f"{error.name}."):
            raise no_such_module(source) from None
        if error.name == PACKAGE:
            raise Refusal(NOT_INSTALLED) from None
        raise


def constructors_in(module: object) -> list[Factory]:
    """Return the constructors that a module has under the usual names."""
    turn_based = "env" if callable(getattr(module, "env", None)) else "raw_env"
    functions = {name: getattr(module, name, None) for name in ("parallel_env", turn_based)}
    return [Factory(name, function) for name, function in functions.items() if callable(function)]


def registered(name: str) -> list[Factory]:
    """Return the constructors that PettingZoo's registry has for an id, if that is in use."""
    package = sys.modules.get(PACKAGE)
    key = re.sub(r"_(v\d+)$", r"-\1", name)
    factories = []
    for kind in "parallel", "aec":
        registry = getattr(package, f"{kind}_registry", {})
        if key in registry:
            factories.append(Factory(f"the {kind} {name}", registry[key].make))
    return factories


@functools.lru_cache  # A file runs once in each process.
def find_factories(env_id: str) -> list[Factory]:
    """Return what makes the game of an id. Of two, the first is parallel, and steps faster."""
    source, colon, name = env_id.rpartition(":")
    if not colon:
        if env_id in gymnasium.envs.registry:
            raise is_for_gymnasium(env_id)
        registry_id = REGISTRY_ID.fullmatch(env_id)
        source = registry_id.expand(rf"{PACKAGE}.\1.\2_\3") if registry_id else env_id
        name = ""
    module = import_game(source)

    found = getattr(module, name, None) if name else module
    if callable(found):
        return [Factory(name, found)]
    factories = constructors_in(found) or registered(name)
    if factories:
        return factories
    if has_id(gymnasium.envs.registry, name):
        raise is_for_gymnasium(name)
    games = games_in(source.partition(".")[0]) if hasattr(module, "__path__") else []
    if games and not name:
        raise Refusal(f"{source} is a package; {choose_from(source, games)}")
    raise wrong_name(source, name, module, [])
