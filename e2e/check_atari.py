"""Check Atari's preprocessing on a scripted game, and its seeding on a real one."""

import sys
from pathlib import Path

import ale_py
import gymnasium as gym
import numpy as np
from gymnasium import spaces

sys.path.append(str(Path(__file__).parents[1] / "envs/gym/python"))
from ppotui_atari_frames import Options, Preprocessed
from ppotui_atari_seeding import load_rom_once

NOOP, FIRE, MOVE = range(3)


class Console:
    """The top half shows the frame's number. Below it, two of every five rows flicker.

    In colour, the screen is red in odd frames and green in even ones.
    """

    frame = 0

    def getScreenDims(self) -> tuple[int, int]:
        return 210, 160

    def getScreenGrayscale(self) -> np.ndarray:
        screen = np.zeros((210, 160), np.uint8)
        screen[:105] = self.frame
        screen[106::5] = screen[107::5] = 200 * (self.frame % 2)
        return screen

    def getScreenRGB(self) -> np.ndarray:
        screen = np.zeros((210, 160, 3), np.uint8)
        screen[:, :, 1 - self.frame % 2] = self.frame
        return screen


class Game(gym.Env):  # type: ignore[misc]
    """Pays 1 a frame, loses a life at frame 44, and ends at frame 61."""

    observation_space = spaces.Discrete(1)
    action_space = spaces.Discrete(3)
    ale = Console()

    def get_action_meanings(self) -> list[str]:
        return ["NOOP", "FIRE", "MOVE"]

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[int, dict]:
        super().reset(seed=seed)
        self.actions: list[int] = []
        self.ale.frame = 0
        return 0, {"lives": 2}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict]:
        self.actions.append(action)
        self.ale.frame += 1
        return 0, 1, self.ale.frame == 61, False, {"lives": 2 - (self.ale.frame >= 44)}


def check_defaults() -> None:
    game = Game()
    env = Preprocessed(game, Options())
    waits = set()
    for seed in range(300):
        env.reset(seed=seed)
        waits.add(len(game.actions) - 4)
        assert game.actions == [NOOP] * (len(game.actions) - 4) + [FIRE] * 4
    assert waits == set(range(1, 31)), waits

    env = Preprocessed(game, Options(noop_max=0, frame_stack=3))
    image, _ = env.reset(seed=0)
    assert image.shape == (84, 84, 3) and (image[:42] == 4).all()
    steps = [env.step(MOVE) for _ in range(14)]
    assert [step[2] for step in steps] == [False] * 13 + [True]
    assert sum(step[1] for step in steps) == 61 and not env.life_lost
    assert game.actions == [FIRE] * 4 + [MOVE] * 40 + [FIRE] * 4 + [MOVE] * 13
    # A new row covers two and a half old ones, of which one and a half or a half are lit.
    image = steps[2][0]
    assert (image[:42] == [8, 12, 16]).all(), image[0, 0]
    assert (image[42::2] == 120).all() and (image[43::2] == 40).all(), image[42:44, 0]

    env = Preprocessed(game, Options(noop_max=0, auto_fire=False, frame_skip=1, screen_size=42))
    env.reset(seed=0)
    odd = env.step(MOVE)[0]
    even = env.step(MOVE)[0]
    assert game.actions == [MOVE] * 2 and (odd[21:] == 80).all() and not even[21:].any()


def check_cleanrl() -> None:
    game = Game()
    env = Preprocessed(game, Options(0, frame_stack=4, episodic_life=True, as_cleanrl=True))
    image, _ = env.reset(seed=0)
    # Each colour is pooled before the frame turns grey: 0.299·7 + 0.587·8.
    assert (image == 7).all(), image[0, 0]
    steps = [env.step(FIRE) for _ in range(8)]
    assert not env.life_lost and (steps[-1][0] == [25, 28, 32, 35]).all(), steps[-1][0][0, 0]

    steps.append(env.step(FIRE))
    image, _, terminated, _, _ = steps[-1]
    assert env.life_lost and not terminated and (image == 49).all(), image[0, 0]
    opening = [FIRE] * 4 + [MOVE] * 4
    assert game.actions == opening + [FIRE] * 36 + [NOOP] * 4 + opening

    steps += [env.step(FIRE), env.step(FIRE)]
    assert steps[-1][2] and sum(step[1] for step in steps) == 61


def play(env: gym.Env, seed: int) -> bytes:
    """Return all the RAM that a game goes through, with actions that matter if they stick."""
    env.reset(seed=seed)
    return b"".join(env.step(2 + step % 2)[0].tobytes() for step in range(400))


def check_seeding() -> None:
    gym.register_envs(ale_py)
    env = gym.make("ALE/Tetris-ram-v5", frameskip=1)
    reloaded = [play(env, seed) for seed in (1, 2)]
    assert reloaded[0] != reloaded[1]

    load_rom_once(env)
    play(env, 3)
    env.unwrapped._game = "missing"  # Another load would now fail.
    assert [play(env, seed) for seed in (1, 2, 1)] == [*reloaded, reloaded[0]]


if __name__ == "__main__":
    check_defaults()
    check_cleanrl()
    check_seeding()
