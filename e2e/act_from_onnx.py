"""Check an exported model, run it with onnxruntime, and compare with a recording.

Prints one JSON object with the largest difference from the recorded actions.
"""

import json
import sys

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]


def main() -> None:
    model, recording = sys.argv[1:]
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model)
    with open(recording) as lines:
        steps = [json.loads(line) for line in lines]
    obs = np.array([step["obs"] for step in steps], dtype=np.float32)
    recorded = np.array([step["action"] for step in steps])

    errors = []
    for size in (1, 7, len(steps)):
        batches = np.split(obs, range(size, len(steps), size))
        actions = np.concatenate([session.run(["action"], {"obs": rows})[0] for rows in batches])
        if actions.shape != recorded.shape:
            sys.exit(f"the actions have the shape {actions.shape}, not {recorded.shape}")
        errors.append(np.abs(actions - recorded).max())
    report = {
        "error": np.max(errors).item(),
        "type": actions.dtype.name,
        "varies": bool(np.ptp(recorded, axis=0).all()),
        "metadata": session.get_modelmeta().custom_metadata_map,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
