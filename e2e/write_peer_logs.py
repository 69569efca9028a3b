"""Write event files as other trainers do: a real Stable-Baselines3 run, and CleanRL's tags."""

import sys
from pathlib import Path

from stable_baselines3 import PPO
from torch.utils.tensorboard import SummaryWriter


def main() -> None:
    root = Path(sys.argv[1])
    PPO("MlpPolicy", "CartPole-v1", n_steps=256, tensorboard_log=str(root / "sb3")).learn(1024)

    with SummaryWriter(root / "cleanrl") as writer:
        writer.add_text("hyperparameters", "|param|value|\n|-|-|\n|seed|1|")
        for step in range(100, 1001, 100):
            writer.add_scalar("charts/episodic_return", 4321 * step / 1000, step)
            writer.add_scalar("losses/approx_kl", 0.125, step)


if __name__ == "__main__":
    main()
