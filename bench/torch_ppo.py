"""ppotui's networks and PPO loss in PyTorch, on made-up data, for the scripts that time both."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import nn

WINDOWS = [(8, 4), (4, 2), (3, 1)]  # each convolution's size and stride
ACTIVATIONS = {"tanh": nn.Tanh, "relu": nn.ReLU, "elu": nn.ELU}
CLIP = 0.2


@dataclass(frozen=True)
class Shape:
    """A network, and its minibatch of some chunks of some length. A size of 0 leaves a part out."""

    inputs: int
    encoder: int
    lstm_size: int
    hidden: tuple[int, ...]
    outputs: int
    chunks: int
    length: int
    continuous: bool = False
    image: tuple[int, int, int] = (0, 0, 0)  # height, width, channels
    channels: tuple[int, ...] = ()
    critic_inputs: int = 0
    activation: str = "tanh"


def head(shape: Shape, inputs: int, outputs: int) -> nn.Sequential:
    sizes = [inputs, *shape.hidden]
    layers: list[nn.Module] = []
    for before, after in pairwise(sizes):
        layers += [nn.Linear(before, after), ACTIVATIONS[shape.activation]()]
    return nn.Sequential(*layers, nn.Linear(sizes[-1], outputs))


class Network(nn.Module):  # type: ignore[misc]
    """Images and convolutions have channels last, which is PyTorch's faster order.

    A fused LSTM is one call for all steps, which cannot reset the state where an episode ends.
    Images are convolved some group at a time.
    """

    def __init__(self, shape: Shape, fused: bool = False, group: int = 8192) -> None:
        super().__init__()
        self.shape, self.fused, self.group = shape, fused, group
        self.convolutions = nn.Sequential()
        side, _, depth = shape.image
        for channels, (window, stride) in zip(shape.channels, WINDOWS, strict=False):
            self.convolutions.append(nn.Conv2d(depth, channels, window, stride))
            self.convolutions.append(nn.ReLU(inplace=True))
            side = (side - window) // stride + 1
            depth = channels
        features = shape.inputs
        if shape.encoder:
            self.encoder = nn.Linear(side * side * depth or shape.inputs, shape.encoder)
            features = shape.encoder + (shape.inputs if side else 0)
        if shape.lstm_size:
            self.lstm = (nn.LSTM if fused else nn.LSTMCell)(features, shape.lstm_size)
            features = shape.lstm_size
        self.actor = head(shape, features, shape.outputs)
        self.critic = head(shape, features + shape.critic_inputs, 1)
        self.log_std = nn.Parameter(torch.zeros(shape.outputs))
        self.to(memory_format=torch.channels_last)

    def encode(self, obs: torch.Tensor, images: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        if not self.shape.encoder:
            return obs[rows]
        if not self.convolutions:
            return torch.tanh(self.encoder(obs[rows]))
        chosen = images.index_select(0, rows)
        groups = [g.float().div_(255).permute(0, 3, 1, 2) for g in chosen.split(self.group)]
        x = torch.cat([self.convolutions(g).permute(0, 2, 3, 1).flatten(1) for g in groups])
        return torch.cat([self.encoder(x).relu_(), obs[rows]], 1)

    def remember(
        self, x: torch.Tensor, states: torch.Tensor, continues: torch.Tensor
    ) -> torch.Tensor:
        steps = x.view(self.shape.length, self.shape.chunks, -1)
        h, c = states
        if self.fused:
            return torch.flatten(self.lstm(steps, (h[None], c[None]))[0], 0, 1)
        outputs = []
        for step, mask in zip(steps, continues.split(self.shape.chunks), strict=True):
            h, c = self.lstm(step, (h, c))
            outputs.append(h)
            h, c = h * mask, c * mask
        return torch.cat(outputs)


def make_loss(net: Network) -> Callable[[], torch.Tensor]:
    """Return a function that gathers a minibatch of a random rollout, and gives its loss."""
    shape = net.shape
    samples = shape.chunks * shape.length
    obs = torch.randn(samples, shape.inputs)
    critic_obs = torch.randn(samples, shape.critic_inputs)
    images = torch.randint(256, (samples, *shape.image), dtype=torch.uint8)
    states = torch.randn(2, shape.chunks, shape.lstm_size)
    continues = (torch.rand(samples, 1) < 0.75).float()
    actions = torch.randn(samples, shape.outputs)
    if not shape.continuous:
        actions = actions.argmax(1)
    old_log_probs, old_values, advantages, returns = torch.randn(4, samples)
    chunks = torch.randperm(shape.chunks)
    rows = (chunks * shape.length + torch.arange(shape.length)[:, None]).flatten()

    def loss() -> torch.Tensor:
        x = net.encode(obs, images, rows)
        if shape.lstm_size:
            x = net.remember(x, states[:, chunks], continues[rows])
        if shape.continuous:
            normal = torch.distributions.Normal(net.actor(x), net.log_std.exp(), False)
            log_prob, entropy = normal.log_prob(actions[rows]).sum(1), normal.entropy().sum(1)
        else:
            choice = torch.distributions.Categorical(logits=net.actor(x), validate_args=False)
            log_prob, entropy = choice.log_prob(actions[rows]), choice.entropy()
        advantage, old, target = advantages[rows], old_values[rows], returns[rows]
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        ratio = (log_prob - old_log_probs[rows]).exp()
        surrogate = torch.min(advantage * ratio, advantage * ratio.clamp(1 - CLIP, 1 + CLIP))
        if shape.critic_inputs:
            x = torch.cat([x, critic_obs[rows]], 1)
        value = net.critic(x).squeeze(1)
        clipped = old + (value - old).clamp(-CLIP, CLIP)
        value_loss = torch.max((value - target) ** 2, (clipped - target) ** 2) / 2
        return (0.5 * value_loss - surrogate - 0.01 * entropy).mean()

    return loss
