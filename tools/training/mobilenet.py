"""The small network: MobileNetV3 (Howard et al. 2019), fine-tuned on fixations and a teacher."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from .fitting import CentrePrior, cross_entropy, descend
from .head import KINDS
from .photographs import Photograph, gaze_shares

PRETRAINED = "timm/mobilenetv3_large_100.ra_in1k", "96f46a1c52932f27492dff66c72378eb99b443a7"
_BLOCKS = (1, 2, 3, 4, 2, 3)  # in each stage
_HALVING_STAGES, _FROZEN_STAGES, _FIRST_SWISH_STAGE = (1, 2, 3, 5), 2, 3
_TAPS = {2: 40, 4: 112, 5: 160}  # stages that feed the decoder, with their channels
WIDTH, STRIDE = 48, 8
_MEAN, _SPREAD = torch.tensor([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]])
_BATCH, CROPS = 8, [(384, 288), (416, 224)]
_TEACHER_SHARE, _KINDS_PRICE = 0.5, 1.0


class Normed(nn.Module):
    """A pretrained convolution, with its batch normalisation fixed and folded in."""

    def __init__(self, weights: dict[str, Tensor], conv: str, norm: str, stride: int = 1) -> None:
        super().__init__()
        scale = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
        self.weight = nn.Parameter(weights[f"{conv}.weight"])
        self.bias = nn.Parameter(weights[f"{norm}.bias"] - scale * weights[f"{norm}.running_mean"])
        self.register_buffer("scale", scale[:, None, None, None])
        outputs, inputs, side, _ = self.weight.shape
        self.stride, self.padding, self.groups = stride, side // 2, outputs if inputs == 1 else 1
        # The gradients of depthwise weights would take longer than all the rest.
        self.requires_grad_(self.groups == 1)

    def forward(self, maps: Tensor) -> Tensor:
        # PyTorch is several times slower to differentiate a stride than to compute what it skips.
        skip = self.stride if maps.requires_grad else 1
        weight, stride = self.weight * self.scale, self.stride // skip
        maps = functional.conv2d(maps, weight, self.bias, stride, self.padding, 1, self.groups)
        return maps if skip == 1 else functional.avg_pool2d(maps, 1, skip)


class Gate(nn.Module):
    """Squeeze and excitation."""

    def __init__(self, weights: dict[str, Tensor], name: str) -> None:
        super().__init__()
        narrow, wide = weights[f"{name}.conv_reduce.weight"].shape[:2]
        self.conv_reduce, self.conv_expand = nn.Conv2d(wide, narrow, 1), nn.Conv2d(narrow, wide, 1)
        self.load_state_dict({key: weights[f"{name}.{key}"] for key in self.state_dict()})

    def forward(self, maps: Tensor) -> Tensor:
        squeezed = self.conv_reduce(functional.adaptive_avg_pool2d(maps, 1)).relu()
        return maps * functional.hardsigmoid(self.conv_expand(squeezed))


class Block(nn.Module):
    """An inverted residual block. The very first has no widening."""

    def __init__(self, weights: dict[str, Tensor], stage: int, index: int) -> None:
        super().__init__()
        name, stride = f"blocks.{stage}.{index}", 1 + (index == 0 and stage in _HALVING_STAGES)
        bend = nn.Hardswish() if stage >= _FIRST_SWISH_STAGE else nn.ReLU()
        convs = ["conv_pw", "conv_dw", "conv_pwl"] if stage else ["conv_dw", "conv_pw"]
        *inner, last = (
            Normed(weights, f"{name}.{conv}", f"{name}.bn{n}", stride if conv == "conv_dw" else 1)
            for n, conv in enumerate(convs, 1)
        )
        gates = [Gate(weights, f"{name}.se")] if f"{name}.se.conv_reduce.bias" in weights else []
        self.layers = nn.Sequential(
            *(each for conv in inner for each in (conv, bend)), *gates, last
        )
        self.residual = index > 0 or stage == 0

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.layers(maps) if self.residual else self.layers(maps)


class MobileNet(nn.Module):
    """RGB [picture, row, column, 3] on 0-255 to a level and the teacher's kinds, 8 px to a cell."""

    def __init__(self) -> None:
        super().__init__()
        weights = load_file(
            hf_hub_download(PRETRAINED[0], "model.safetensors", revision=PRETRAINED[1])
        )
        self.stem = Normed(weights, "conv_stem", "bn1", 2).requires_grad_(False)
        self.stages = nn.ModuleList(
            nn.Sequential(*(Block(weights, stage, index) for index in range(blocks)))
            for stage, blocks in enumerate(_BLOCKS)
        )
        self.stages[:_FROZEN_STAGES].requires_grad_(False)
        self.decoder = nn.ModuleDict(
            {str(stage): nn.Conv2d(channels, WIDTH, 1) for stage, channels in _TAPS.items()}
            | {
                "middle": nn.Conv2d(WIDTH, WIDTH, 3, padding=1),
                "fine": nn.Conv2d(WIDTH, 16, 3, padding=1),
                "level": nn.Conv2d(16, 1, 3, padding=1),
                "kinds": nn.Conv2d(WIDTH, KINDS, 1),
            }
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.maps(self.hidden(pictures))

    def hidden(self, pictures: Tensor) -> Tensor:
        # With the colours last, ONNX Runtime would spend a fifth of its time on this.
        standard = (pictures.permute(0, 3, 1, 2) - _MEAN[:, None, None]) / _SPREAD[:, None, None]
        maps = functional.hardswish(self.stem(standard))
        taps, decoder = [], self.decoder
        for stage, blocks in enumerate(self.stages):
            maps = blocks(maps)
            if stage in _TAPS:
                taps.append(decoder[str(stage)](maps) / 8)
        fine, middle, coarse = taps
        middle = middle + _doubled(coarse)
        return fine + _doubled(middle + decoder["middle"](middle.relu()))

    def maps(self, hidden: Tensor) -> Tensor:
        level = 4 * self.decoder["level"](self.decoder["fine"](hidden).relu())
        return torch.cat([level, self.decoder["kinds"](hidden)], 1).float()


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


def train_mobilenet(
    pictures: Sequence[Photograph], taught: Sequence[Tensor], prior: CentrePrior, steps: int
) -> MobileNet:
    """Fit random crops. `taught` has the teacher's [map, row, column] output for each picture."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = MobileNet().to(memory_format=torch.channels_last)
    prior.requires_grad_(False)

    def loss() -> Tensor:
        size, batch = CROPS[random.integers(len(CROPS))], random.choice(len(pictures), _BATCH)
        crops = (_crop(pictures[index], taught[index], size, random) for index in batch)
        pixels, gaze, teacher, places = map(torch.stack, zip(*crops, strict=True))
        centre = prior(places**2, torch.tensor([pictures[index].collection for index in batch]))
        with torch.autocast("cpu"):
            maps = network(pixels)
        expected = (teacher[:, 0] + centre).flatten(1).softmax(1).view_as(gaze)
        shares = gaze + _TEACHER_SHARE * expected
        shares = shares / shares.sum((1, 2), keepdim=True)
        weights = (expected + 1 / expected[0].numel()) / 2
        mismatch = ((maps - teacher)[:, 1:].square().mean(1) * weights).sum((1, 2))
        return (cross_entropy(maps[:, 0] + centre, shares) + _KINDS_PRICE * mismatch).mean()

    trunk = [each for each in network.stages.parameters() if each.requires_grad]
    groups = [{"params": trunk, "lr": 4e-4}, {"params": network.decoder.parameters()}]
    descend(groups, loss, steps, 2e-3, 0.02, "mobilenet")
    return network.eval()


def _crop(
    picture: Photograph, taught: Tensor, size: tuple[int, int], random: Generator
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return a crop's pixels, gaze, teacher's maps, and (x, y) places in the whole on -1 to 1."""
    shown = np.divide(size, picture.size) * np.exp(random.normal(0, 0.06, 2))
    span = shown / shown.max() / np.exp(min(random.exponential(0.22), 1.0))
    corner = random.random(2) * (1 - span)
    (left, top), (right, bottom) = np.round(
        [corner, corner + span] * np.array(picture.size)
    ).astype(int)
    corner, span = np.array([[left, top], [right - left, bottom - top]]) / picture.size
    pixels = spoiled(picture.rgb[top:bottom, left:right], size, random)

    grid = size[0] // STRIDE, size[1] // STRIDE
    points = (picture.points - corner) / span
    points = points[((points >= 0) & (points < 1)).all(axis=1)]
    gaze = np.zeros(grid[::-1], np.float32)
    if len(points):
        gaze = gaze_shares(points, grid) * np.float32(len(points) / len(picture.points))
    cells = np.stack(np.meshgrid(*((np.arange(side) + 0.5) / side for side in grid)), axis=-1)
    places = torch.tensor(2 * (corner + cells * span) - 1).float()
    teacher = functional.grid_sample(
        taught[None].float(), places[None], padding_mode="border", align_corners=False
    )[0]
    return (
        torch.tensor(pixels),
        torch.tensor(gaze) * (1 - _TEACHER_SHARE),
        teacher,
        places.permute(2, 0, 1),
    )


def spoiled(rgb: np.ndarray, size: tuple[int, int], random: Generator) -> np.ndarray:
    """Return the pixels at this size, with the softness, dullness and casts that video has."""
    if random.random() < 0.25:
        small = np.multiply(size, random.uniform(0.45, 0.9)).astype(int).tolist()
        rgb = cv2.resize(rgb, small, interpolation=cv2.INTER_AREA)
    method = cv2.INTER_AREA if rgb.shape[1] > size[0] else cv2.INTER_LINEAR
    pixels = cv2.resize(rgb, size, interpolation=method).astype(np.float32)
    saturation = 0 if random.random() < 0.05 else random.uniform(0.6, 1.25)
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(random.normal(0, 0.05, (3, 1)))
    contrast = random.uniform(0.7, 1.15)
    offset = np.full((3, 1), (1 - contrast) * 110 + random.normal(0, 12))
    return cv2.transform(pixels, np.hstack([contrast * mix, offset])).clip(0, 255)
