"""The wrappers that a user names: MODULE:NAME, FILE.py:NAME or MODULE.NAME, with any arguments."""

from __future__ import annotations

import difflib
import inspect
import os
import re
from typing import TYPE_CHECKING

import gymnasium
from gymnasium.vector import VectorEnv
from ppotui_arguments import call_arguments, signature_of
from ppotui_maker import has_env_methods, import_source, listed
from ppotui_old_api import Adapter, adapted
from ppotui_spaces import Refusal

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

# The groups are the module or the file, the name, and the arguments in their brackets.
FORMS = (
    re.compile(r"(\w[\w.]*):([\w.]+)\s*(\(.*)?", re.DOTALL),
    re.compile(r"(\w[\w.]*)\.(?!py\b)(\w+)\s*(\(.*)?", re.DOTALL),
    re.compile(r"(.+?\.py):([\w.]+)\s*(\(.*)?", re.DOTALL),
)


def split(text: str) -> tuple[str, str, str]:
    for form in FORMS:
        match = form.fullmatch(text.strip())
        if match:
            return match[1], match[2], match[3] or "()"
    raise Refusal("write MODULE:NAME or FILE.py:NAME, as in gymnasium.wrappers:ClipAction")


def find_module(source: str) -> ModuleType:
    if source.endswith(".py") and not os.path.isfile(source):
        raise Refusal("there is no such file")
    try:
        return import_source(source)
    except ModuleNotFoundError as error:
        if f"{source}.".startswith(f"{error.name}."):
            raise Refusal(f"there is no module {error.name}") from None
        raise


def is_wrapper_class(value: type) -> bool:
    """Report whether a class is a Gymnasium wrapper, or like PettingZoo's in taking an env."""
    if issubclass(value, gymnasium.Wrapper):
        return True
    is_like_one = has_env_methods(value) and "env" in signature_of(value).parameters
    return is_like_one and not issubclass(value, VectorEnv)


def wrappers_in(module: ModuleType) -> list[str]:
    """Return the names of a module's wrapper classes, and of its own functions."""
    names = []
    for name, value in vars(module).items():
        is_wrapper = inspect.isclass(value) and is_wrapper_class(value)
        is_own_function = inspect.isfunction(value) and value.__module__ == module.__name__
        if (is_wrapper or is_own_function) and not name.startswith("_"):
            names.append(name)
    return names


def find_callable(source: str, name: str) -> Callable[..., object]:
    module = find_module(source)
    title = os.path.basename(source)
    found: object = module
    for part in name.split("."):
        found = getattr(found, part, None)
    if callable(found):
        return found
    if found is not None:
        raise Refusal(f"{title} has {name}, but not as a class or a function")
    names = wrappers_in(module)
    closest = difflib.get_close_matches(name, names)
    if closest:
        raise Refusal(f"{title} has no {name}; did you mean {' or '.join(closest)}?")
    raise Refusal(f"{title} has no {name}" + (f"; it has {listed(names)}" if names else ""))


class NamedWrapper:
    """A class or a function that takes an environment, and the text of its other arguments."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            source, name, self.arguments = split(text)
            self.function = find_callable(source, name)
            self.check_arguments()
        except Refusal as refusal:
            raise Refusal(f"the wrapper {text}: {refusal}") from None

    def check_arguments(self) -> None:
        positional, keywords = call_arguments(self.arguments)
        signature = signature_of(self.function)
        if not signature.parameters:
            raise Refusal("it must take the environment as its first argument")
        try:
            signature.bind(None, *positional, **keywords)
        except TypeError as error:
            takes = ", ".join(list(signature.parameters)[1:]) or "nothing"
            raise Refusal(f"{error}; after the environment it takes {takes}") from None

    def wrong_kind(self, is_batch: bool) -> Refusal:
        if is_batch:
            cause = "is for a single environment; a VectorEnv takes gymnasium.wrappers.vector's"
        else:
            cause = "makes a VectorEnv, but the environment is a single one"
        return Refusal(f"the wrapper {self.text} {cause}")

    def call(self, env: gymnasium.Env) -> gymnasium.Env:
        """Return what the wrapper makes of an environment, if that has reset and step."""
        # They are read afresh, so that no two instances share a list.
        positional, keywords = call_arguments(self.arguments)
        wrapped = self.function(env, *positional, **keywords)
        if inspect.isclass(wrapped) or not has_env_methods(wrapped):
            raise Refusal(f"the wrapper {self.text} gave {wrapped!r:.60}, and not an environment")
        return wrapped

    def wrap(self, env: gymnasium.Env) -> gymnasium.Env:
        """Return an environment in this wrapper, which can count on Gymnasium's API."""
        is_batch = isinstance(env, VectorEnv)
        other_kind = gymnasium.Wrapper if is_batch else VectorEnv
        if inspect.isclass(self.function) and issubclass(self.function, other_kind):
            raise self.wrong_kind(is_batch)
        wrapped = self.call(adapted(env))
        if isinstance(wrapped, VectorEnv) != is_batch:
            raise self.wrong_kind(is_batch)
        return wrapped if is_batch or isinstance(wrapped, gymnasium.Env) else Adapter(wrapped)
