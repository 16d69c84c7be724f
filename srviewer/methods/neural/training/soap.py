"""SOAP (Vyas et al. 2024): Adam, run in the eigenvectors of each weight matrix's gradient covariances."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY = 0.95, 0.99
_STEPS_PER_BASIS = 40
_LONGEST_ROTATED_SIDES = (64, 600)
"""Of rows and of columns. Rotating longer ones takes more time than it saves."""


class Soap:
    def __init__(self, weights: Iterable[Tensor], state: list[dict[str, Any]] | None = None) -> None:
        self.weights = list(weights)
        self.state = state or [{} for _ in self.weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Use up the gradients. A weight that has none, such as another scale's, is left alone."""
        for weight, state in zip(self.weights, self.state, strict=True):
            if weight.grad is not None:
                direction = _direction(weight.grad.reshape(-1, weight.shape[-1]), state)
                weight.sub_(direction.view(weight.shape), alpha=rate)
                weight.grad = None


def _direction(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    sides = [
        side
        for side in (0, 1)
        if min(gradient.shape) > 1 and gradient.shape[side] <= _LONGEST_ROTATED_SIDES[side]
    ]
    if not state:
        state.update(step=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient), bases={})
        state["covariances"] = {side: torch.zeros(2 * [gradient.shape[side]]) for side in sides}
    step = state["step"] = state["step"] + 1
    for side, covariance in state["covariances"].items():
        rows = gradient.T if side else gradient
        covariance.addmm_(rows, rows.T, beta=_MEMORY, alpha=1 - _MEMORY)
        if step == 1:
            state["bases"][side] = torch.linalg.eigh(covariance.double())[1].flip(1).float()
        elif step % _STEPS_PER_BASIS == 0 or step in (4, 10, 20):  # one step of the power method
            product = covariance @ state["bases"][side]
            order = (state["bases"][side] * product).sum(0).argsort(descending=True)
            state["square"] = state["square"].index_select(side, order)
            state["bases"][side] = torch.linalg.qr(
                product[:, order] + 1e-20 * state["bases"][side][:, order]
            )[0]

    def rotated(matrix: Tensor, back: bool = False) -> Tensor:
        for side, basis in state["bases"].items():
            basis = basis.T if back else basis
            matrix = matrix @ basis if side else basis.T @ matrix
        return matrix

    state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    state["square"].lerp_(rotated(gradient).square(), 1 - _MEMORY)
    unbias = (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
    ratios = unbias * rotated(state["mean"]) / (state["square"].sqrt() + 1e-10)
    # Just after a new basis, a direction may have momentum but no variance yet, and would leap.
    return rotated(ratios.clamp_(-1, 1), back=True)
