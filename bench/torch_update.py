"""Time the update of `ppotui bench` in PyTorch, eager and as a CUDA graph, beside ppotui's.

Both gather a minibatch from a rollout that is already on the device, and take one
optimiser step in float32. Each figure is the fastest of several runs of steps.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from itertools import pairwise

import torch
from torch import nn

INPUTS, ACTIONS, CLIP = 11, 3, 0.2


def perceptron(hidden: list[int], outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([INPUTS, *hidden]):
        layers += [nn.Linear(before, after), nn.Tanh()]
    return nn.Sequential(*layers, nn.Linear(hidden[-1], outputs))


def make_step(hidden: list[int], samples: int, device: str, graphed: bool) -> Callable[[], None]:
    """Return a function that takes one step on a minibatch of a made-up rollout."""
    with torch.device(device):
        actor, critic = perceptron(hidden, ACTIONS), perceptron(hidden, 1)
        log_std = nn.Parameter(torch.zeros(ACTIONS))
        obs, actions = torch.randn(samples, INPUTS), torch.randn(samples, ACTIONS)
        old_log_probs, old_values, advantages, returns = torch.randn(4, samples)
        rows = torch.randperm(samples)
    params = [*actor.parameters(), log_std, *critic.parameters()]
    optimizer = torch.optim.AdamW(params, lr=1e-6, eps=1e-5, capturable=graphed)

    def step() -> None:
        x, advantage, old, target = obs[rows], advantages[rows], old_values[rows], returns[rows]
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        policy = torch.distributions.Normal(actor(x), log_std.exp(), validate_args=False)
        ratio = (policy.log_prob(actions[rows]).sum(1) - old_log_probs[rows]).exp()
        surrogate = torch.min(advantage * ratio, advantage * ratio.clamp(1 - CLIP, 1 + CLIP))
        value = critic(x).squeeze(1)
        clipped = old + (value - old).clamp(-CLIP, CLIP)
        value_loss = torch.max((value - target) ** 2, (clipped - target) ** 2) / 2
        loss = (0.5 * value_loss - surrogate - 0.01 * policy.entropy().sum(1)).mean()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(params, 0.5)
        optimizer.step()

    return step


def as_graph(step: Callable[[], None]) -> Callable[[], None]:
    """Record a step as a CUDA graph, after the warm-up on a side stream that capture needs."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    def replay(kept: Callable[[], None] = step) -> None:  # The graph works on step's tensors.
        graph.replay()

    return replay


def milliseconds(step: Callable[[], None], device: str) -> float:
    """Return the time of a step, in the fastest of several runs of steps."""
    steps = 8
    times = []
    for _ in range(6):
        start = time.perf_counter()
        for _ in range(steps):
            step()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append(1000 * (time.perf_counter() - start) / steps)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="./ppotui")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--sizes", default="3")
    args = parser.parse_args()
    if args.device == "cuda" and not torch.cuda.is_available():
        parser.error("this Python's PyTorch has no CUDA; set PYTHON to one that has")

    bench = [args.binary, "bench", "--json", "--sizes", args.sizes]
    lines = subprocess.run(bench, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    wanted = (args.device, f"{args.device}:0")
    timings = [t for t in map(json.loads, lines) if t["device"].split()[0] in wanted]
    if not timings:
        parser.error(f"ppotui timed nothing on {args.device}")
    print("HIDDEN     SAMPLES  PPOTUI MS   EAGER MS  SPEED-UP   GRAPH MS  SPEED-UP")
    modes = [False, True] if args.device == "cuda" else [False]
    for timing in timings:
        hidden, samples = timing["hidden"], timing["samples"]
        base = 1000 * timing["seconds"]
        row = f"{','.join(map(str, hidden)):10} {samples:7} {base:10.3f}"
        for graphed in modes:
            step = make_step(hidden, samples, args.device, graphed)
            took = milliseconds(as_graph(step) if graphed else step, args.device)
            row += f" {took:10.3f} {took / base:8.1f}x"
        print(row, flush=True)
    print("The goal on a GPU is 5x over eager PyTorch at 256,256 x 4096.")


if __name__ == "__main__":
    main()
