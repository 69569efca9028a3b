"""Act from a checkpoint with PyTorch alone, and compare with a recording.

Prints the largest difference between its actions and the recorded ones.
"""

import json
import sys

import torch
from safetensors.torch import load_file


def act(tensors: dict[str, torch.Tensor], obs: torch.Tensor) -> torch.Tensor:
    """Return the deterministic action of a tanh policy with two hidden layers."""
    x = (obs - tensors["obs_norm.mean"]) / (tensors["obs_norm.var"] + 1e-8).sqrt()
    x = x.clamp(-10, 10).float()
    for layer in range(3):
        x = x @ tensors[f"actor.{layer}.weight"].T + tensors[f"actor.{layer}.bias"]
        x = x.tanh() if layer < 2 else x.clamp(-1, 1)
    return x


def main() -> None:
    checkpoint, recording = sys.argv[1:]
    with open(recording) as lines:
        steps = [json.loads(line) for line in lines]
    obs = torch.tensor([step["obs"] for step in steps], dtype=torch.float64)
    recorded = torch.tensor([step["action"] for step in steps])
    print((act(load_file(checkpoint), obs) - recorded).abs().max().item())


if __name__ == "__main__":
    main()
