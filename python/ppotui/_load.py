"""Finding the model of a run, a checkpoint or an ONNX file."""

from __future__ import annotations

import errno
import os
import tempfile
from pathlib import Path

from ppotui import _command
from ppotui._model import Model
from ppotui._policy import Policy

# Every exported model opens with its IR version and its producer's name.
MODEL_START = b"\x08\x06\x12\x06ppotui"
# The variable in which an environment's process finds what the loads above it are exporting.
LOADING = "PPOTUI_LOADING"


def load(
    path: str | os.PathLike[str], *, agent: int | str | None = None, seed: int | None = None
) -> Policy:
    """Load the policy of a run's directory, a checkpoint or an ONNX file.

    A run gives its newest checkpoint. For a run or a checkpoint, the environment is made once, in
    the run's own Python, to read its spaces. An ONNX file needs no environment.

    Args:
        path: What to load.
        agent: One agent of several, by its name or its index from 0. It may be left out where
            the agents share a policy.
        seed: Makes the sampled actions repeatable.
    """
    source = Path(path).expanduser()
    if not source.exists():
        raise FileNotFoundError(errno.ENOENT, "No run, checkpoint or ONNX file", str(source))
    if not is_model(source):
        return Policy(export(source, agent), seed)
    model = Model(source.read_bytes(), str(source))
    if agent is not None:
        check_agent(model, str(agent))
    return Policy(model, seed)


def is_model(path: Path) -> bool:
    """Report whether a path is an ONNX file, by its name or its first bytes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix == ".onnx" or file.read(len(MODEL_START)) == MODEL_START


def export(source: Path, agent: int | str | None) -> Model:
    """Have the ppotui command export a run or a checkpoint."""
    loading = [*os.environ.get(LOADING, "").splitlines(), str(source.resolve())]
    if loading[-1] in loading[:-1]:
        raise ValueError(
            f"loading {source} makes its environment, whose code loads it again; put that call "
            'under `if __name__ == "__main__":`, or load an ONNX file there'
        )
    with tempfile.TemporaryDirectory() as directory:
        arguments = ["export", str(source.absolute()), f"--onnx={directory}/policy.onnx"]
        if agent is not None:
            arguments.append(f"--agent={agent}")
        _command.run(arguments, {LOADING: "\n".join(loading)})
        first, *others = Path(directory).iterdir()
        model = Model(first.read_bytes(), str(source))
    if others:
        raise ValueError(
            f"{source} has a policy for each agent; choose one with agent=, by its index or "
            f"its name: {', '.join(model.agents)}"
        )
    return model


def check_agent(model: Model, agent: str) -> None:
    """Refuse an agent that an ONNX file does not play."""
    own = model.metadata.get("agent")
    names = dict(enumerate(model.agents))
    if own is not None:
        names = {int(own): names.get(int(own), f"agent_{own}")}
    is_played = agent in names.values() or agent in map(str, names)
    if names and not is_played:  # An older file that all agents share does not list them.
        played = ", ".join(f"{index} ({name})" for index, name in names.items())
        raise ValueError(f"{model.name} does not play the agent {agent}, but only {played}")
