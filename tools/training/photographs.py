"""Photographs with fixations, and the split between training and testing."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import polars as pl
from numpy.typing import NDArray

from ecogaze.calibration.measuring import count_points

TEST_EVERY = 10


@dataclass(frozen=True)
class Photograph:
    """An RGB picture, and (x, y) fixations on it in shares of its width and height.

    `collection` numbers the sets of pictures, each of which has a centre bias of its own.
    """

    rgb: NDArray[np.uint8]
    points: NDArray[np.float32]
    collection: int
    name: str = ""

    @property
    def size(self) -> tuple[int, int]:
        return self.rgb.shape[1], self.rgb.shape[0]

    def mirrored(self) -> "Photograph":
        points = self.points * (-1, 1) + (1, 0)
        return Photograph(self.rgb[:, ::-1].copy(), points.astype("f4"), self.collection, self.name)


def read_photographs(stills: Path, test: bool = False) -> Iterator[Photograph]:
    """Yield the training photographs, or those for testing: every tenth of each set, by name."""
    for collection, table in enumerate(sorted(stills.glob("*/fixations.csv"))):
        by_image = sorted(pl.read_csv(table).partition_by("image", as_dict=True).items())
        for index, ((name,), rows) in enumerate(by_image):
            if (index % TEST_EVERY == 0) == test:
                rgb = cv2.cvtColor(cv2.imread(str(table.parent / name)), cv2.COLOR_BGR2RGB)
                points = (rows.select("x", "y").to_numpy() / rgb.shape[1::-1]).astype("f4")
                points = points[((points >= 0) & (points < 1)).all(axis=1)]
                yield Photograph(rgb, points, collection, f"{table.parent.name}/{name}")


def gaze_shares(points: NDArray[np.float32], grid: tuple[int, int]) -> NDArray[np.float32]:
    """Return each [row, column] cell's share of the points; one between cells is divided."""
    return count_points(points, grid) / len(points)
