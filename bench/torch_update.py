"""Time the steps of `ppotui bench` in PyTorch, eager and as a CUDA graph, beside ppotui's.

Both gather a minibatch from a rollout that is already on the device, and take one optimiser
step. Each figure is the fastest of several runs of steps. PyTorch may use TF32 for every product.
It always has AdamW, even where ppotui has the costlier SOAP.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch_ppo import Network, Shape, make_loss


def shape_of(timing: dict[str, Any]) -> Shape:
    """Return the network and the minibatch of a line of `ppotui bench --json`."""
    network = timing["network"]
    image = network["Image"]
    return Shape(
        inputs=network["Inputs"],
        critic_inputs=network["CriticInputs"],
        encoder=network["Encoder"],
        lstm_size=network["LSTMSize"],
        hidden=tuple(network["Hidden"] or ()),
        activation=network["Activation"],
        outputs=network["Continuous"] + sum(network["Choices"] or ()),
        continuous=network["Continuous"] > 0,
        chunks=timing["samples"] // timing["seq_len"],
        length=timing["seq_len"],
        image=(image["Height"], image["Width"], image["Channels"]),
        channels=tuple(network["Channels"] or ()) if image["Height"] else (),
    )


def make_step(shape: Shape, device: str, graphed: bool) -> Callable[[], None]:
    """Return a function that takes one step on a minibatch of a made-up rollout."""
    with torch.device(device):
        net = Network(shape)
        loss = make_loss(net)
    optimizer = torch.optim.AdamW(net.parameters(), lr=1e-6, eps=1e-5, capturable=graphed)

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 0.5)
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


def milliseconds(step: Callable[[], None], steps: int, device: str) -> float:
    """Return the time of a step, in the fastest of several runs of some steps."""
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
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to ppotui bench.")
    parser.add_argument("--binary", default="./ppotui")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    args, for_bench = parser.parse_known_args()
    if args.device == "cuda" and not torch.cuda.is_available():
        parser.error("this Python's PyTorch has no CUDA; set PYTHON to one that has")

    bench = [args.binary, "bench", "--json", *for_bench]
    lines = subprocess.run(bench, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    wanted = (args.device, f"{args.device}:0")
    timings = [t for t in map(json.loads, lines) if t["device"].split()[0] in wanted]
    if not timings:
        parser.error(f"ppotui timed nothing on {args.device}")
    torch.set_float32_matmul_precision("high")
    torch.backends.cudnn.benchmark = True
    print(f"{timings[0]['device']}, against PyTorch {torch.__version__}")
    print("NETWORK        SAMPLES  PPOTUI MS   EAGER MS  SPEED-UP   GRAPH MS  SPEED-UP")
    modes = [False, True] if args.device == "cuda" else [False]
    for timing in timings:
        base = 1000 * timing["seconds"]
        row = f"{timing['name']:14} {timing['samples']:7} {base:10.3f}"
        steps = 8 if base < 20 else 1
        for graphed in modes:
            step = make_step(shape_of(timing), args.device, graphed)
            took = milliseconds(as_graph(step) if graphed else step, steps, args.device)
            row += f" {took:10.3f} {took / base:8.1f}x"
        print(row, flush=True)


if __name__ == "__main__":
    main()
