"""Compare a training pass through three networks with PyTorch's, on one core.

Both gather a minibatch, run it forwards, take the PPO loss and run it backwards, in
float32. ppotui's time also has the optimiser's step. A time is the processor time
of the fastest of a few passes, and a ratio is PyTorch's time over ppotui's.

Episodes end inside chunks, so PyTorch must mask its state at every step, as CleanRL
does. That loop has nn.LSTMCell here, which is faster than CleanRL's nn.LSTM for each
step. "fused" is one nn.LSTM call instead, which cannot reset the state.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import torch
from harness import summarize
from torch import nn

ROOT = Path(__file__).resolve().parent.parent
WINDOWS, GROUP, CLIP = [(8, 4), (4, 2), (3, 1)], 128, 0.2


@dataclass(frozen=True)
class Shape:
    """A network of BenchmarkNetworks in model/placement, and its minibatch."""

    inputs: int
    encoder: int
    memory: int
    hidden: tuple[int, ...]
    outputs: int
    chunks: int
    length: int
    continuous: bool = False
    image: tuple[int, int, int] = (0, 0, 0)  # height, width, channels
    channels: tuple[int, ...] = ()


SHAPES = {
    "recurrent": Shape(2, 64, 64, (64,), 2, chunks=32, length=16),
    # The preset's 32 episodes of 1,000 steps would take PyTorch gigabytes, and fall out of
    # the cache. Shorter ones favour it. ppotui takes whole ones, and times are by the sample.
    "teams": Shape(5, 256, 256, (64, 64), 4, 32, 32, True, (64, 64, 3), (16, 32, 32)),
    "atari": Shape(0, 512, 128, (), 6, 128, 16, False, (84, 84, 1), (32, 64, 64)),
}


def head(sizes: list[int], outputs: int) -> nn.Sequential:
    layers = [m for a, b in pairwise(sizes) for m in (nn.Linear(a, b), nn.Tanh())]
    return nn.Sequential(*layers, nn.Linear(sizes[-1], outputs))


class Network(nn.Module):  # type: ignore[misc]
    """Images and convolutions have channels last, which is PyTorch's faster order."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        side, _, depth = shape.image
        for channels, (window, stride) in zip(shape.channels, WINDOWS, strict=False):
            self.convolutions.append(nn.Conv2d(depth, channels, window, stride))
            self.convolutions.append(nn.ReLU(inplace=True))
            side, depth = (side - window) // stride + 1, channels
        self.encoder = nn.Linear(side * side * depth or shape.inputs, shape.encoder)
        features = shape.encoder + (shape.inputs if side else 0)
        self.lstm, self.cell = nn.LSTM(features, shape.memory), nn.LSTMCell(features, shape.memory)
        self.actor = head([shape.memory, *shape.hidden], shape.outputs)
        self.critic = head([shape.memory, *shape.hidden], 1)
        self.log_std = nn.Parameter(torch.zeros(shape.outputs))

    def encode(self, obs: torch.Tensor, images: torch.Tensor) -> torch.Tensor:
        if not self.convolutions:
            return torch.tanh(self.encoder(obs))
        # Groups that fit the cache are faster than the whole minibatch.
        groups = [g.float().div_(255).permute(0, 3, 1, 2) for g in images.split(GROUP)]
        x = torch.cat([self.convolutions(g).permute(0, 2, 3, 1).flatten(1) for g in groups])
        return torch.cat([self.encoder(x).relu_(), obs], 1)


def make_pass(shape: Shape, fused: bool) -> Callable[[], None]:
    net, samples = Network(shape), shape.chunks * shape.length
    net.to(memory_format=torch.channels_last)
    obs = torch.randn(samples, shape.inputs)
    images = torch.randint(256, (samples, *shape.image), dtype=torch.uint8)
    states = torch.randn(2, shape.chunks, shape.memory)
    continues = (torch.rand(samples, 1) < 0.75).float()
    actions = torch.randn(samples, shape.outputs)
    if not shape.continuous:
        actions = actions.argmax(1)
    old_log_probs, old_values, advantages, returns = torch.randn(4, samples)
    chunks = torch.randperm(shape.chunks)
    rows = (chunks * shape.length + torch.arange(shape.length)[:, None]).flatten()

    def remember(x: torch.Tensor) -> torch.Tensor:
        steps, (h, c) = x.view(shape.length, shape.chunks, -1), states[:, chunks]
        if fused:
            return torch.flatten(net.lstm(steps, (h[None], c[None]))[0], 0, 1)
        outputs = []
        for step, mask in zip(steps, continues[rows].split(shape.chunks), strict=True):
            h, c = net.cell(step, (h, c))
            outputs.append(h)
            h, c = h * mask, c * mask
        return torch.cat(outputs)

    def run() -> None:
        x = remember(net.encode(obs[rows], images.index_select(0, rows)))
        if shape.continuous:
            normal = torch.distributions.Normal(net.actor(x), net.log_std.exp(), False)
            log_prob, entropy = normal.log_prob(actions[rows]).sum(1), normal.entropy().sum(1)
        else:
            choice = torch.distributions.Categorical(logits=net.actor(x), validate_args=False)
            log_prob, entropy = choice.log_prob(actions[rows]), choice.entropy()
        advantage, old, target = advantages[rows], old_values[rows], returns[rows]
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        ratio = (log_prob - old_log_probs[rows]).exp()
        gain = torch.min(advantage * ratio, advantage * ratio.clamp(1 - CLIP, 1 + CLIP))
        value = net.critic(x).squeeze(1)
        clipped = old + (value - old).clamp(-CLIP, CLIP)
        miss = torch.max((value - target) ** 2, (clipped - target) ** 2) / 2
        net.zero_grad()
        (0.5 * miss - gain - 0.01 * entropy).mean().backward()

    run()  # The first pass builds oneDNN's kernels.
    return run


def theirs(run: Callable[[], None], shape: Shape, seconds: float) -> float:
    """Return the microseconds that a sample takes."""
    times, end = list[float](), time.perf_counter() + seconds
    while len(times) < 2 or time.perf_counter() < end:
        start = time.thread_time()
        run()
        times.append(time.thread_time() - start)
    return 1e6 * min(times) / (shape.chunks * shape.length)


def ours(program: str, name: str, seconds: float) -> float:
    flags = ["-test.run=^$", f"-test.bench=Networks/{name}", f"-test.benchtime={seconds}s"]
    output = subprocess.run([program, *flags], check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"([\d.]+) ns/sample", output)[0]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1, help="for each time in each round")
    parser.add_argument("--networks", nargs="+", choices=SHAPES, default=list(SHAPES))
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as directory:
        program = f"{directory}/compute.test"
        subprocess.run(
            ["go", "test", "-c", "-o", program, "./model/placement"], cwd=ROOT, check=True
        )
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        torch.set_num_threads(1)
        for name in args.networks:
            shape, rounds = SHAPES[name], []
            passes = {"masked": make_pass(shape, False), "fused": make_pass(shape, True)}
            for _ in range(args.rounds):
                base = ours(program, name, args.seconds)
                figures = {"ppotui, µs a sample": base}
                for kind, run in passes.items():
                    took = theirs(run, shape, args.seconds)
                    figures |= {f"PyTorch {kind}, µs a sample": took, f"ratio, {kind}": took / base}
                rounds.append(figures)
            print(f"{name}, against PyTorch {torch.__version__}", flush=True)
            summarize(rounds)


if __name__ == "__main__":
    main()
