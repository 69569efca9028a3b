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
from pathlib import Path

import torch
from harness import build_go_tests, go_benchmark, summarize, use_one_core
from torch_ppo import Network, Shape, make_loss

GROUP = 128  # images that are convolved at once: groups that fit the cache are faster

# The networks of BenchmarkNetworks in model/placement.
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


def make_pass(shape: Shape, fused: bool) -> Callable[[], None]:
    """Return a function that takes a forward and a backward pass over a random minibatch."""
    net = Network(shape, fused, GROUP)
    loss = make_loss(net)

    def run() -> None:
        net.zero_grad()
        loss().backward()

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
