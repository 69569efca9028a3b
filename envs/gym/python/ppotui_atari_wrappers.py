"""Fits a game to a user's wrappers, by trying them out.

Some wrappers repeat actions, and some need the console's own screen. Their names do not tell.
"""

from __future__ import annotations

import contextlib

import ppotui_old_api as old_api
from ppotui_atari import OPTIONS, find_game
from ppotui_atari_frames import Options
from ppotui_builder import Builder, Request
from ppotui_spaces import Refusal

# The env-args that repeat each action: the preprocessing's, and ALE's.
SKIPS = ("frame_skip", "frameskip")


def frames_in_a_step(name: str, request: Request, more_args: dict[str, str]) -> int:
    """Return how many frames a step of the wrapped game takes, or 0 if it fails."""
    trial = request.copy()
    trial["args"] = {**request["args"], **more_args}
    try:
        builder = Builder(name, trial)
        env, _ = builder.finish(builder.construct())
        with contextlib.closing(env):
            old_api.reset(env, 0)
            ale = env.unwrapped.ale
            before = ale.getFrameNumber()
            env.action_space.seed(0)
            env.step(env.action_space.sample())
            return int(ale.getFrameNumber() - before)
    except Exception:  # If every trial fails, the real environment reports why.
        return 0


def check_no_skip(args: dict[str, str], frames: int) -> None:
    for key in SKIPS:
        if args.get(key, "1").strip() != "1":
            raise Refusal(
                f"the wrappers repeat each action {frames} times, "
                f"and {key}={args[key]:.40} would repeat it again; write {key}=1"
            )


def args_for_wrappers(name: str, request: Request) -> dict[str, str]:
    """Return the env-args that let a game's wrappers work, and skip frames only once."""
    game = find_game(name)
    if not game or not request["wrappers"]:
        return {}
    args = request["args"]

    frames = frames_in_a_step(name, request, dict.fromkeys(SKIPS, "1"))
    if frames == 1:
        return {}
    if frames > 1:
        check_no_skip(args, frames)
        return {"frame_skip": "1"}

    # The wrappers cannot take preprocessed frames, or the user has turned those off.
    if any(key in args for key in OPTIONS):
        return {}
    raw = {"preprocess": "false", "frameskip": "1"}
    frames = frames_in_a_step(name, request, raw)
    if frames == 0:
        return {}
    if frames > 1:
        check_no_skip(args, frames)
        return raw
    if "preprocess" in args or "frameskip" in args:
        return {"preprocess": "false"}
    return {**raw, "frameskip": str(Options().frame_skip)}
