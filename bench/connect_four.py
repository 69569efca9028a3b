#!/usr/bin/env python3
"""Play the exported policy of ConnectFour-v0 runs against searches, on a board of its own.

    bench/connect_four.py RUN... [--games 400] [--depths 2 4]

Each search looks a number of moves ahead, its own and the replies, and chooses at random among its
best. The plain one sees only wins and losses. The other also scores the open lines of a position.
The seats alternate, and two random moves open each game, so that the games differ.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from harness import ppotui

COLUMNS, ROWS = 7, 6
OPENING_MOVES = 2
WIN = 1e6
# What an open line is worth, by the discs in it.
LINE_SCORES = (0, 1, 4, 16, 0)

# A set of squares is an integer, with bit row * COLUMNS + column for each. Row 0 is the top.
Squares = int
# A player gets its own discs and the other's, and returns a column.
Player = Callable[[Squares, Squares], int]


def square(row: int, column: int) -> Squares:
    return 1 << (row * COLUMNS + column)


LINES = [
    sum(square(row + i * down, column + i * right) for i in range(4))
    for row in range(ROWS)
    for column in range(COLUMNS)
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
    if row + 3 * down < ROWS and 0 <= column + 3 * right < COLUMNS
]
LINES_THROUGH = {1 << i: [line for line in LINES if line >> i & 1] for i in range(ROWS * COLUMNS)}


def landings(filled: Squares) -> dict[int, Squares]:
    """Return the square that a disc would fall to, for each column with room."""
    return {
        column: square(row, column)
        for column in range(COLUMNS)
        for row in range(ROWS)
        if not filled & square(row, column)
    }


def wins(own: Squares, disc: Squares) -> bool:
    return any((own | disc) & line == line for line in LINES_THROUGH[disc])


def open_lines(own: Squares, other: Squares) -> int:
    return sum(LINE_SCORES[(own & line).bit_count()] for line in LINES if not other & line)


def move_value(own: Squares, other: Squares, disc: Squares, depth: int, scores: bool) -> float:
    """Return the negamax value of a move, which counts as the first of depth."""
    if wins(own, disc):
        return WIN + depth
    own |= disc
    if depth == 1:
        return open_lines(own, other) - open_lines(other, own) if scores else 0
    replies = landings(own | other).values()
    return -max((move_value(other, own, reply, depth - 1, scores) for reply in replies), default=0)


def search(rng: random.Random, depth: int, scores: bool, own: Squares, other: Squares) -> int:
    values = {
        column: move_value(own, other, disc, depth, scores)
        for column, disc in landings(own | other).items()
    }
    best = max(values.values())
    return rng.choice([column for column, value in values.items() if value == best])


def act(model: onnxruntime.InferenceSession, own: Squares, other: Squares) -> int:
    obs = [discs >> i & 1 for discs in (own, other) for i in range(ROWS * COLUMNS)]
    mask = [column in landings(own | other) for column in range(COLUMNS)]
    inputs = {"obs": np.array([obs], np.float32), "action_mask": np.array([mask])}
    return int(model.run(["action"], inputs)[0][0])


def play(players: list[Player], rng: random.Random) -> Player | None:
    """Play a game, and return its winner."""
    own = other = 0
    for move in range(ROWS * COLUMNS):
        player = players[move % 2]
        column = rng.randrange(COLUMNS) if move < OPENING_MOVES else player(own, other)
        disc = landings(own | other)[column]
        if wins(own, disc):
            return player
        own, other = other, own | disc
    return None


def match(policy: Player, opponent: Player, games: int, rng: random.Random) -> str:
    seatings = [[policy, opponent], [opponent, policy]]
    winners = Counter(play(seatings[game % 2], rng) for game in range(games))
    won, drawn, lost = (100 * winners[winner] / games for winner in (policy, None, opponent))
    return f"won {won:.1f}%, drew {drawn:.1f}%, lost {lost:.1f}%"


def load(run: str) -> Player:
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "policy.onnx")
        ppotui(f"export {run} --onnx {file}")
        return partial(act, onnxruntime.InferenceSession(file.read_bytes()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="RUN")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--depths", type=int, nargs="+", default=[2])
    args = parser.parse_args()
    for run in args.runs:
        policy = load(run)
        for depth in args.depths:
            for kind, scores in (("plain", False), ("scoring", True)):
                rng = random.Random(0)
                result = match(policy, partial(search, rng, depth, scores), args.games, rng)
                print(f"{run} against a {kind} search of depth {depth}: {result}")


if __name__ == "__main__":
    main()
