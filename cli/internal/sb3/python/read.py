"""Print a Stable-Baselines3 file as one JSON object: read.py model|normalizer FILE.

The object is one of model.go's, or else has a refusal. It takes no package but NumPy.
"""

from __future__ import annotations

import base64
import json
import pickletools
import sys
import zipfile
from typing import Any

import numpy as np
import ppotui_saved_policy as policy
from ppotui_pickles import Refusal, StandIn, as_array, as_dict, class_of, load, read_tensors
from ppotui_saved_spaces import Part, finite, kind_of, read_action, read_observation

HYPERPARAMETERS = [
    "n_envs",
    "n_steps",
    "batch_size",
    "n_epochs",
    "learning_rate",
    "gamma",
    "gae_lambda",
    "clip_range",
    "clip_range_vf",
    "ent_coef",
    "vf_coef",
    "max_grad_norm",
    "target_kl",
    "normalize_advantage",
    "seed",
]
# Stable-Baselines3 wraps a constant in one of these, to make a schedule of it.
CONSTANT_SCHEDULES = {"ConstantSchedule", "constant_fn.<locals>.func"}


class Attributes:
    """A model's attributes. Those that JSON cannot hold are pickles within it."""

    def __init__(self, data: bytes) -> None:
        self.stored: dict[str, Any] = json.loads(data)

    def pickle(self, name: str) -> bytes | None:
        value = self.stored.get(name)
        if isinstance(value, dict) and ":serialized:" in value:
            return base64.b64decode(value[":serialized:"])
        return None

    def get(self, name: str) -> Any:  # noqa: ANN401
        pickled = self.pickle(name)
        return load(pickled) if pickled else self.stored.get(name)

    def constant(self, name: str) -> float | None:
        """Return a number, or None if it is a schedule that may vary."""
        pickled = self.pickle(name)
        if not pickled:
            return finite(np.asarray(self.stored[name]))[0]
        if "numpy" in self.stored[name][":type:"]:
            return finite(as_array(load(pickled)))[0]
        contents = [argument for _, argument, _ in pickletools.genops(pickled)]
        names = {item for item in contents if isinstance(item, str)}
        numbers = {item for item in contents if isinstance(item, float)}
        return numbers.pop() if len(numbers) == 1 and names & CONSTANT_SCHEDULES else None


def read_model(path: str) -> dict[str, object]:
    with open_model(path) as archive:
        attributes = Attributes(archive.read("data"))
        policy_class = attributes.get("policy_class")
        options = attributes.get("policy_kwargs") or {}
        policy.check_class(policy_class)
        policy.check_options(options, bool(attributes.get("use_sde")))
        tensors = read_tensors(archive.read("policy.pth"))
    policy.check_tensors(tensors)

    is_maskable = class_of(policy_class)[1] in policy.MASKABLE_POLICIES
    parts = read_observation(attributes.get("observation_space"))
    action_space = attributes.get("action_space")
    actor = policy.read_perceptron(tensors, "mlp_extractor.policy_net", "action_net")
    critic = policy.read_perceptron(tensors, "mlp_extractor.value_net", "value_net")
    if kind_of(action_space) == "MultiBinary" and not is_maskable:  # MaskablePPO has two already.
        actor[-1] = policy.with_two_logits(actor[-1])
    if options.get("normalize_images", True):
        actor[0] = policy.with_image_scale(actor[0], parts)
        critic[0] = policy.with_image_scale(critic[0], parts)

    given = [name for name in HYPERPARAMETERS if attributes.stored.get(name) is not None]
    return {
        "algorithm": algorithm_of(attributes, is_maskable),
        "steps": int(as_array(attributes.get("num_timesteps"))),
        "hyperparameters": {name: attributes.constant(name) for name in given},
        "recent_returns": recent_returns(attributes),
        # Only a VecNormalize gives a model this.
        "had_normalizer": attributes.stored.get("_last_original_obs") is not None,
        "observation": [part.describe() for part in parts],
        "action": read_action(action_space),
        "activation": policy.read_activation(options),
        "actor": policy.describe_layers(actor),
        "critic": policy.describe_layers(critic),
        "log_std": tensors["log_std"].tolist() if "log_std" in tensors else [],
    }


def open_model(path: str) -> zipfile.ZipFile:
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise Refusal("is not a zip file; name the one that model.save wrote")
    cut_short = Refusal("is cut short; copy it or save it again")
    if not zipfile.is_zipfile(path):
        raise cut_short
    archive = zipfile.ZipFile(path)
    # Without its own index, a zip passes for the last of PyTorch's zips within it.
    if min((entry.header_offset for entry in archive.infolist()), default=0) > 0:
        raise cut_short
    names = archive.namelist()
    if "parameters" in names:
        raise policy.unsupported("is from the TensorFlow version of Stable Baselines")
    for name in ("data", "policy.pth"):
        if name not in names:
            raise Refusal(f"has no file {name!r} in it; name the zip that model.save wrote")
    return archive


def algorithm_of(attributes: Attributes, is_maskable: bool) -> str:
    """Tell apart the algorithms that share a policy, which no file names."""
    if is_maskable:
        return "MaskablePPO"
    if "clip_range" in attributes.stored:
        return "PPO"
    return "TRPO" if "cg_max_steps" in attributes.stored else "A2C"


def recent_returns(attributes: Attributes) -> list[float]:
    """Return those of the last training episodes, if a Monitor has recorded them."""
    episodes = attributes.get("ep_info_buffer")
    if not isinstance(episodes, StandIn):
        return []
    returns = [float(as_array(episode["r"]).item()) for episode in episodes.entries.values()]
    return [value for value in returns if np.isfinite(value)]


def read_normalizer(path: str) -> dict[str, object]:
    with open(path, "rb") as file:
        data = file.read()
    if not data.startswith(b"\x80"):
        raise Refusal("is not a pickle; name the file that VecNormalize.save wrote")
    saved = load(data)
    package, name = class_of(saved)
    if (package, name) != ("stable_baselines3", "VecNormalize"):
        raise Refusal(f"holds a {name}, and not Stable-Baselines3's VecNormalize")

    state = saved.state
    parts = read_observation(state["observation_space"])
    return {
        "observation": [
            {**part.describe(), "statistics": statistics_of(part, state)} for part in parts
        ],
        "returns": read_statistics(state["ret_rms"]) if state["norm_reward"] else None,
        "clip_obs": finite(as_array(state["clip_obs"]))[0],
        "epsilon": float(as_array(state["epsilon"])),
    }


def statistics_of(part: Part, state: dict[str, Any]) -> dict[str, object] | None:
    """Return the statistics by which a VecNormalize normalises a part, if it does."""
    if not state["norm_obs"]:
        return None
    if part.key is None:
        return read_statistics(state["obs_rms"])
    by_key = as_dict(state["obs_rms"])
    if part.key not in state.get("norm_obs_keys", by_key):
        return None
    return read_statistics(by_key[part.key])


def read_statistics(running: StandIn) -> dict[str, object]:
    mean, variance = as_array(running.state["mean"]), as_array(running.state["var"])
    if not (np.all(np.isfinite(mean)) and np.all(np.isfinite(variance))):
        raise Refusal("has NaN or infinity in its statistics")
    count = float(as_array(running.state["count"]))
    return {"mean": mean.ravel().tolist(), "var": variance.ravel().tolist(), "count": count}


def main() -> None:
    kind, path = sys.argv[1:]
    read = read_model if kind == "model" else read_normalizer
    try:
        contents = read(path)
    except Refusal as refusal:
        contents = {"refusal": str(refusal)}
    except Exception as error:  # A damaged file can fail in any way.
        cause = f"{type(error).__name__}: {error}"
        contents = {"refusal": f"is damaged, or is not as Stable-Baselines3 saves it ({cause})"}
    print()  # The last line must be the object alone, whatever Python's start has printed.
    print(json.dumps(contents))


main()
