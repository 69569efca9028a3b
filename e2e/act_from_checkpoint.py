"""Act from a checkpoint with PyTorch's own modules, and compare with a recording.

Prints the largest difference between its actions and the recorded ones. The policy
must have tanh layers, square images if any, and continuous actions within a bound.
"""

import argparse
import base64
import json
import math
import sys
from collections import defaultdict
from typing import NotRequired, TypedDict

import torch
from safetensors.torch import load_file
from torch import nn

Tensors = dict[str, torch.Tensor]


class Step(TypedDict):
    episode: int
    agent: NotRequired[int]
    obs: list[float]
    image: NotRequired[str]
    action: list[float]
    reward: float


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


def layers(name: str, tensors: Tensors) -> list[Tensors]:
    return [found for i in range(len(tensors)) if (found := under(f"{name}.{i}.", tensors))]


def linear(x: torch.Tensor, tensors: Tensors) -> torch.Tensor:
    layer = nn.Linear(x.shape[1], len(tensors["bias"]))
    layer.load_state_dict(tensors)
    return layer.forward(x)


def vectors(tensors: Tensors, steps: list[Step], use_last_step: bool) -> torch.Tensor:
    x = torch.tensor([step["obs"] for step in steps], dtype=torch.float64)
    if norm := under("obs_norm.", tensors):
        if "squash" in norm:
            x = x / (1 + x.abs())
        std = (norm["var"] + norm.get("epsilon", 1e-8)).sqrt()
        clip = norm.get("clip", 10)
        x = ((x - norm["mean"]) / std).clamp(-clip, clip)
    if use_last_step:
        actions = torch.tensor([step["action"] for step in steps])
        outputs = (actions - tensors["action_map.center"]) / tensors["action_map.scale"]
        rewards = torch.tensor([[step["reward"]] for step in steps]).clamp(-10, 10)
        last = torch.cat([outputs, rewards], 1)
        x = torch.cat([x, torch.cat([torch.zeros_like(last[:1]), last[:-1]])], 1)
    return x.float()


def convolve(convolutions: list[Tensors], steps: list[Step]) -> torch.Tensor:
    """Return the images' features. Images, weights and features have channels last."""
    x = torch.tensor([list(base64.b64decode(step["image"])) for step in steps]) / 255
    depth = convolutions[0]["weight"].shape[3]
    side = math.isqrt(x.shape[1] // depth)
    x = x.view(-1, side, side, depth).permute(0, 3, 1, 2)
    for tensors, stride in zip(convolutions, (4, 2, 1), strict=False):
        weight = tensors["weight"].permute(0, 3, 1, 2)
        layer = nn.Conv2d(weight.shape[1], weight.shape[0], weight.shape[2], stride)
        layer.load_state_dict(tensors | {"weight": weight})
        x = layer(x).relu()
    return x.permute(0, 2, 3, 1).flatten(1)


def act(tensors: Tensors, steps: list[Step], use_last_step: bool) -> torch.Tensor:
    """Return the means of the actions in one agent's episode."""
    x = vectors(tensors, steps, use_last_step)
    encoder = under("encoder.", tensors)
    if convolutions := layers("conv", tensors):
        x = torch.cat([linear(convolve(convolutions, steps), encoder).relu(), x], 1)
    elif encoder:
        x = linear(x, encoder).tanh()
    if memory := under("lstm.", tensors):
        lstm = nn.LSTM(x.shape[1], memory["weight_hh_l0"].shape[1], len(memory) // 4)
        lstm.load_state_dict(memory)
        x = lstm(x)[0]
    *hidden, last = layers("actor", tensors)
    for layer in hidden:
        x = linear(x, layer).tanh()
    return tensors["action_map.center"] + tensors["action_map.scale"] * linear(x, last)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("recording")
    parser.add_argument("--bound", type=float, default=1)
    parser.add_argument("--use-last-action-reward", action="store_true")
    args = parser.parse_args()
    episodes = defaultdict[tuple[int, str], list[Step]](list)
    with open(args.recording) as lines:
        for step in map(json.loads, lines):
            prefix = f"agent_{step['agent']}." if "agent" in step else ""
            episodes[step["episode"], prefix].append(step)

    tensors = load_file(args.checkpoint)
    # The agents share the map. Without scale-actions there is none.
    unscaled = {"action_map.center": torch.zeros(1), "action_map.scale": torch.ones(1)}
    action_map = {name: tensors.get(name, default) for name, default in unscaled.items()}
    errors = []
    for (_, prefix), steps in episodes.items():
        recorded = torch.tensor([step["action"] for step in steps])
        if recorded.std(0).max() < 1e-3:
            sys.exit("the recorded actions hardly vary, so they would prove nothing")
        means = act(under(prefix, tensors) | action_map, steps, args.use_last_action_reward)
        errors.append((means.clamp(-args.bound, args.bound) - recorded).abs().max())
    print(torch.stack(errors).max().item())


if __name__ == "__main__":
    main()
