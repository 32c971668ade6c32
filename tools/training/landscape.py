"""The weights of the cues and features in video, from the recorded clips and the drawn scenes."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ecogaze import Stimulus
from ecogaze.calibration.measuring import MeasuredClip, count_points
from ecogaze.calibration.weights import Examples, descend
from ecogaze.saliency.attention.cues import CueMeter
from ecogaze.saliency.attention.dinov2 import DEFAULT_MODEL
from ecogaze.saliency.attention.networks import Readings
from ecogaze.saliency.attention.weights import Weights
from ecogaze.video import Frame

from .head import KINDS
from .scenes import FPS, Footage

NETWORKS = {"attention": ("mobilenet",), "deep": ("mobilenet", "dinov2-head")}
DRAWN_SHARE = 0.08  # of the loss
_RIDGES = 1e-3, 1e-3, 0.06
_EXAMPLES_OF_CLIP, _EXAMPLES_OF_SCENE = 28, 2
_SUBTITLE_SHARE = 0.4  # chosen, as none of the clips has subtitles
_FULL_PANEL = 10  # a clip with fewer observers counts for less


def unfitted(source: str) -> Weights:
    """Return the weights that take the networks' maps of a photograph as they are."""
    features = (1.0, *[0.0] * (KINDS + 1), *[1.0] * (len(NETWORKS[source]) - 1))
    return Weights(NETWORKS[source], {}, features, features, subtitle_share=_SUBTITLE_SHARE)


def scene_examples(footage: Footage, source: str) -> Examples | None:
    """Return the examples of a drawn scene, unless nothing in it is looked at."""
    start, meter, moments = unfitted(source), None, []
    for index, (rgb, points) in enumerate(footage):
        frame = Frame.from_array(rgb, index, index / FPS)
        meter = meter or CueMeter(Stimulus(frame.size), Readings(start.networks, DEFAULT_MODEL))
        look = meter.step(frame)
        if look.features is not None and len(points) and index > FPS / 2:
            moments.append((look, count_points(points, meter.grid)))
    return Examples(moments, start, _EXAMPLES_OF_SCENE) if moments else None


def clip_examples(clip: MeasuredClip) -> tuple[Examples, float]:
    """Return a recorded clip's examples, and how much they count."""
    examples = Examples(clip.moments, unfitted(clip.setting.saliency), _EXAMPLES_OF_CLIP)
    return examples, min(len(clip.panel.paths) / _FULL_PANEL, 1)


def fit_landscape(
    source: str,
    clips: Sequence[tuple[Examples, float]],
    drawn: Sequence[Examples],
    still_centre: float,
) -> Weights:
    """Return the weights. In a still picture they stay those of the photographs' fit."""
    start, (recorded, counts) = unfitted(source), zip(*clips, strict=True)
    importances = [*np.divide(counts, sum(counts)), *[DRAWN_SHARE / len(drawn)] * len(drawn)]
    fitted = descend([*recorded, *drawn], importances, start, _RIDGES)
    in_video = (fitted.cues["off_centre_x"] + fitted.cues["off_centre_y"]) / 2
    cues = fitted.cues | {"off_centre_when_still": round(still_centre - in_video, 4)}
    return dataclasses.replace(fitted, cues=cues, still_features=start.still_features)
