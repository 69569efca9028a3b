"""Compare a training pass through three networks with PyTorch's, on one core.

Both gather a minibatch, run it forwards, take the PPO loss and run it backwards, in
float32. ppotui's time also has the optimiser's step. A time is the processor time
of the fastest of a few passes, and a ratio is PyTorch's time over ppotui's.

Episodes end inside chunks, so PyTorch must mask its state at every step, as CleanRL
does. That loop has nn.LSTMCell here, which is faster than CleanRL's nn.LSTM for each
step. "fused" is one nn.LSTM call instead, which cannot reset the state.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import torch
from harness import build_go_tests, go_benchmark, summarize, use_one_core
from torch import nn

WINDOWS = [(8, 4), (4, 2), (3, 1)]  # each convolution's size and stride
GROUP = 128  # images that are convolved at once
CLIP = 0.2


@dataclass(frozen=True)
class Shape:
    """A network of BenchmarkNetworks in model/placement, and its minibatch."""

    inputs: int
    encoder: int
    lstm_size: int
    hidden: tuple[int, ...]
    outputs: int
    chunks: int
    length: int
    continuous: bool = False
    image: tuple[int, int, int] = (0, 0, 0)  # height, width, channels
    channels: tuple[int, ...] = ()


SHAPES = {
    "recurrent": Shape(
        inputs=2, encoder=64, lstm_size=64, hidden=(64,), outputs=2, chunks=32, length=16
    ),
    # The preset's 32 episodes of 1,000 steps would take PyTorch gigabytes, and fall out of
    # the cache. Shorter ones favour it. ppotui takes whole ones, and times are by the sample.
    "teams": Shape(
        inputs=5,
        encoder=256,
        lstm_size=256,
        hidden=(64, 64),
        outputs=4,
        chunks=32,
        length=32,
        continuous=True,
        image=(64, 64, 3),
        channels=(16, 32, 32),
    ),
    "atari": Shape(
        inputs=0,
        encoder=512,
        lstm_size=128,
        hidden=(),
        outputs=6,
        chunks=128,
        length=16,
        image=(84, 84, 1),
        channels=(32, 64, 64),
    ),
}


def head(sizes: list[int], outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise(sizes):
        layers += [nn.Linear(before, after), nn.Tanh()]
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
            side = (side - window) // stride + 1
            depth = channels
        self.encoder = nn.Linear(side * side * depth or shape.inputs, shape.encoder)
        features = shape.encoder + (shape.inputs if side else 0)
        self.lstm = nn.LSTM(features, shape.lstm_size)
        self.cell = nn.LSTMCell(features, shape.lstm_size)
        self.actor = head([shape.lstm_size, *shape.hidden], shape.outputs)
        self.critic = head([shape.lstm_size, *shape.hidden], 1)
        self.log_std = nn.Parameter(torch.zeros(shape.outputs))

    def encode(self, obs: torch.Tensor, images: torch.Tensor) -> torch.Tensor:
        if not self.convolutions:
            return torch.tanh(self.encoder(obs))
        # Groups that fit the cache are faster than the whole minibatch.
        groups = [g.float().div_(255).permute(0, 3, 1, 2) for g in images.split(GROUP)]
        x = torch.cat([self.convolutions(g).permute(0, 2, 3, 1).flatten(1) for g in groups])
        return torch.cat([self.encoder(x).relu_(), obs], 1)


def make_pass(shape: Shape, fused: bool) -> Callable[[], None]:
    """Return a function that takes a forward and a backward pass over a random minibatch."""
    net = Network(shape)
    samples = shape.chunks * shape.length
    net.to(memory_format=torch.channels_last)
    obs = torch.randn(samples, shape.inputs)
    images = torch.randint(256, (samples, *shape.image), dtype=torch.uint8)
    states = torch.randn(2, shape.chunks, shape.lstm_size)
    continues = (torch.rand(samples, 1) < 0.75).float()
    actions = torch.randn(samples, shape.outputs)
    if not shape.continuous:
        actions = actions.argmax(1)
    old_log_probs, old_values, advantages, returns = torch.randn(4, samples)
    chunks = torch.randperm(shape.chunks)
    rows = (chunks * shape.length + torch.arange(shape.length)[:, None]).flatten()

    def run_lstm(x: torch.Tensor) -> torch.Tensor:
        steps = x.view(shape.length, shape.chunks, -1)
        h, c = states[:, chunks]
        if fused:
            return torch.flatten(net.lstm(steps, (h[None], c[None]))[0], 0, 1)
        outputs = []
        for step, mask in zip(steps, continues[rows].split(shape.chunks), strict=True):
            h, c = net.cell(step, (h, c))
            outputs.append(h)
            h, c = h * mask, c * mask
        return torch.cat(outputs)

    def run() -> None:
        x = run_lstm(net.encode(obs[rows], images.index_select(0, rows)))
        if shape.continuous:
            normal = torch.distributions.Normal(net.actor(x), net.log_std.exp(), False)
            log_prob, entropy = normal.log_prob(actions[rows]).sum(1), normal.entropy().sum(1)
        else:
            choice = torch.distributions.Categorical(logits=net.actor(x), validate_args=False)
            log_prob, entropy = choice.log_prob(actions[rows]), choice.entropy()
        advantage, old, target = advantages[rows], old_values[rows], returns[rows]
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        ratio = (log_prob - old_log_probs[rows]).exp()
        surrogate = torch.min(advantage * ratio, advantage * ratio.clamp(1 - CLIP, 1 + CLIP))
        value = net.critic(x).squeeze(1)
        clipped = old + (value - old).clamp(-CLIP, CLIP)
        value_loss = torch.max((value - target) ** 2, (clipped - target) ** 2) / 2
        net.zero_grad()
        (0.5 * value_loss - surrogate - 0.01 * entropy).mean().backward()

    run()  # The first pass builds oneDNN's kernels.
    return run


def time_pytorch(run: Callable[[], None], shape: Shape, seconds: float) -> float:
    """Return the microseconds that a sample takes in PyTorch."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 2 or time.perf_counter() < end:
        start = time.thread_time()
        run()
        times.append(time.thread_time() - start)
    return 1e6 * min(times) / (shape.chunks * shape.length)


def time_ppotui(program: Path, name: str, seconds: float) -> float:
    """Return the microseconds that a sample takes in ppotui."""
    return go_benchmark(program, f"Networks/{name}", f"{seconds}s", "ns/sample") / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1, help="for each time in each round")
    parser.add_argument("--networks", nargs="+", choices=SHAPES, default=list(SHAPES))
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as directory:
        program = build_go_tests("./model/placement", directory)
        use_one_core()
        torch.set_num_threads(1)
        for name in args.networks:
            shape = SHAPES[name]
            rounds = []
            passes = {
                "masked": make_pass(shape, fused=False),
                "fused": make_pass(shape, fused=True),
            }
            for _ in range(args.rounds):
                base = time_ppotui(program, name, args.seconds)
                figures = {"ppotui, µs a sample": base}
                for kind, run in passes.items():
                    took = time_pytorch(run, shape, args.seconds)
                    figures |= {f"PyTorch {kind}, µs a sample": took, f"ratio, {kind}": took / base}
                rounds.append(figures)
            print(f"{name}, against PyTorch {torch.__version__}", flush=True)
            summarize(rounds)


if __name__ == "__main__":
    main()
