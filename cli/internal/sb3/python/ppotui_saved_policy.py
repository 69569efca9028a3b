"""The policy in a Stable-Baselines3 model: whether ppotui has its like, and its layers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from ppotui_pickles import Refusal, class_of

if TYPE_CHECKING:
    from ppotui_pickles import Array
    from ppotui_saved_spaces import Part

    # A layer is its weight and its bias.
    Layer = tuple[Array, Array]

PACKAGES = ("stable_baselines3", "sb3_contrib")
PLAIN_POLICIES = ("ActorCriticPolicy", "MultiInputActorCriticPolicy")
MASKABLE_POLICIES = ("MaskableActorCriticPolicy", "MaskableMultiInputActorCriticPolicy")
FLATTENING_EXTRACTORS = ("FlattenExtractor", "CombinedExtractor")
ACTIVATIONS = ("Tanh", "ReLU", "ELU")
# The algorithms that keep their policies in a module of their own.
ALGORITHMS = {
    "sac": "SAC",
    "td3": "TD3 or DDPG",
    "dqn": "DQN",
    "tqc": "TQC",
    "qrdqn": "QR-DQN",
    "crossq": "CrossQ",
    "ars": "ARS",
    "recurrent": "RecurrentPPO",
}
SUPPORTED = "only PPO, MaskablePPO, A2C and TRPO with a perceptron can be imported"


def unsupported(what: str) -> Refusal:
    return Refusal(f"{what}, which is not supported; {SUPPORTED}")


def check_class(policy_class: Any) -> None:  # noqa: ANN401
    package, name = class_of(policy_class)
    if package not in PACKAGES:
        raise unsupported(f"has the custom policy {name}")
    for module in policy_class.module.split("."):
        if module in ALGORITHMS:
            raise unsupported(f"is a model of {ALGORITHMS[module]}")
    if name.endswith("CnnPolicy"):
        raise unsupported("has a CnnPolicy")
    if name not in PLAIN_POLICIES + MASKABLE_POLICIES:
        raise unsupported(f"has the policy {name}")


def check_options(options: dict[str, Any], use_sde: bool) -> None:
    """Refuse the policy_kwargs that make a policy act in a way that ppotui's cannot."""
    if options.get("squash_output"):
        raise unsupported("has gSDE with squash_output" if use_sde else "has squash_output")
    if use_sde:
        raise unsupported("has gSDE (use_sde)")
    if "features_extractor_class" in options:
        package, name = class_of(options["features_extractor_class"])
        if package not in PACKAGES or name not in FLATTENING_EXTRACTORS:
            raise unsupported(f"has the features extractor {name}")


def read_activation(options: dict[str, Any]) -> str:
    if "activation_fn" not in options:
        return "tanh"
    activation = options["activation_fn"]
    package, name = class_of(activation)
    if package == "torch" and name in ACTIVATIONS:
        return name.lower()
    what = (
        f"the activation {name}" if isinstance(activation, type) else "a function as activation_fn"
    )
    raise Refusal(f"has {what}, which is not supported; ppotui has torch.nn's Tanh, ReLU and ELU")


def check_tensors(tensors: dict[str, Array]) -> None:
    """Refuse layers beyond two separate perceptrons, and weights that are not finite."""
    known = ("mlp_extractor.policy_net.", "mlp_extractor.value_net.", "action_net.", "value_net.")
    for name, tensor in tensors.items():
        if name.startswith("mlp_extractor.shared_net."):
            raise unsupported("has shared layers in its net_arch")
        if ".cnn." in name:
            raise unsupported("reads an image with NatureCNN")
        if not name.startswith(known) and name != "log_std":
            raise unsupported(f"has the parameter {name}")
        if not np.all(np.isfinite(tensor)):
            raise Refusal(f"has NaN or infinity in {name}, so its training had diverged")


def read_perceptron(tensors: dict[str, Array], hidden: str, head: str) -> list[Layer]:
    """Return the layers of the actor or of the critic. Every other module is an activation."""
    count = sum(name.startswith(hidden) and name.endswith(".weight") for name in tensors)
    names = [f"{hidden}.{2 * i}" for i in range(count)] + [head]
    return [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]


def with_two_logits(head: Layer) -> Layer:
    """Turn each Bernoulli logit x into the logits 0 and x of a choice, which mean the same."""
    weight, bias = (np.repeat(array, 2, axis=0) for array in head)
    weight[::2] = 0
    bias[::2] = 0
    return weight, bias


def with_image_scale(first: Layer, parts: list[Part]) -> Layer:
    """Move the division of an image by 255 into the weights that read it."""
    weight, bias = first
    divisors = [np.full(part.size, 255 if part.is_image else 1) for part in parts]
    return weight / np.concatenate(divisors), bias


def describe_layers(layers: list[Layer]) -> list[dict[str, object]]:
    return [{"weight": weight.tolist(), "bias": bias.tolist()} for weight, bias in layers]
