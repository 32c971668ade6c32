"""The networks by name. Each is a file in data/; tools/train.py makes the trained ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ..._base.arrays import Floats
from ..._base.checks import Size
from ..._base.grids import grid_for, grid_of, resizing
from ...video import Frame
from .dinov2 import Checkpoint, find_checkpoint
from .inference import run
from .motion import warp

DATA = Path(__file__).with_name("data")
_CORRECTION = 0.8  # of the way from the first network's map to a correcting one's
_MOST_LOST = 8.0  # grey levels that the flow has not explained since a reading, where people look


@dataclass(frozen=True)
class Network:
    """How a network is shown a frame, and how often.

    Attributes
    ----------
    diagonal
        The picture is shrunk to this many squares along its diagonal.
    square_px, extra_px
        Each side is so many pixels for each square, and `extra_px` more. Without `square_px` the
        squares are DINOv2's patches, and the network reads its tokens.
    period_ticks
        In between, its maps move with the picture.
    role
        "gaze": its first map is the logarithm of gaze's density, less the centre prior, and its
        last marks subtitles. It is read early where the flow loses track of what is looked at.
        "correction": its one map is such a logarithm too. It is too slow to keep up with fast
        motion, so only its difference from the first network's is kept.
        "features": its maps mean nothing without a weight for each.
    token_width
        That of the DINOv2 model that it was trained on.
    """

    file: Path
    diagonal: float
    period_ticks: int
    square_px: int | None = None
    extra_px: int = 0
    role: Literal["gaze", "correction", "features"] = "features"
    token_width: int | None = None

    def input_for(self, frame: Frame, dinov2: Checkpoint | None) -> Floats:
        """Return the frame's pixels or tokens as [row, column, channel]."""
        columns, rows = grid_for(frame.size, self.diagonal)
        if self.square_px is not None:
            width, height = (n * self.square_px + self.extra_px for n in (columns, rows))
            return frame.shrunk_rgb((width, height))
        assert dinov2 is not None
        return run(dinov2, frame.shrunk_rgb((columns * dinov2.patch_px, rows * dinov2.patch_px)))[0]

    def read(self, frame: Frame, grid: Size, dinov2: Checkpoint | None = None) -> Floats:
        """Return [map, row, column] values on a (columns, rows) grid over the frame."""
        # The frame's decoder is at work on the next ones, and makes better use of a core.
        spared = int(frame.picture.decoded is not None)
        scales = run(self.file, self.input_for(frame, dinov2), spared)
        maps: Floats = np.add.reduce([resizing(grid_of(each), grid)(each) for each in scales])
        return maps


NETWORKS = {
    "mobilenet": Network(DATA / "mobilenet.onnx", 14.4, 5, square_px=32, role="gaze"),
    "dinov2-head": Network(DATA / "dinov2-head.onnx", 34, 8, role="correction", token_width=384),
    "distilled-resnet": Network(DATA / "distilled-resnet.onnx", 20, 5, square_px=16, extra_px=1),
    "dinov2-layers": Network(DATA / "dinov2-layers.onnx", 32, 5),
}


class Readings:
    """The named networks' maps of one video: read now and then, and moved along in between.

    Attributes
    ----------
    provenance
        The names, and the SHA-256 of `deep_model`'s weights if a network reads its tokens.
    """

    def __init__(self, names: Sequence[str], deep_model: str) -> None:
        self._networks = [NETWORKS[name] for name in names]
        needs_tokens = any(network.square_px is None for network in self._networks)
        self._dinov2 = find_checkpoint(deep_model) if needs_tokens else None
        self._maps = [np.empty(0, np.float32)] * len(names)
        self._read_tick, self._moved_tick = [0] * len(names), 0
        self._lost = 0.0
        self.provenance: dict[str, object] = {"networks": list(names)}
        if self._dinov2 is not None:
            self.provenance |= {"dinov2": self._dinov2.name, "dinov2_sha256": self._dinov2.sha256}
            if {network.token_width for network in self._networks} - {None, self._dinov2.width}:
                raise ValueError(
                    f"the deep weights are for another size of DINOv2 than {self._dinov2.name}; "
                    "`ecogaze calibrate --saliency deep --deep-model` fits some for it"
                )

    @property
    def gaze(self) -> tuple[Floats, Floats] | None:
        """The logarithm of gaze's density and the subtitles' map, if the first network has them."""
        roles = [network.role for network in self._networks]
        if roles[:1] != ["gaze"]:
            return None
        corrections = (
            maps[0] for maps, role in zip(self._maps, roles, strict=True) if role == "correction"
        )
        return sum(corrections, self._maps[0][0]), self._maps[0][-1]

    def step(
        self, frame: Frame, grid: Size, tick: int, anew: bool, moved: tuple[Floats, Floats] | None
    ) -> Floats | None:
        """Return all maps as one stack if any was read.

        `moved` is None if nothing has; else the [(x, y), row, column] cells back to where each
        cell was, and the difference in grey that this does not explain.
        """
        if moved is not None:
            self._moved_tick, self._maps = tick, [warp(maps, moved[0]) for maps in self._maps]
            if gaze := self.gaze:
                density = np.exp(gaze[0] - gaze[0].max())
                self._lost += float(np.vdot(density, moved[1]) / density.sum())
        due = [
            anew or (self._moved_tick > last and tick >= last + network.period_ticks)
            for network, last in zip(self._networks, self._read_tick, strict=True)
        ]
        if due and self._networks[0].role == "gaze" and (any(due) or self._lost > _MOST_LOST):
            due[0], self._lost = True, 0.0
        for index in np.flatnonzero(due):
            network, self._read_tick[index] = self._networks[index], tick
            self._maps[index] = network.read(frame, grid, self._dinov2)
            if network.role == "correction":
                self._maps[index] = _CORRECTION * (self._maps[index] - self._maps[0][0])
        return np.concatenate(self._maps) if any(due) else None
