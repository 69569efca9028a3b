"""Make Stable-Baselines3 models to import, or compare their runs with them.

sb3_models.py make           writes the models in the working directory
sb3_models.py compare NAME…  prints a JSON object for each, from NAME.jsonl and runs/NAME
"""

import json
import os
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from safetensors.torch import load_file
from sb3_spaces import Spaces
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

# Each model's file, its VecNormalize file, and the environment that it is imported for.
IMPORTED: dict[str, tuple[str, str | None, Callable[[], gym.Env]]] = {
    "pendulum": (
        "logs/rl_model_128_steps",
        "logs/rl_model_vecnormalize_128_steps.pkl",
        lambda: gym.make("Pendulum-v1"),
    ),
    "cartpole": ("cartpole", None, lambda: gym.make("CartPole-v1")),
    "dict": ("dict", "dict.pkl", lambda: Spaces("reversed", "box")),
    "image": ("image", None, lambda: Spaces("image", "binary")),
    "choices": ("choices", None, lambda: Spaces("choices", "choices")),
}


class Doubling(FlattenExtractor):  # type: ignore[misc]
    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return 2 * observations


class OwnPolicy(ActorCriticPolicy):  # type: ignore[misc]
    pass


class Trap:
    """Makes a directory when it is unpickled."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return os.mkdir, ("sprung",)


def ppo(env: object, policy: object = "MlpPolicy", **policy_kwargs: object) -> Any:  # noqa: ANN401
    return PPO(
        policy, env, n_steps=32, batch_size=16, n_epochs=1, seed=1, policy_kwargs=policy_kwargs
    )


def train(model: Any, callback: object = None) -> Any:  # noqa: ANN401
    """Train for a moment, from weights that give actions of all kinds."""
    with torch.no_grad():
        model.policy.action_net.weight.normal_(0, 0.5)
    return model.learn(128, callback)


def make_supported() -> None:
    env = VecNormalize(make_vec_env("Pendulum-v1", 2), clip_obs=1.2, epsilon=0.01)
    layers = {"net_arch": {"pi": [16, 8], "vf": []}, "activation_fn": nn.ReLU}
    model = PPO(
        "MlpPolicy", env, 1e-3, 32, 16, 2, gamma=0.9, clip_range=0.3, seed=1, policy_kwargs=layers
    )
    train(model, CheckpointCallback(32, "logs", save_vecnormalize=True))

    train(A2C("MlpPolicy", "CartPole-v1", seed=1)).save("cartpole")

    env = VecNormalize(make_vec_env(lambda: Spaces("dict", "box")), norm_obs_keys=["speed"])
    model = ppo(env, "MultiInputPolicy", net_arch=[12], activation_fn=nn.ELU, log_std_init=-1)
    with torch.no_grad():  # The key that is not normalised has large values.
        model.policy.mlp_extractor.policy_net[0].weight[:, 6:8] /= 50
    train(model).save("dict")
    env.reset_infos = [Trap()]
    env.save("dict.pkl")

    model = train(ppo(Spaces("image", "binary")))
    with torch.no_grad():  # Pixels are far from 0, so the same actions would always win.
        model.policy.mlp_extractor.policy_net[0].bias -= (
            model.policy.mlp_extractor.policy_net[0].weight.sum(1) / 2
        )
    model.learning_rate = Trap()
    model.save("trapped")
    model.learning_rate = lambda progress: progress * 1e-3
    model.save("image")

    train(ppo(Spaces("choices", "choices"), net_arch=[])).save("choices")


def make_unsupported() -> None:
    for algorithm, env in (SAC, "Pendulum-v1"), (TD3, "Pendulum-v1"), (DQN, "CartPole-v1"):
        small = {"buffer_size": 1, "policy_kwargs": {"net_arch": [2]}}
        algorithm("MlpPolicy", env, **small).save(algorithm.__name__.lower())
    PPO("MlpPolicy", "Pendulum-v1", use_sde=True).save("sde")
    PPO("MlpPolicy", "Pendulum-v1", use_sde=True, policy_kwargs={"squash_output": True}).save(
        "squash"
    )
    ppo(Spaces("camera", "binary"), "CnnPolicy", ortho_init=False).save("cnn")
    ppo("CartPole-v1", features_extractor_class=Doubling).save("extractor")
    ppo("CartPole-v1", OwnPolicy).save("custom")
    ppo("CartPole-v1", activation_fn=nn.GELU).save("gelu")
    ppo(Spaces("choices", "offset")).save("offset")

    model = ppo("CartPole-v1")
    model.policy.mlp_extractor.shared_net = nn.Sequential(nn.Linear(4, 4))  # as before version 1.8
    model.save("shared")
    whole = Path("cartpole.zip").read_bytes()
    Path("short.zip").write_bytes(whole[: len(whole) // 2])
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr("notes.txt", "no model")


def critic_values(tensors: dict[str, torch.Tensor], obs: np.ndarray, activation: nn.Module) -> Any:  # noqa: ANN401
    """Return the values that a checkpoint's critic gives some flat observations."""
    x = torch.tensor(obs)
    if "obs_norm.mean" in tensors:
        x = (x - tensors["obs_norm.mean"]) / (
            tensors["obs_norm.var"] + tensors["obs_norm.epsilon"]
        ).sqrt()
        x = x.clamp(-tensors["obs_norm.clip"], tensors["obs_norm.clip"])
    count = sum(name.startswith("critic.") for name in tensors) // 2
    for i in range(count):
        x = activation(x) if i else x.float()
        x = nn.functional.linear(x, tensors[f"critic.{i}.weight"], tensors[f"critic.{i}.bias"])
    return x.numpy()


def compare(name: str) -> dict[str, float]:
    """Return how far a run is from its model, and how many distinct actions it took."""
    path, normalizer_path, make_env = IMPORTED[name]
    model = (A2C if name == "cartpole" else PPO).load(path)
    steps = [json.loads(line) for line in Path(f"{name}.jsonl").read_text().splitlines()]
    flat = np.array([step["obs"] for step in steps])
    recorded = np.array([step["action"] for step in steps]).reshape(len(steps), -1)
    tensors = load_file(f"runs/{name}/checkpoints/final.safetensors")

    space = make_env().observation_space
    observations = [gym.spaces.unflatten(space, row) for row in flat]
    other_error = 0.0
    if normalizer_path:
        normalizer = VecNormalize.load(normalizer_path, make_vec_env(make_env))
        observations = [normalizer.normalize_obs(obs) for obs in observations]
        other_error = abs(tensors["reward_norm.var"].item() - normalizer.ret_rms.var)
    if hasattr(model.policy, "log_std"):
        other_error += (tensors["actor.log_std"] - model.policy.log_std).abs().max().item()

    actions = [model.predict(obs, deterministic=True)[0].ravel() for obs in observations]
    inputs = [model.policy.obs_to_tensor(obs)[0] for obs in observations]
    values = [model.policy.predict_values(obs)[0].detach().numpy() for obs in inputs]
    own_values = critic_values(tensors, flat, model.policy.activation_fn())
    return {
        "action": float(np.abs(recorded - actions).max()),
        "value": float(np.abs(own_values - values).max()),
        "other": float(other_error),
        "distinct": len(np.unique(recorded, axis=0)),
    }


if __name__ == "__main__":
    torch.set_num_threads(1)
    if sys.argv[1] == "make":
        make_supported()
        make_unsupported()
    for run in sys.argv[2:]:
        print(json.dumps(compare(run)))
