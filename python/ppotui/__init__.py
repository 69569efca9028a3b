"""Policies that ppotui has trained, with Stable-Baselines3's predict.

policy = ppotui.load("runs/hopper")
action, state = policy.predict(observation, deterministic=True)
"""

from ppotui._load import load
from ppotui._policy import Policy, State

__all__ = ["Policy", "State", "load"]
