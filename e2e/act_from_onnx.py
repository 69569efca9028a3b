"""Check an exported model, run it with onnxruntime, and compare with a recording.

The model is fed its own state through each episode. Any action mask must be the start of the
observation. Prints one JSON object with the largest difference from the recorded actions.
"""

import argparse
import base64
import itertools
import json
import sys
from collections.abc import Iterator
from typing import TypedDict

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]


class Step(TypedDict):
    episode: int
    obs: list[float]
    image: str
    action: float | list[float]
    reward: float


def replay(
    session: onnxruntime.InferenceSession, episodes: list[list[Step]]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the model's actions and the recorded ones, for episodes that run side by side."""
    shapes = {
        port.name: [len(episodes) if n == "batch" else n for n in port.shape]
        for port in session.get_inputs()
    }
    inputs: dict[str, np.ndarray] = {n: np.zeros(shape, np.float32) for n, shape in shapes.items()}
    names = [port.name for port in session.get_outputs()]
    for t in range(max(map(len, episodes))):
        steps = [episode[min(t, len(episode) - 1)] for episode in episodes]
        inputs["obs"] = np.array([step["obs"] for step in steps], np.float32)
        if "image" in shapes:
            pixels = b"".join(base64.b64decode(step["image"]) for step in steps)
            inputs["image"] = np.frombuffer(pixels, np.uint8).reshape(shapes["image"])
        if "action_mask" in shapes:
            inputs["action_mask"] = inputs["obs"][:, : shapes["action_mask"][1]].astype(bool)
        results = session.run(names, {name: inputs[name] for name in shapes})
        inputs |= {n.removeprefix("next_"): r for n, r in zip(names, results, strict=True)}
        inputs["last_reward"] = np.array([step["reward"] for step in steps], np.float32)

        actions = inputs["action"]
        recorded = np.array([step["action"] for step in steps])
        if actions.shape != recorded.shape:
            sys.exit(f"the actions have the shape {actions.shape}, not {recorded.shape}")
        running = [t < len(episode) for episode in episodes]
        yield actions[running], recorded[running]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("recording")
    parser.add_argument("--agent", type=int, default=0)
    args = parser.parse_args()

    onnx.checker.check_model(args.model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # More only spin, on a network this small.
    session = onnxruntime.InferenceSession(args.model, options)
    with open(args.recording) as lines:
        steps = [step for step in map(json.loads, lines) if step.get("agent", 0) == args.agent]
    episodes = [list(group) for _, group in itertools.groupby(steps, lambda step: step["episode"])]

    pairs = [
        pair
        for size in (1, 7, len(episodes))
        for batch in itertools.batched(episodes, size)
        for pair in replay(session, list(batch))
    ]
    actions, recorded = (np.concatenate(side) for side in zip(*pairs, strict=True))
    report = {
        "error": np.abs(actions - recorded).max().item(),
        "type": actions.dtype.name,
        "varies": bool(np.ptp(recorded, axis=0).all()),
        "distinct": len(np.unique(recorded, axis=0)),
        "metadata": session.get_modelmeta().custom_metadata_map,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
