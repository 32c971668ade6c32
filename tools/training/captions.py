"""One more map for the small network, which marks subtitles.

In video, people pass over most writing at the foot of the frame, but they read subtitles.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .drawings import captioned, labelled, lone_thing, texture
from .fitting import descend
from .mobilenet import CROPS, STRIDE, WIDTH, MobileNet, spoiled
from .photographs import Photograph

_BATCH = 8
_HEIGHT = 8.0  # of the map on a subtitle


class WithCaptions(nn.Module):
    """The small network's maps, and then the subtitles'."""

    def __init__(self, network: MobileNet) -> None:
        super().__init__()
        self.network = network
        self.finder = nn.Sequential(
            nn.Conv2d(WIDTH, 8, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(8, 8, (3, 5), padding=(2, 8), dilation=(2, 4)),
            nn.ReLU(),
            nn.Conv2d(8, 1, (3, 9), padding=(1, 12), dilation=(1, 3)),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        hidden = self.network.hidden(pictures)
        return torch.cat([self.network.maps(hidden), _HEIGHT * self.finder(hidden).sigmoid()], 1)


def train_captions(
    network: MobileNet, photographs: Sequence[Photograph], steps: int
) -> WithCaptions:
    """Fit the map to pictures, half of them with a new subtitle. The network stays as it is."""
    torch.manual_seed(0)
    random, both = np.random.default_rng(0), WithCaptions(network.eval())

    def example(size: tuple[int, int]) -> tuple[Tensor, Tensor]:
        plain = photographs[random.integers(len(photographs))]
        backdrop = plain.rgb
        if (kind := random.random()) < 0.3:
            backdrop = (
                lone_thing(random).rgb
                if kind < 0.15
                else texture(random).clip(0, 255).astype(np.uint8)
            )
        rgb = cv2.resize(backdrop, np.multiply(size, 1.5).astype(int))
        if random.random() < 0.5:
            rgb = labelled(rgb, random)
        elif random.random() < 0.2:
            rgb = captioned(Photograph(rgb, plain.points, 0), random, tickers=1).rgb
        shown = (
            captioned(Photograph(rgb, plain.points, 0), random, tickers=0).rgb
            if random.random() < 0.5
            else rgb
        )
        written = cv2.morphologyEx(
            np.uint8((shown != rgb).any(axis=2)), cv2.MORPH_CLOSE, np.ones((1, 25))
        )
        marked = cv2.resize(
            np.float32(written), np.floor_divide(size, STRIDE), interpolation=cv2.INTER_AREA
        )
        return torch.tensor(spoiled(shown, size, random)), torch.tensor(2 * marked).clamp(max=1)

    def loss() -> Tensor:
        size = CROPS[random.integers(len(CROPS))]
        pixels, marked = map(torch.stack, zip(*(example(size) for _ in range(_BATCH)), strict=True))
        with torch.no_grad(), torch.autocast("cpu"):
            hidden = network.hidden(pixels)
        return 10 * functional.binary_cross_entropy_with_logits(
            both.finder(hidden.float())[:, 0], marked
        )

    descend(both.finder.parameters(), loss, steps, 2e-2, 0.01, "captions")
    return both.eval()
