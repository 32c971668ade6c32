"""The metrics of one map. Bylinskii et al. (2019) compare them; ε is 2⁻⁵²."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import checks, tables
from .._base.checks import Size
from .._base.maps import NO_PIXELS, Pixels, frame_of_points, locate_points, size_of
from .prepared import EMD_DOWNSIZE, POINT_SCORES, Prepared


@dataclasses.dataclass(frozen=True)
class Scores:
    """The five usual metrics, as attributes, by name, or unpacked in this order."""

    cc: float
    sim: float
    kl: float
    nss: float
    auc_judd: float

    def __getitem__(self, name: str) -> float:
        value: float = vars(self)[name]
        return value

    def __iter__(self) -> Iterator[float]:
        return iter(vars(self).values())

    def __contains__(self, name: str) -> bool:
        return name in vars(self)

    def keys(self) -> list[str]:
        """Return the names, so that ``dict(scores)`` works."""
        return list(vars(self))


def score(prediction: ArrayLike, truth: ArrayLike, points: Any, *, auc: bool = True) -> Scores:
    """Return CC, SIM, KL, NSS and AUC-Judd at once, which is quicker than one by one.

    Parameters
    ----------
    prediction, truth
        [row, column] maps. A prediction of another size is resized to the truth's.
    points
        As for `nss`, in the truth's pixels.
    auc
        False leaves AUC-Judd NaN, which saves time.

    Returns
    -------
    Scores
        KL is in nats, and NaN if either map is negative.

    Examples
    --------
    >>> scores = score([[0, 1, 3]], [[0, 1, 3]], [(2, 0)])
    >>> round(scores.cc, 5), round(scores.nss, 2), scores.auc_judd
    (1.0, 1.09, 1.0)
    """
    true = Prepared.of(truth, "truth")
    predicted = Prepared.of(prediction, "prediction").resized(true.size)
    pixels, _ = _pixels(points, true.size, true.size)
    at_points = predicted.at([pixels], ["auc_judd"] if auc else [])[0].tolist()
    return Scores(*predicted.against(true), *at_points[:2])


def cc(prediction: ArrayLike, truth: ArrayLike) -> float:
    """Return Pearson's correlation over all pixels.

    Parameters
    ----------
    prediction, truth
        [row, column] maps. A prediction of another size is resized to the truth's.

    Returns
    -------
    float
        From −1 to 1; NaN if either map is constant.

    Examples
    --------
    >>> round(cc([[0, 1, 2]], [[4, 2, 0]]), 5)
    -1.0
    """
    return Prepared.of(prediction, "prediction").against(Prepared.of(truth, "truth"), False)[0]


def sim(prediction: ArrayLike, truth: ArrayLike) -> float:
    """Return the overlap Σ min(p, t), with each map shifted to a least value of 0 and a sum of 1.

    Parameters
    ----------
    prediction, truth
        [row, column] maps. A prediction of another size is resized to the truth's.

    Returns
    -------
    float
        From 0 to 1; NaN if either map is constant.

    Examples
    --------
    >>> sim([[0, 1, 1]], [[0, 0, 1]])
    0.5
    """
    return Prepared.of(prediction, "prediction").against(Prepared.of(truth, "truth"), False)[1]


def kl(prediction: ArrayLike, truth: ArrayLike) -> float:
    """Return Σ t ln(ε + t / (p + ε)) in nats, with each map scaled to a sum of 1.

    Lower is better. Neither map may be negative.

    Parameters
    ----------
    prediction, truth
        [row, column] maps. A prediction of another size is resized to the truth's.

    Returns
    -------
    float
        In nats; NaN if the truth is all zeros.

    Examples
    --------
    >>> round(kl([[1, 1]], [[0, 1]]), 3)
    0.693
    """
    return _mass(prediction, "prediction", "KL").against(_mass(truth, "truth", "KL"))[2]


def kl_reversed(prediction: ArrayLike, truth: ArrayLike) -> float:
    """Return KL with the prediction as the reference, as in Table 7 of EyeTrackUAV2.

    Against gaze maps it mostly measures how much of the frame is exactly zero.
    """
    true = _mass(truth, "truth", "KL")
    predicted = _mass(prediction, "prediction", "KL").resized(true.size)
    return true.against(predicted)[2] if true.summary.high > 0 else np.nan


def emd(prediction: ArrayLike, truth: ArrayLike, downsize: float = EMD_DOWNSIZE) -> float:
    """Return the earth mover's distance, in pixels of the truth once it is shrunk by `downsize`.

    Lower is better. Neither map may be negative, and one that is all zeros gives NaN.

    Examples
    --------
    >>> round(emd([[1, 0, 0, 0]], [[0, 0, 0, 1]], downsize=1), 5)
    3.0
    """
    factor = checks.number("downsize", downsize, 1)
    return _mass(prediction, "prediction", "EMD").emd(_mass(truth, "truth", "EMD"), factor)


def nss(prediction: ArrayLike, points: Any, *, size: Size | None = None) -> float:
    """Return the mean z-score (ddof 1) of the fixated pixels, each counted once.

    `size` is the (width, height) of the frame that the points are on, to which the prediction is
    resized. By default it is that of the `Gaze` or fixation map, or else the prediction's own.

    Parameters
    ----------
    prediction
        A [row, column] map.
    points
        Rows of (x, y), a `Gaze`, fixations, a data frame or a binary fixation map.
    size
        The (width, height) of the points' frame, where they do not know it; by default the map's.

    Returns
    -------
    float
        In standard deviations; NaN with no point on the map, or a constant map.

    Examples
    --------
    >>> nss([[0, 1, 2]], [(2, 0)])
    1.0
    """
    return _at_points("nss", prediction, points, size)


def auc_judd(prediction: ArrayLike, points: Any, *, size: Size | None = None) -> float:
    """Return the area under the ROC of the points against the unfixated pixels.

    Each distinct value at a point is a threshold, and repeats count. `size` is as for `nss`.

    Parameters
    ----------
    prediction, points, size
        As for `nss`.

    Returns
    -------
    float
        From 0 to 1, with 0.5 for chance.

    Examples
    --------
    >>> auc_judd([[0, 1, 2]], [(1, 0)])
    0.75
    """
    return _at_points("auc_judd", prediction, points, size)


def auc_borji(prediction: ArrayLike, points: Any, *, size: Size | None = None) -> float:
    """Return the AUC of the fixated pixels against all pixels, with thresholds at each tenth.

    It is the exact mean of what the benchmark samples, and NaN for fewer than two fixated pixels.
    `size` is as for `nss`.
    """
    return _at_points("auc_borji", prediction, points, size)


def auc_shuffled(
    prediction: ArrayLike, points: Any, other_points: Any, *, size: Size | None = None
) -> float:
    """Return `auc_borji` against the pixels of `other_points`, such as those of other videos."""
    return _at_points("auc_shuffled", prediction, points, size, other_points)


def info_gain(
    prediction: ArrayLike, points: Any, baseline: ArrayLike, *, size: Size | None = None
) -> float:
    """Return the mean of log2(ε + p) - log2(ε + b) over the fixated pixels, in bits.

    Each map is first shifted to a least value of 0 and scaled to a sum of 1, so one point on a
    map's lowest value costs about 35 bits. `size` is as for `nss`, but bare points are taken to be
    on the larger of the two maps.

    Examples
    --------
    >>> round(info_gain([[0, 0, 1]], [(2, 0)], baseline=[[0, 1, 1]]), 5)
    1.0
    """
    both = Prepared.of(prediction, "prediction"), Prepared.of(baseline, "baseline")
    pixels, frame = _pixels(points, size, max((each.size for each in both), key=math.prod))
    predicted_bits, base_bits = (each.resized(frame).at([pixels])[0, -1] for each in both)
    return float(predicted_bits - base_bits)


def _mass(values: ArrayLike, name: str, metric: str) -> Prepared:
    prepared = Prepared.of(values, name)
    if not prepared.is_mass:
        raise ValueError(f"{metric} needs maps that are not negative, but {name} is")
    return prepared


def _at_points(
    metric: str, values: Any, points: Any, size: Size | None, others: Any = None
) -> float:
    predicted = Prepared.of(values, "prediction")
    pixels, frame = _pixels(points, size, predicted.size)
    negatives = NO_PIXELS
    if metric == "auc_shuffled":
        negatives = np.sort(_pixels(others, frame, frame)[0])
        negatives = negatives[tables.run_starts(negatives)]
    scores = predicted.resized(frame).at([pixels], [metric], negatives)
    return float(scores[0, POINT_SCORES.index(metric)])


def _pixels(points: Any, size: Size | None, default: Size) -> tuple[Pixels, Size]:
    """Return the points' pixels, and the size of their frame."""
    if _is_fixation_map(points):
        checks.same_size(
            {"the fixation map": size_of(points), "size": size and checks.frame_size(size)}
        )
        return np.flatnonzero(points).astype(np.int32), size_of(points)
    frame = frame_of_points(points, size)
    pixels, _ = locate_points(points, frame or default)
    is_recorded = hasattr(points, "points")
    if frame is None and is_recorded and 2 * len(pixels) < np.isfinite(points.x).sum():
        raise ValueError(
            "most of the gaze is off the {}x{} map; give its frame as size".format(*default)
        )
    return pixels, frame or default


def _is_fixation_map(points: Any) -> bool:
    """Points given as (2, n), which have many values, must not pass for a map."""
    if not isinstance(points, np.ndarray) or points.ndim != 2 or not points.size:
        return False
    if points.dtype == np.bool_:
        return True
    return 2 not in points.shape and len(np.unique(points[points != 0])) <= 1
