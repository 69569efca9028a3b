"""What an id names: a registered environment, or a class or a factory in a module or a file."""

from __future__ import annotations

import difflib
import functools
import importlib
import importlib.util
import inspect
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import gymnasium
from gymnasium.envs.registration import registry
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import TimeLimit
from ppotui_arguments import signature_of
from ppotui_old_api import OLD_PACKAGE, REPLACE_GYM, Adapter
from ppotui_spaces import Refusal

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import ModuleType

    # It takes the env-args as keywords.
    Maker = Callable[..., gymnasium.Env]

MOST_LISTED = 20
# A module imports base classes from these, which are not its own environments.
LIBRARIES = ("gym.", "gymnasium.", "pettingzoo.utils.")


def name_in_package(path: Path) -> str | None:
    """Return the dotted name of a file in a package, and put that package on the path."""
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    parts = path.relative_to(root).with_suffix("").parts
    if len(parts) == 1 or any("." in part for part in parts):
        return None
    sys.path.insert(0, str(root))
    package = importlib.util.find_spec(parts[0])
    if not package or package.origin != str(root / parts[0] / "__init__.py"):
        return None  # Another module has the package's name.
    return ".".join(part for part in parts if part != "__init__")


def import_file(file: str) -> ModuleType:
    """Import a file once, with its directory on the path and no arguments, as `python FILE` has."""
    path = Path(file).resolve()
    name = path.stem.replace(".", "_")
    while name in sys.modules:  # A random.py must not replace Python's own.
        if Path(getattr(sys.modules[name], "__file__", None) or "").resolve() == path:
            return sys.modules[name]
        name += "_"
    sys.argv = [file]
    dotted = name_in_package(path)
    # A package comes before its own directory, which may hold a file of the same name.
    sys.path.insert(1 if dotted else 0, str(path.parent))
    if dotted:
        return importlib.import_module(dotted)
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader  # Any name that ends in .py has both.
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def import_source(source: str) -> ModuleType:
    """Import a module, or a file if the name ends in .py."""
    try:
        return import_file(source) if source.endswith(".py") else importlib.import_module(source)
    except ModuleNotFoundError as error:
        if error.name == "gym":
            raise Refusal(OLD_PACKAGE) from None
        raise


def has_id(ids: Iterable[str], name: str) -> bool:
    """Report whether a name is one of some ids, with or without its version."""
    return any(name in (key, re.sub(r"-v\d+$", "", key)) for key in ids)


def with_version(name: str) -> str:
    """Return the id that Gymnasium would take for a name, which it does with a warning."""
    matches = [re.fullmatch(re.escape(name) + r"-v(\d+)", key) for key in registry]
    versions = [int(match[1]) for match in matches if match]
    return f"{name}-v{max(versions)}" if versions else name


def has_env_methods(value: object) -> bool:
    return all(callable(getattr(value, method, None)) for method in ("reset", "step"))


def listed(names: list[str]) -> str:
    more = len(names) - MOST_LISTED
    return ", ".join(names[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def why_not_found(source: str, name: str, module: ModuleType) -> str:
    title = Path(source).name
    if not name:
        return f"add :NAME to choose from {title}"
    if getattr(module, name, None) is None:
        return f"{title} has no {name}"
    return f"{title} has {name}, but not as a class or a function"


def wrong_name(source: str, name: str, module: ModuleType, ids: list[str]) -> Refusal:
    """Return a refusal that lists what a module has. ids are those that it registers."""
    cause = why_not_found(source, name, module)
    environments = list(ids)
    functions = []
    for key, value in vars(module).items():
        if inspect.isclass(value) and has_env_methods(value):
            is_library = value.__module__.startswith(LIBRARIES)
            if not is_library and not issubclass(value, gymnasium.Wrapper):
                environments.append(key)
        elif inspect.isfunction(value) and value.__module__ == module.__name__:
            functions.append(key)
    closest = difflib.get_close_matches(name, environments)
    environments.sort(key=lambda key: key not in closest)

    if environments:
        message = f"{cause}; its environments are {listed(environments)}"
    else:
        message = f"{cause}; it registers no id, and has no class with reset and step"
    if functions:
        message += f"; its functions are {listed(functions)}"
    if "gym" in sys.modules and not ids:
        message += f"; to register an id, {REPLACE_GYM}"
    return Refusal(message)


def check_arguments(name: str, signature: inspect.Signature, keywords: dict[str, object]) -> None:
    """Refuse env-args that a class or a factory does not take, or the lack of one that it needs."""
    try:
        signature.bind(**keywords)
    except TypeError as error:
        takes = ", ".join(signature.parameters)
        advice = f"it takes {takes}, each as --env-arg KEY=VALUE" if takes else "it takes none"
        raise Refusal(f"the arguments do not fit {name}: {error}; {advice}") from None


class Factory:
    """Makes an environment that is not registered. Like gymnasium.make, it can add a time limit."""

    def __init__(self, name: str, function: Maker) -> None:
        self.name, self.function = name, function
        self.signature = signature_of(function)
        # Of a function, this is known only once it has been called.
        self.makes_batches = inspect.isclass(function) and issubclass(function, VectorEnv)

    def __call__(self, /, **keywords: object) -> gymnasium.Env:
        limit = self.take_limit(keywords)
        env = self.call(keywords)
        self.makes_batches = isinstance(env, VectorEnv)
        if self.makes_batches and limit:
            env.close()
            raise Refusal(
                f"{self.name} takes no max_episode_steps; for a VectorEnv, use --time-limit"
            )
        if not isinstance(env, (gymnasium.Env, VectorEnv)):
            env = Adapter(env)
        return TimeLimit(env, limit) if limit else env

    def take_limit(self, keywords: dict[str, object]) -> int:
        """Remove and return max_episode_steps, unless the function takes it. 0 means none."""
        if "max_episode_steps" in self.signature.parameters:
            return 0
        limit = keywords.pop("max_episode_steps", None)
        if limit is None:
            return 0
        if type(limit) is not int or limit < 1:
            raise Refusal(f"max_episode_steps is {limit!r:.40}; give a whole number of 1 or more")
        return limit

    def call(self, keywords: dict[str, object]) -> gymnasium.Env:
        """Return what the function makes, if that has reset and step."""
        checked = dict(keywords)
        if "render_mode" not in self.signature.parameters:
            checked.pop("render_mode", None)
        check_arguments(self.name, self.signature, checked)
        env = self.function(**keywords)
        if inspect.isclass(env) or not has_env_methods(env):
            made = f"{self.name} made {env!r:.60}"
            raise Refusal(f"{made}, which is not an environment with reset and step")
        return env


def registered(name: str) -> Maker:
    # Its module is imported now, so that the first instance starts like all the others.
    entry_point = getattr(registry.get(name), "entry_point", None)
    if isinstance(entry_point, str):
        import_source(entry_point.partition(":")[0])
    # Observations are checked as they are written, and more strictly.
    return functools.partial(gymnasium.make, name, disable_env_checker=True)


@functools.lru_cache  # A file runs once in each process.
def find_maker(env_id: str) -> Maker:
    """Return what makes the environment of an id: ID, MODULE:NAME or FILE.py:NAME."""
    source, _, name = env_id.rpartition(":")
    if not source:
        return registered(name)
    is_file = source.endswith(".py")
    earlier_ids = set(registry)
    module = import_source(source)
    own_ids = [key for key in registry if key not in earlier_ids]
    factory = getattr(module, name, None)

    # A file's own Pendulum is not Gymnasium's Pendulum-v1.
    if has_id(own_ids if is_file and callable(factory) else registry, name):
        if callable(factory) and not has_id(own_ids, name):
            print(f"{name} is a registered id, which wins; for the class, write gym:FILE.py:{name}")
        return registered(with_version(name))
    if callable(factory):
        return Factory(name, factory)

    raise wrong_name(source, name, module, own_ids)
