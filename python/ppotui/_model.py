"""An exported model, run by onnxruntime."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import onnxruntime  # type: ignore[import-untyped]

from ppotui._spaces import Space

if TYPE_CHECKING:
    from ppotui._spaces import Array

# A model adds this constant, which is zeros, to its means and logits before it chooses an action.
NOISE = "noise"
# The level of onnxruntime's log that leaves all faults to exceptions.
ONLY_FATAL = 4


def field(number: int, content: bytes) -> bytes:
    """Encode a protobuf field whose content is under 128 bytes."""
    length_delimited = 2
    return bytes([number << 3 | length_delimited, len(content)]) + content


def with_noise_input(model: bytes) -> bytes:
    """Declare the noise as an input, which lets a caller replace the constant.

    A file cannot do so itself, since onnxruntime would warn everyone who opens it. Protobuf merges
    a message into the one that it follows. The comments name ONNX's messages and their fields.
    """
    float32 = b"\x08\x01"  # TypeProto.Tensor.elem_type
    batch = field(2, b"batch")  # Dimension.dim_param
    width = field(2, b"width")
    shape = field(1, batch) + field(1, width)  # TensorShapeProto.dim
    tensor_type = field(1, float32 + field(2, shape))  # TypeProto.tensor_type
    port = field(1, NOISE.encode()) + field(2, tensor_type)  # ValueInfoProto.name and type
    graph = field(11, port)  # GraphProto.input
    return model + field(7, graph)  # ModelProto.graph


class Model:
    """A model, and what its file says of the environment.

    Attributes:
        name: The path that it came from.
        shapes: Each input's shape, with -1 for the batch.
        agents: The names of all the environment's agents.
        values: How many continuous values an action has.
        choices: How many options each discrete choice has.
        can_sample: Whether it has the noise. An older file does not, nor the three above.
        observation_space: As the environment has it, or None if it is the model's own inputs.
        action_space: The same, for the model's output.
    """

    def __init__(self, data: bytes, name: str) -> None:
        self.data = data
        self.name = name
        self.session = start_session(with_noise_input(data), name)
        self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        self.outputs: list[str] = [port.name for port in self.session.get_outputs()]
        if "env" not in self.metadata or "action" not in self.outputs:
            raise ValueError(f"{name} is not a model that `ppotui export` wrote")
        self.shapes = {
            port.name: tuple(side if isinstance(side, int) else -1 for side in port.shape)
            for port in self.session.get_inputs()
        }

        spaces = json.loads(self.metadata.get("spaces", "{}"))
        self.can_sample = bool(spaces)
        self.agents: list[str] = spaces.get("agents", [])
        self.values: int = spaces.get("values", 0)
        self.choices: list[int] = spaces.get("choices", [])
        self.observation_space: Space | None = None
        self.action_space: Space | None = None
        if "observation" in spaces:
            self.observation_space = Space.from_json(spaces["observation"])
            self.action_space = Space.from_json(spaces["action"])

    def __reduce__(self) -> tuple[type[Model], tuple[bytes, str]]:
        return Model, (self.data, self.name)  # A session cannot be pickled.

    def run(self, inputs: dict[str, Array]) -> dict[str, Array]:
        """Return all the outputs, by name."""
        return dict(zip(self.outputs, self.session.run(self.outputs, inputs)))


def start_session(data: bytes, name: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # More only spin, on networks this small.
    options.log_severity_level = ONLY_FATAL
    try:
        return onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no other class in common.
        raise ValueError(f"{name} is damaged, or is not an ONNX model: {error}") from error
