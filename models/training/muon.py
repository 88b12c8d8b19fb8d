"""Muon (Jordan et al. 2024): momentum in which every direction of a matrix moves equally far.

torch has one too, but it computes in bf16, which most CPUs can only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM = 0.95
MAX_ROWS = 192


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[torch.Tensor], weight_decay: float) -> None:
        super().__init__([{"params": list(matrices)}], {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            # This scale makes a step as large as AdamW's, so that both can share one rate.
            matrix.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Push every singular value towards 1, by Newton-Schulz steps on the small Gram matrix."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    if len(matrix) > MAX_ROWS:  # the cost grows with the cube of the rows, so work in bands
        return torch.cat([_orthogonalised(band) for band in matrix.chunk(2)])
    matrix = matrix / (matrix.norm() + 1e-7)
    gram = matrix @ matrix.T
    identity = product = torch.eye(len(gram), device=gram.device)
    gram += 1e-7 * identity  # rounding must not leave it a negative eigenvalue
    for _ in range(5):
        factor = 3.4445 * identity - 4.7750 * gram + 2.0315 * gram @ gram
        gram, product = factor @ gram @ factor, factor @ product
    return product @ matrix
