"""The adversary of the paper's section 4.2."""

from torch import Tensor, nn


class Critic(nn.Module):
    """Two 1-D convolutions, a maximum over time and two dense layers.

    It maps windows (count, time, classes) to the log-odds (count,) that each is real.
    """

    def __init__(self, classes: int, kernels: tuple[int, int], width: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv1d(classes, width, kernels[0]),
            nn.ReLU(),
            nn.Conv1d(width, width, kernels[1]),
            nn.ReLU(),
        )
        self.dense = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, windows: Tensor) -> Tensor:
        odds: Tensor = self.dense(self.convolutions(windows.transpose(1, 2)).amax(dim=2))
        return odds[:, 0]
