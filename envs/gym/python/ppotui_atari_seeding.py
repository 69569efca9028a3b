"""Seeds an Atari game without loading its ROM again, which takes twenty times as long as a reset.

ALE takes a seed only as it loads a ROM, and the seed goes only to the Mersenne Twister behind
sticky actions. A saved state holds that generator's words as text. So restoring the state that one
load gave, with another seed's words, gives exactly what a load with that seed would.
"""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import gymnasium

# A string in a saved state follows its length.
LENGTH = struct.Struct("<i")
# The console's state is a string that follows six integers.
CONSOLE_OFFSET = 24


def twister_words(seed: int) -> bytes:
    """Return the state of a newly seeded std::mt19937, as C++ writes it."""
    words = np.random.RandomState(seed % 2**32).get_state(legacy=False)["state"]["key"]
    return " ".join(map(str, words.tolist())).encode()


class LoadedGame:
    """The state of a console that has just loaded its ROM. It raises ValueError if that is odd."""

    def __init__(self, ale: Any) -> None:  # noqa: ANN401 (ale_py may not be installed.)
        self.ale = ale
        self.state = ale.cloneState(include_rng=True)
        (saved,) = self.state.__getstate__()
        (size,) = LENGTH.unpack_from(saved, CONSOLE_OFFSET)
        console = saved[CONSOLE_OFFSET + LENGTH.size :][:size]
        words = twister_words(ale.getInt("random_seed"))
        start = console.index(words)  # A few games have drawn from the generator by now.
        self.before_words = console[: start - LENGTH.size]
        self.after_words = console[start + len(words) :]
        if not self.seeded_state().equals(self.state):
            raise ValueError("this ALE saves its state in another way")

    def seeded_state(self) -> Any:  # noqa: ANN401
        """Return the state that a load would give, with the seed that ALE has now."""
        generator = twister_words(self.ale.getInt("random_seed")) + self.after_words
        console = self.before_words + LENGTH.pack(len(generator)) + generator
        return type(self.state)(self.state, console)

    def restore(self) -> None:
        self.ale.restoreState(self.seeded_state())


def load_rom_once(env: gymnasium.Env) -> None:
    """Have a game's seeded resets after the first restore its state, where that can be done."""
    game = env.unwrapped
    load_game = getattr(game, "load_game", None)
    if load_game is None:
        return

    def load_and_save() -> None:
        load_game()
        try:
            game.load_game = LoadedGame(game.ale).restore
        except (AttributeError, TypeError, ValueError):
            game.load_game = load_game

    game.load_game = load_and_save
