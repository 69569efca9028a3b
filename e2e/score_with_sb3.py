"""Score a run of Catch with Stable-Baselines3's evaluate_policy, on a recording's episodes.

The arguments are the run, the recording and the time limit. Prints one JSON object with the
returns, and with the file that the ppotui package came from.
"""

import json
import sys

import gymnasium
import ppotui
from catch import Catch
from predicted import recorded
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor


class Seeded(gymnasium.Wrapper):  # type: ignore[misc]
    """Starts its episodes from some seeds, and then at random."""

    def __init__(self, env: gymnasium.Env, seeds: list[int]) -> None:
        super().__init__(env)
        self.seeds = iter(seeds)

    def reset(self, **_: object) -> object:
        return self.env.reset(seed=next(self.seeds, None))


def main() -> None:
    run, recording, time_limit = sys.argv[1:]
    seeds = [step.seed for step in recorded(recording) if step.is_first]
    env = Monitor(Seeded(gymnasium.wrappers.TimeLimit(Catch(), int(time_limit)), seeds))
    returns, _ = evaluate_policy(ppotui.load(run), env, len(seeds), return_episode_rewards=True)
    print(json.dumps({"returns": returns, "package": ppotui.__file__}))


if __name__ == "__main__":
    main()
