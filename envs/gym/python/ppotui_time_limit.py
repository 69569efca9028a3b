"""Time limits, which the trainer applies itself so that a setting can change them."""

from __future__ import annotations

import sys

import gymnasium
from gymnasium.wrappers import OrderEnforcing, TimeLimit

STEPWISE = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper, gymnasium.RewardWrapper)
# Gymnasium's other wrappers that take one step for each of theirs, and need not see its end.
STEPWISE_NAMES = ("FrameStackObservation", "NormalizeObservation", "NormalizeReward")


def only_checks(env: gymnasium.Env) -> bool:
    """Report whether an environment is a wrapper that checks how it is used, and no more."""
    # The checker's module differs between versions.
    return isinstance(env, OrderEnforcing) or type(env).__name__ == "PassiveEnvChecker"


def is_stepwise(wrapper: gymnasium.Env) -> bool:
    """Report whether a wrapper is known to pass each step on as one."""
    if not isinstance(wrapper, gymnasium.Wrapper):
        return False
    step = type(wrapper).step
    if not step.__module__.startswith("gymnasium."):
        return False
    is_listed = isinstance(wrapper, (TimeLimit, *STEPWISE)) or only_checks(wrapper)
    return is_listed or step is gymnasium.Wrapper.step or type(wrapper).__name__ in STEPWISE_NAMES


def lift(wrapper: TimeLimit) -> int:
    """Turn a limit off, and return what it was."""
    limit = int(wrapper._max_episode_steps)
    wrapper._max_episode_steps = sys.maxsize
    return limit


def lift_own_limit(env: gymnasium.Env) -> int:
    """Turn off the limit that an environment was made with, and return it, or 0.

    A limit under a wrapper that might repeat actions counts other steps, so it stays.
    """
    limits = []
    while isinstance(env, (TimeLimit, *STEPWISE)) or only_checks(env):
        if isinstance(env, TimeLimit):
            limits.append(lift(env))
        env = env.env
    return limits[0] if limits else 0


def lift_wrapped_limit(env: gymnasium.Env, inner: gymnasium.Env) -> int:
    """Do the same for the wrappers that have been put around inner."""
    limits = []
    while env is not inner and is_stepwise(env):
        if isinstance(env, TimeLimit):
            limits.append(lift(env))
        env = env.env
    return min(limits, default=0)
