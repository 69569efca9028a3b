"""Check the Atari preprocessing on a scripted game, whose every frame is known."""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium import spaces

sys.path.append(str(Path(__file__).parents[1] / "envs/gym/python"))
from ppotui_atari import Options, Preprocessed

NOOP, FIRE, MOVE = range(3)


class Game(gym.Env):  # type: ignore[misc]
    """Pays 1 a frame, loses a life at frame 44, and ends at frame 61.

    The top half shows the frame's number. Below it, two of every five rows flicker.
    """

    observation_space = spaces.Box(0, 255, (210, 160), np.uint8)
    action_space = spaces.Discrete(3)

    def get_action_meanings(self) -> list[str]:
        return ["NOOP", "FIRE", "MOVE"]

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.actions: list[int] = []
        return np.zeros((210, 160), np.uint8), {"lives": 2}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        self.actions.append(action)
        frame = len(self.actions)
        screen = np.zeros((210, 160), np.uint8)
        screen[:105] = frame
        screen[106::5] = screen[107::5] = 200 * (frame % 2)
        return screen, 1, frame == 61, False, {"lives": 2 - (frame >= 44)}


def main() -> None:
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
    assert sum(step[1] for step in steps) == 61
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


if __name__ == "__main__":
    main()
