"""Check ppotui.load's policies against the actions that `ppotui eval` gives an environment.

It needs the ppotui command and package, and writes its runs in the working directory.
"""

import json
import os
import pickle
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import ppotui
from gymnasium.vector.utils import concatenate, create_empty_array
from predicted import Everything, Pair, Step, recorded

HERE = Path(__file__).parent


def command(words: str, **variables: str) -> None:
    environment = {**os.environ, **variables}
    subprocess.run(["ppotui", *words.split()], check=True, env=environment, stdout=subprocess.PIPE)


def train_and_record(env: str, flags: str, eval_flags: str) -> list[Step]:
    """Train a run that is named after an environment, and return the steps of its evaluation."""
    command(
        f"--env gym:predicted:{env} --wrapper predicted:Recorder --run-dir {env} --ui json "
        f"--num-envs 2 --workers 1 --eval-interval off --num-eval-runs 1 {flags}"
    )
    command(f"eval {env} {eval_flags}", RECORDING=f"{env}.steps")
    return recorded(f"{env}.steps")


class Case(unittest.TestCase):
    def assert_same(self, got: Any, want: Any) -> None:  # noqa: ANN401
        """Expect an action with the structure, the dtypes, the shapes and the values of another."""
        if isinstance(want, dict):
            self.assertEqual(list(got), list(want))
            self.assert_same(tuple(got.values()), tuple(want.values()))
        elif isinstance(want, tuple):
            self.assertIsInstance(got, tuple)
            for got_part, want_part in zip(got, want, strict=True):
                self.assert_same(got_part, want_part)
        else:
            self.assertEqual(np.isscalar(got), np.isscalar(want))
            np.testing.assert_allclose(got, want, atol=1e-4, strict=True)

    def assert_refused(self, policy: ppotui.Policy, cases: dict[str, dict[str, Any]]) -> None:
        for message, arguments in cases.items():
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                policy.predict(**arguments)


class EverySpaceWithMemory(Case):
    steps: list[Step]
    policy: ppotui.Policy

    @classmethod
    def setUpClass(cls) -> None:
        flags = (
            "--channels 4,4 --encoder-size 8 --lstm-hidden-size 8 --lstm-layers 2 --hidden 16 "
            "--use-last-action-reward --num-steps 16 --seq-len 8 --num-minibatches 1 "
            "--optimizer adamw --desired-kl off --lr 1e-2 --total-timesteps 64"
        )
        cls.steps = train_and_record("Everything", flags, "--episodes 6")
        cls.policy = ppotui.load("Everything")

    def test_single_observations_get_evals_actions(self) -> None:
        state = None
        for step in self.steps:
            action, state = self.policy.predict(
                step.observation, state, step.is_first, True, last_reward=step.last_reward
            )
            self.assert_same(action, step.action)
        self.assertEqual(len(self.steps), 30)
        self.assertGreater(np.ptp([step.action["b_arm"] for step in self.steps], 0).min(), 0.01)

    def test_a_batch_gets_them_while_its_episodes_start_at_different_times(self) -> None:
        space = Everything().observation_space
        # The second lane leaves its first episode after two steps.
        lanes = self.steps[:12], self.steps[15:17] + self.steps[20:]
        state = None
        for steps in zip(*lanes, strict=True):
            observations = [step.observation for step in steps]
            actions, state = self.policy.predict(
                concatenate(space, observations, create_empty_array(space, 2)),
                state,
                episode_start=np.array([step.is_first for step in steps]),
                deterministic=True,
                last_reward=[99 if step.is_first else step.last_reward for step in steps],
            )
            self.assert_same(tuple(actions), tuple(step.action for step in steps))

    def test_channels_may_move_and_unused_parts_may_be_missing(self) -> None:
        observation = dict(self.steps[0].observation)
        observation["board"] = observation["board"].transpose(2, 0, 1)
        observation["camera"] = observation["camera"].transpose(1, 2, 0)
        del observation["critic"], observation["mission"]
        copy = pickle.loads(pickle.dumps(self.policy))
        self.assert_same(copy.predict(observation, deterministic=True)[0], self.steps[0].action)

    def test_samples_obey_masks_in_parts_and_are_remembered(self) -> None:
        masks = {
            "a_gear": [0, 0, 1],
            "c_rest": ([np.array([0, 1]), np.array([0, 0, 1, 1])],),
            "d_lamps": np.array([[0, 1], [1, 0]]),
        }
        seen = set()
        for _ in range(200):
            action, state = self.policy.predict(self.steps[0].observation, action_masks=masks)
            self.assertIn(action, Everything().action_space)
            first, second = action["c_rest"][0]
            seen.add((action["a_gear"], first, second, *action["d_lamps"]))
            assert state is not None
            # The last action has 5 values, and then a column for each option.
            self.assertEqual(state[-1][0, 5 + 3 + 2 + second], 1)
        self.assertEqual(seen, {(1, 1, 2, 1, 0), (1, 1, 3, 1, 0)})

    def test_each_row_keeps_its_mask_in_a_list_or_in_parts(self) -> None:
        space = Everything().observation_space
        batch = concatenate(space, [self.steps[0].observation] * 2, create_empty_array(space, 2))
        rows = np.ones((2, 13))
        rows[:, :3] = [[0, 0, 1], [1, 0, 0]]
        in_parts = {"a_gear": rows[:, :3], "c_rest": rows[:, 3:9], "d_lamps": rows[:, 9:]}
        for actions, _ in [
            self.policy.predict({**batch, "action_mask": list(rows)}),
            self.policy.predict(batch, action_masks=in_parts),
        ]:
            self.assertEqual([action["a_gear"] for action in actions], [1, -1])

    def test_what_does_not_fit_is_named(self) -> None:
        good = self.steps[0].observation
        _, state = self.policy.predict(good)

        def changed(**parts: object) -> dict[str, Any]:
            return {"observation": {**good, **parts}}

        cases = {
            r"reset's \(observation, info\)": {"observation": (good, {})},
            r"\['pair'\] lacks the part 1": changed(pair=(4,)),
            r"\['pair'\]\[0\] holds 3, which is not in": changed(pair=(3, np.zeros((2, 2)))),
            r"\['pair'\]\[1\] holds nan": changed(pair=(4, np.full((2, 2), np.nan))),
            r"\['dials'\] is not an array of numbers": changed(dials="up"),
            r"shape \(5, 5\), but the policy takes \(5, 6, 3\)": changed(board=np.eye(5)),
            r"batch of 1, but observation\['dials'\] of 2": changed(dials=[[[1, 1]]] * 2),
            "whole numbers from 0 to 255": changed(camera=good["camera"] / 255),
            "allows no action": changed(action_mask=np.eye(13)[0]),
            "pass last_reward=": {"observation": good, "state": state},
            "state has the shapes": {"observation": good, "state": (np.zeros(3),)},
            "episode_start has 2 entries": {"observation": good, "episode_start": [True, False]},
        }
        self.assert_refused(self.policy, cases)


class Sampling(Case):
    steps: list[Step]
    policy: ppotui.Policy
    mask = (True, True, True, False)

    @classmethod
    def setUpClass(cls) -> None:
        flags = (
            "--log-std-init -2 --gamma 0 --optimizer adamw --desired-kl off --lr 5e-3 "
            "--no-norm-obs --num-steps 64 --update-epochs 2 --total-timesteps 128"
        )
        cls.steps = train_and_record("Bandit", flags, "--episodes 30 --stochastic")
        command("export Bandit --onnx bandit.model")
        cls.policy = ppotui.load("bandit.model", seed=1)

    def test_samples_are_spread_as_evals_are(self) -> None:
        ours, state = self.policy.predict(np.full(len(self.steps), 7), action_masks=self.mask)
        self.assertIsNone(state)
        got = np.array([np.hstack(action) for action in ours])
        want = np.array([np.hstack(step.action) for step in self.steps])
        shares = [np.bincount(side[:, 0].astype(int), minlength=4) / 3000 for side in (got, want)]
        self.assertGreater(np.ptp(shares[1][:3]), 0.15, "equal shares would prove little")
        # Between two samples of 3,000, each of these limits is about four standard errors.
        np.testing.assert_allclose(shares[0], shares[1], atol=0.05)
        self.assertEqual(shares[0][3], 0)
        deviation = want[:, 1].std()
        self.assertAlmostEqual(got[:, 1].mean(), want[:, 1].mean(), delta=0.1 * deviation)
        self.assertAlmostEqual(got[:, 1].std(), deviation, delta=0.075 * deviation)

    def test_a_seed_repeats_them(self) -> None:
        policies = [ppotui.load("bandit.model", seed=seed) for seed in (5, 5, 6)]
        dials = [policy.predict(7, action_masks=self.mask)[0][1] for policy in policies]
        self.assertEqual(dials[0], dials[1])
        self.assertNotEqual(dials[0], dials[2])

    def test_each_observation_has_its_mask(self) -> None:
        actions, _ = self.policy.predict([7, 8, 7], action_masks=list(np.eye(4)[[2, 0, 3]]))
        self.assertEqual([lever for lever, _ in actions], [2, 0, 3])
        cases: dict[str, dict[str, Any]] = {
            "pass action_masks=": {"observation": 7},
            "3 entries, but needs 4 options": {"observation": 7, "action_masks": [1, 1, 1]},
            "holds 2; a mask has 1": {"observation": 7, "action_masks": [0, 1, 2, 3]},
        }
        self.assert_refused(self.policy, cases)


class Loading(Case):
    def test_each_agent_of_a_game_has_its_own_spaces(self) -> None:
        shutil.copy(HERE / "predicted.py", "game.py")
        command(
            "--env pettingzoo:game.py:Pair --run-dir pair --ui json --num-envs 2 --workers 1 "
            "--num-steps 16 --total-timesteps 32 --eval-interval off --num-eval-runs 1"
        )
        observations, _ = Pair().reset()
        scout, pilot = (ppotui.load("pair", agent=agent) for agent in Pair.possible_agents)
        self.assert_same(scout.predict(observations["scout"])[0], 11)
        self.assertIn(pilot.predict(observations["pilot"])[0], Pair().action_space("pilot"))

        with open("game.py", "a") as game:
            game.write("import ppotui; ppotui.load('pair')")
        with self.assertRaisesRegex(ValueError, "whose code loads it again"):
            ppotui.load("pair")

    def test_each_agent_of_a_team_takes_its_recorded_actions(self) -> None:
        command(
            "--env Signal-v0 --env-arg obs=vector --run-dir team --ui json --num-envs 4 --lr 3e-3 "
            "--num-steps 32 --seq-len 8 --num-minibatches 2 --total-timesteps 256 --num-eval-runs 1"
        )
        command("eval team --episodes 2 --record team.jsonl")
        command("export team --onnx team.onnx")
        steps = [json.loads(line) for line in Path("team.jsonl").read_text().splitlines()]
        for agent, policy in [
            (0, ppotui.load(Path("team/checkpoints/final.safetensors"), agent=0)),
            (1, ppotui.load("team", agent="agent_1")),
            (1, ppotui.load("team.agent_1.onnx", agent=1)),
        ]:
            state = None
            last = {"episode": -1, "reward": 0}
            for step in (step for step in steps if step["agent"] == agent):
                is_first = step["episode"] != last["episode"]
                action, state = policy.predict(
                    step["obs"], state, is_first, True, last_reward=last["reward"]
                )
                np.testing.assert_allclose(action, step["action"], atol=1e-5)
                last = step
            self.assertEqual(last["episode"], 1)

        for path, wanted, message in [
            ("team", None, "choose one with agent=.*agent_0, agent_1"),
            ("team", "nobody", 'no agent "nobody"'),
            ("team.agent_1.onnx", 0, r"does not play the agent 0, but only 1 \(agent_1\)"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                ppotui.load(path, agent=wanted)

    def test_a_file_from_before_the_spaces_acts_but_does_not_sample(self) -> None:
        policy = ppotui.load(HERE / "testdata/without_spaces.onnx")
        # CartPole's cart must follow a pole that falls.
        falling = np.array([[0, 0, -0.1, -1], [0, 0, 0.1, 1]])
        self.assert_same(policy.predict(falling, deterministic=True)[0], np.array([0, 1]))
        self.assert_same(policy.predict(falling[1], deterministic=True)[0], 1)
        cases: dict[str, dict[str, Any]] = {
            "cannot sample": {"observation": falling},
            "FlattenObservation": {"observation": 3},
            "without action masks": {"observation": falling, "action_masks": [1, 1]},
        }
        self.assert_refused(policy, cases)

    def test_what_is_no_policy_is_named(self) -> None:
        Path("cut.onnx").write_bytes((HERE / "testdata/without_spaces.onnx").read_bytes()[:300])
        shutil.copy(__file__, "script.py")
        for path, error, message in [
            ("nothing", FileNotFoundError, "No run, checkpoint or ONNX file: 'nothing'"),
            ("cut.onnx", ValueError, "cut.onnx is damaged"),
            ("script.py", ValueError, "script.py"),
        ]:
            with self.subTest(path), self.assertRaisesRegex(error, message):
                ppotui.load(path)


if __name__ == "__main__":
    unittest.main()
