"""What the three fits share: the centre prior, the loss and the optimiser's course."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn

COLLECTIONS = 3


class CentrePrior(nn.Module):
    """A Gaussian for each collection of photographs, so that no network need learn one."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.full((COLLECTIONS, 2), -0.15))

    def mean_weight(self) -> float:
        """Return the weight of the squared distance from the centre, over all collections."""
        return 10 * self.weights.mean().item()

    def forward(self, off_centre: Tensor, collection: Tensor) -> Tensor:
        """`off_centre` is [picture, (x, y), row, column] squares, which are 1 at the edges."""
        return (10 * self.weights[collection][..., None, None] * off_centre).sum(1)


def cross_entropy(level: Tensor, shares: Tensor) -> Tensor:
    """Return, for each [row, column] map of log-densities, how ill it explains the shares."""
    return -(level.flatten(1).log_softmax(1) * shares.flatten(1)).sum(1)


def descend(
    groups: Iterable, loss: Callable[[], Tensor], steps: int, rate: float, decay: float, label: str
) -> None:
    """Minimise `loss`, which draws a new batch each time, with a rate that rises and falls."""
    optimiser = torch.optim.AdamW(groups, rate, weight_decay=decay, fused=True)
    rates = [group["lr"] for group in optimiser.param_groups]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, steps, pct_start=0.08)
    parameters = [each for group in optimiser.param_groups for each in group["params"]]
    recent = []
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        (value := loss()).backward()
        nn.utils.clip_grad_norm_(parameters, 3.0)
        optimiser.step()
        schedule.step()
        recent.append(value.item())
        if step % max(steps // 10, 1) == 0:
            print(
                f"{label}: step {step} of {steps}, loss {sum(recent) / len(recent):.4f}", flush=True
            )
            recent.clear()
