"""Muon (Jordan et al. 2024): momentum whose matrix is made orthogonal before each step.

torch's own takes no convolutions, and works in bfloat16, which most CPUs are slow at.
"""

import torch
from torch import Tensor, nn

from unpaired.tasks.read.network.recogniser import Recogniser

MOMENTUM = 0.9
ADAM = 0.2  # the rate of the head and the norms, as a share of Muon's
MAX_NORM = 2.0  # of a gradient, so that a batch of misread lines does not fill the momentum
_QUINTIC = 3.4445, -4.7750, 2.0315  # the published Newton–Schulz coefficients


class Muon:
    def __init__(self, network: Recogniser, decay: float = 0.0) -> None:
        self.network, self.decay = network, decay
        kernels = [weights for weights in network.parameters() if weights.ndim == 4]
        self.momenta = {kernel: torch.zeros_like(kernel) for kernel in kernels}
        rest = [weights for weights in network.parameters() if weights.ndim < 4]
        self.adam = torch.optim.Adam(rest, betas=(0.9, 0.99), fused=True)

    def descend(self, loss: Tensor, rate: float) -> None:
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), MAX_NORM)
        self.adam.param_groups[0]["lr"] = ADAM * rate
        self.adam.step()
        with torch.no_grad():
            for kernel, momentum in self.momenta.items():
                assert kernel.grad is not None
                momentum.lerp_(kernel.grad, 1 - MOMENTUM)
                step = _orthogonal(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
                kernel.mul_(1 - rate * self.decay).sub_(step.view(kernel.shape), alpha=rate)


def _orthogonal(matrix: Tensor) -> Tensor:
    """With every singular value near 1."""
    (a, b, c), matrix = _QUINTIC, matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
