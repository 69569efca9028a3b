"""A game of your own, in Python: two players take stones, and whoever takes the last one wins.

From this directory:

    ppotui --env pettingzoo:nim.py:Nim --total-timesteps 100k
    ppotui --env pettingzoo:nim.py:Nim --env-arg heaps=3,4,5

It follows PettingZoo's turn-based API, and needs only Gymnasium. With PettingZoo installed you
would derive it from AECEnv, and inherit last().
"""

from __future__ import annotations

import numpy as np
from gymnasium import spaces

PIXELS = 32  # a stone


class Nim:
    """A move takes any number of stones from one heap."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(self, heaps: tuple[int, ...] = (2, 3, 4), render_mode: str | None = None) -> None:
        self.possible_agents = ["player_0", "player_1"]
        self.render_mode = render_mode
        # A row for each heap, with 1 for each stone that is still there.
        self.start = (np.arange(max(heaps)) < np.array(heaps)[:, None]).astype(np.int8)

    def observation_space(self, agent: str) -> spaces.Space:
        return spaces.Dict(
            observation=spaces.MultiBinary(self.start.shape),
            action_mask=spaces.MultiBinary(self.start.size),
        )

    def action_space(self, agent: str) -> spaces.Space:
        """An action names a stone, and takes it with all those to its right."""
        return spaces.Discrete(self.start.size)

    def reset(self, seed: int | None = None, options: dict | None = None) -> None:
        self.stones = self.start.copy()
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.winner: str | None = None

    def observe(self, agent: str) -> dict:
        return {"observation": self.stones.copy(), "action_mask": self.stones.flatten()}

    def last(self) -> tuple[dict, float, bool, bool, dict]:
        """Return the selected agent's observation, reward since its move, two flags and info."""
        agent = self.agent_selection
        if self.winner is None:
            return self.observe(agent), 0, False, False, {}
        info = {"first_player_won": self.winner == "player_0"}
        return self.observe(agent), 1 if agent == self.winner else -1, True, False, info

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        self.agent_selection = "player_1" if agent == "player_0" else "player_0"
        if action is None:  # Each player has one last turn, to learn the result and leave.
            self.agents.remove(agent)
            return
        heap, stone = divmod(action, self.stones.shape[1])
        self.stones[heap, stone:] = 0
        if not self.stones.any():
            self.winner = agent

    def render(self) -> np.ndarray:
        y, x = np.mgrid[:PIXELS, :PIXELS] - (PIXELS - 1) / 2
        discs = np.kron(self.stones, np.hypot(x, y) < 0.4 * PIXELS)
        colors = np.array([(245, 245, 245), (40, 90, 200)], np.uint8)
        frame: np.ndarray = colors[discs]
        return frame
