"""The head on DINOv2's tokens. It is the `deep` source's network, and the small one's teacher."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ecogaze._base.grids import cell_centres

from .fitting import CentrePrior, cross_entropy, descend
from .photographs import Photograph, gaze_shares

KINDS = 31  # principal components of what is looked at, which tell faces from text and so on
_BATCH, _WIDTH, _DROPOUT = 8, 48, 0.2


class Member(nn.Module):
    """[picture, row, column, feature] tokens to log-densities at twice their resolution."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.project = nn.Linear(features, _WIDTH)
        self.near = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1, padding_mode="replicate")
        self.context = nn.Linear(2 * _WIDTH, _WIDTH)
        self.mix = nn.Conv2d(_WIDTH, 32, 1)
        self.fine = nn.Conv2d(8, 8, 3, padding=1, padding_mode="replicate")
        self.level = nn.Conv2d(8, 1, 3, padding=1, padding_mode="replicate")

    def forward(self, tokens: Tensor) -> Tensor:
        if self.training:
            tokens = tokens * functional.dropout(torch.ones_like(tokens[:, :1, :1]), _DROPOUT)
        maps = functional.gelu(self.project(tokens)).permute(0, 3, 1, 2)
        whole = self.context(torch.cat([maps.mean((2, 3)), maps.amax((2, 3)) / 4], 1))
        maps = maps + functional.gelu(self.near(maps) + whole[..., None, None])
        fine = functional.pixel_shuffle(self.mix(maps), 2)
        return self.level(functional.gelu(self.fine(fine)))[:, 0].float()


class Head(nn.Module):
    """One picture's [row, column, feature] tokens to the members' mean level, [1, row, column]."""

    def __init__(self, members: Sequence[Member]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, tokens: Tensor) -> Tensor:
        return sum(member(tokens[None]) for member in self.members) / len(self.members)


@torch.no_grad()
def lesson(head: Head, kinds: nn.Linear, tokens: Tensor) -> Tensor:
    """Return the level and the kinds that the small network is taught for one picture."""
    coarse = kinds(tokens.float()[None]).permute(0, 3, 1, 2)
    fine = functional.interpolate(coarse, scale_factor=2.0, mode="bilinear")[0]
    return torch.cat([head(tokens.float()), fine]).half()


def train_member(
    pictures: Sequence[Photograph], tokens: Sequence[Tensor], seed: int, steps: int
) -> tuple[Member, CentrePrior]:
    """Fit one member of the head for the likelihood of the pictures' fixations."""
    torch.manual_seed(seed)
    random, alike = np.random.default_rng(seed), defaultdict(list)
    for index, each in enumerate(tokens):
        alike[each.shape].append(index)
    member, prior = Member(tokens[0].shape[-1]), CentrePrior()

    def loss() -> Tensor:
        rows, columns, _ = size = tokens[random.integers(len(tokens))].shape
        batch = random.choice(alike[size], _BATCH)
        grid = 2 * columns, 2 * rows
        shares = np.array([gaze_shares(pictures[index].points, grid) for index in batch])
        collections = torch.tensor([pictures[index].collection for index in batch])
        with torch.autocast("cpu"):
            level = member(torch.stack([tokens[index] for index in batch]))
        level = level + prior(torch.tensor(cell_centres(grid) ** 2), collections)
        return cross_entropy(level, torch.tensor(shares)).mean()

    groups = [{"params": member.parameters()}, {"params": prior.parameters(), "weight_decay": 0}]
    descend(groups, loss, steps, 3e-3, 0.6, "head")
    return member.eval(), prior


def fit_kinds(pictures: Sequence[Photograph], tokens: Sequence[Tensor]) -> nn.Linear:
    """Return the projection on the main ways in which fixated tokens differ, of variance 1."""
    random, fixated = np.random.default_rng(0), []
    for picture, each in zip(pictures, tokens, strict=True):
        column, row = (random.choice(picture.points, 12) * each.shape[1::-1]).astype(int).T
        fixated.append(each[row, column].float())
    samples = torch.cat(fixated)
    variances, axes = torch.linalg.eigh(samples.T.cov())
    kinds = nn.Linear(samples.shape[1], KINDS).requires_grad_(False)
    kinds.weight[:] = (axes / variances.sqrt()).flip(1)[:, :KINDS].T
    kinds.bias[:] = -kinds.weight @ samples.mean(0)
    return kinds
