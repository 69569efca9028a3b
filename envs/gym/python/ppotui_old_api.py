"""Environments that were written for the old gym API, called as Gymnasium's are."""

from __future__ import annotations

import functools
import inspect
import re
import traceback
from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium import spaces
from ppotui_spaces import Refusal

REPLACE_GYM = "import gymnasium in place of gym, as in `import gymnasium as gym`"
OLD_PACKAGE = f"it uses the old gym package; {REPLACE_GYM}"
RESULTS = {
    "reset": "(observation, info)",
    "step": "(observation, reward, terminated, truncated, info)",
}


def fill_defaults(env: object) -> None:
    """Give an object the attributes that an environment usually inherits, if it lacks them."""
    defaults = {
        "unwrapped": env,
        "metadata": {},
        "spec": None,
        "render_mode": None,
        "close": lambda: None,
    }
    for name, default in defaults.items():
        if not hasattr(env, name):
            setattr(env, name, default)


class Adapter(gymnasium.Wrapper):  # type: ignore[misc]
    """Gymnasium's API for any object that has reset and step. Its attributes show through."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(gymnasium.Env())  # Gymnasium refuses to wrap any other class.
        self.env = env
        fill_defaults(env)

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[object, dict]:
        return reset(self.env, seed)

    def step(self, action: object) -> tuple:
        return five_values(self.env.step(action))

    def __getattr__(self, name: str) -> object:
        return getattr(self.__dict__.get("env"), name)


def adapted(env: gymnasium.Env) -> gymnasium.Env:
    """Return an environment, in an adapter if its reset is the old API's."""
    return env if takes_seed(env) else Adapter(env)


def adapt_under_wrappers(env: gymnasium.Env) -> None:
    """Put an adapter wherever Gymnasium's own code would call an old environment."""
    for wrapper in reversed(layers(env)[:-1]):
        methods = type(wrapper).reset, type(wrapper).step
        calls_new_api = all(method.__module__.startswith("gymnasium.") for method in methods)
        if calls_new_api:
            wrapper.env = adapted(wrapper.env)


def check_package(space: spaces.Space) -> None:
    """Refuse a space of the old package's."""
    if any(base.__module__.startswith("gym.") for base in type(space).__mro__):
        raise Refusal(OLD_PACKAGE)


def reset_parameters(env: gymnasium.Env) -> tuple[bool, bool]:
    """Return whether an environment's reset names a seed, and whether it takes any keyword."""
    return seed_parameters(getattr(type(env), "reset", None))


@functools.lru_cache  # Reading a signature takes longer than many a reset.
def seed_parameters(method: Callable[..., object]) -> tuple[bool, bool]:
    try:
        parameters = inspect.signature(method).parameters
    except (TypeError, ValueError):  # It is compiled, or not the class's own.
        return False, True
    return "seed" in parameters, any(p.kind == p.VAR_KEYWORD for p in parameters.values())


def layers(env: gymnasium.Env) -> list[gymnasium.Env]:
    """Return an environment's wrappers from the outside in, and then the environment."""
    return [env, *layers(env.env)] if isinstance(env, gymnasium.Wrapper) else [env]


def takes_seed(env: gymnasium.Env) -> bool:
    """Report whether reset can be given a seed. A wrapper is taken to pass its keywords on."""
    for layer in layers(env):
        named, any_keyword = reset_parameters(layer)
        if named or not any_keyword:
            return named
    return True


def seed_before_reset(env: gymnasium.Env, seed: int) -> None:
    """Seed np_random, and call the outermost seed method, if there is one."""
    if isinstance(env.unwrapped, gymnasium.Env):
        gymnasium.Env.reset(env.unwrapped, seed=seed)
    for layer in layers(env):
        if (
            callable(getattr(type(layer), "seed", None))
            and inspect.signature(layer.seed).parameters
        ):
            layer.seed(seed)
            return


def has_info(result: Any, space: spaces.Space) -> bool:  # noqa: ANN401
    """Report whether what reset returned is (observation, info), and not an observation alone."""
    if not (isinstance(result, (tuple, list)) and len(result) == 2 and isinstance(result[1], dict)):
        return False
    if isinstance(space, spaces.Tuple) and len(space) == 2 and isinstance(space[1], spaces.Dict):
        return has_info(result[0], space[0])  # The observation itself looks like such a pair.
    return True


def reset(env: gymnasium.Env, seed: int | None) -> tuple[object, dict]:
    """Start an episode with a seed, and return the observation and the info."""
    keywords = {"seed": seed} if takes_seed(env) else {}
    names_seed = keywords and any(reset_parameters(layer)[0] for layer in layers(env))
    if seed is not None and not names_seed:
        seed_before_reset(env, seed)
    result = env.reset(**keywords)
    if has_info(result, env.observation_space):
        return result[0], result[1]
    if result is None or (isinstance(result, tuple) and any(part is None for part in result)):
        raise Refusal(f"reset must return {RESULTS['reset']}, where info is a dict")
    return result, {}


def five_values(result: Any) -> tuple:  # noqa: ANN401
    """Return what step gave as (observation, reward, terminated, truncated, info)."""
    count = len(result) if isinstance(result, (tuple, list)) else 0
    if count == 5:
        return tuple(result)
    # A flag in the last place is truncated, from a step that has left out its info.
    if count != 4 or not (result[3] is None or isinstance(result[3], dict)):
        raise Refusal(f"step must return {RESULTS['step']}")
    observation, reward, done, info = result
    info = info or {}
    if info.get("TimeLimit.truncated"):
        return observation, reward, False, done, info
    return observation, reward, done, False, info


def change_to_make(error: BaseException) -> str | None:
    """Return the way out, if an error comes of a wrapper that expects the other API."""
    if not isinstance(error, (TypeError, ValueError)) or "unpack" not in str(error):
        return None
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    call = re.search(r"(?:env|super\(\))\.(reset|step)\(", line)
    if not call:
        return None
    return f"in the environment and each wrapper, {call[1]} must return {RESULTS[call[1]]}"


def render_modes(env: gymnasium.Env) -> list[str]:
    return list(env.metadata.get("render_modes") or env.metadata.get("render.modes") or ())


def render(env: gymnasium.Env) -> object:
    """Return a frame. The old API gives render its mode with each call."""
    for layer in env, env.unwrapped:
        if "mode" in inspect.signature(layer.render).parameters:
            return layer.render(mode="rgb_array")
    return env.render()
