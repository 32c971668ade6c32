"""Calibration with cross-validation: every figure comes from a fit that left its clip out."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from .. import runtime
from .._base import checks
from .._base.ahead import read_ahead
from .._base.grids import grid_of, resizing
from .._base.outputs import PathLike
from .._base.progress import track
from .._base.tables import Columns, Tabular
from .._data.trial import merged
from ..dataset import Clip, open_dataset
from ..likeness import LONGEST_S, Likeness, average
from ..model.calibrated.parameters import CalibratedParameters
from ..model.parameters import choose_parameters
from ..saliency.attention.cues import CENTRE_CUES
from ..saliency.attention.dinov2 import DEFAULT_SHA256, find_checkpoint
from ..saliency.attention.weights import Weights
from .measuring import MeasuredClip, measure_clip
from .motor import fit_eye_movements
from .replays import Replays
from .weights import Examples, fit_weights

MOST_SECONDS = 600.0
_MOST_EXAMPLES, _MOST_EXAMPLES_OF_ONE = 700, 40
_SAME_FOOTAGE = 0.95  # correlation of two clips' first features
_ROWS = {"attention": "calibrated", "deep": "deep"}


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Tabular):
    """Parameters fitted to all clips, and how such a fit does on clips that it has not seen.

    Attributes
    ----------
    left_out
        By clip, the parameters that were fitted without it.
    scores
        By row and then by clip: "before" for the parameters that the fit started from,
        "calibrated" for those of `left_out`, and "deep" for these with the deep extra.
    notes
        Which condition and how many observers were used.
    """

    parameters: CalibratedParameters
    left_out: Mapping[str, CalibratedParameters]
    scores: Mapping[str, Mapping[str, Likeness]]
    notes: tuple[str, ...] = ()

    @property
    def summary(self) -> dict[str, Likeness]:
        """Each row of `scores` over all clips."""
        return {row: average(clips.values()) for row, clips in self.scores.items()}

    @property
    def is_better(self) -> bool:
        """Whether the left-out clips gain skill, by two standard errors over clips."""
        before, after = (
            [each.energy for each in self.scores[row].values()] for row in ("before", "calibrated")
        )
        gains = np.subtract(before, after)
        return bool(gains.mean() > 2 * gains.std(ddof=1) / math.sqrt(len(gains)))

    def table(self) -> Columns:
        """Return each clip's figures for each row of `scores`."""
        return Columns.of_rows(
            {"clip": clip, "parameters": row}
            | {name: getattr(score, name) for name in ("skill", "cc", "moves_ks")}
            for row, clips in self.scores.items()
            for clip, score in clips.items()
        )


def calibrate(
    clips: PathLike | Sequence[Clip],
    *,
    folds: int = 5,
    seconds: float = LONGEST_S,
    condition: str | None = None,
    saliency: str | None = None,
    deep_model: PathLike | None = None,
    parameters: CalibratedParameters | PathLike | None = None,
    seed: int = 1,
    threads: int | None = None,
    progress: bool = False,
) -> Calibration:
    """Move the calibrated model's landscape and eye movements towards recordings.

    Parameters
    ----------
    clips
        A dataset's folder, or clips from `dataset.open_dataset`: two or more videos or
        photographs, each seen by at least four people.
    folds
        Into how many sets the clips are split, each to be left out of one fit.
    seconds
        How much of each clip's start is fitted. Its first 12 s are scored.
    condition
        Which of the dataset's viewings; by default the first.
    saliency, deep_model
        "deep" also fits that source's weights, for the DINOv2 model of this name or folder.
    parameters
        Where the fit starts; by default at the shipped ones.
    seed
        For the observers that are scored. The fit is the same for every seed.
    threads, progress
        How many cores to use, by default all; and whether to show bars on a terminal.

    Returns
    -------
    Calibration

    Examples
    --------
    >>> import ecogaze
    >>> for seed in range(2):
    ...     frames = np.random.default_rng(seed).integers(0, 256, (30, 48, 64), np.uint8)
    ...     ecogaze.video.write_video(f"study/{seed}.mp4", frames, fps=10)
    ...     gaze = ecogaze.simulate(f"study/{seed}.mp4", 12, seed, rate_hz=50).gaze
    ...     ecogaze.write_gaze(gaze, f"study/{seed}.gaze.csv")
    >>> calibrate("study", condition="simulated")
    <Calibration: 4 rows of clip, parameters, skill, cc, moves_ks>
    """
    checks.whole_number("folds", folds, 2)
    checks.number("seconds", seconds, 1, MOST_SECONDS)
    seed = checks.seed(seed)
    before = choose_parameters(CalibratedParameters.model, parameters)
    assert isinstance(before, CalibratedParameters)
    if saliency is None and deep_model is not None:
        raise ValueError("a deep model is only used with saliency deep")
    sources = [
        "attention",
        *([] if saliency is None else [checks.one_of("saliency", saliency, ["deep"])]),
    ]
    start = _start_from(before, deep_model)
    listed: Sequence[Clip] = (
        clips
        if isinstance(clips, Sequence) and not isinstance(clips, str)
        else open_dataset(clips, condition=condition)
    )
    if len(listed) < 2:
        raise ValueError(
            f"calibration needs two clips or more, to leave one out; got {len(listed)}"
        )
    if len({clip.name for clip in listed}) < len(listed):
        raise ValueError("two clips have the same name; give the folder that holds them all")

    most = min(math.ceil(_MOST_EXAMPLES / len(listed)), _MOST_EXAMPLES_OF_ONE)

    def measure(source: str, clip: Clip) -> tuple[MeasuredClip, Examples]:
        with runtime.use_threads(max(runtime.thread_count() // len(listed), 1)):
            found = measure_clip(clip, start, source, seconds, condition)
        return found, Examples(found.moments, start.landscapes[source], most)

    import scipy.optimize  # noqa: F401 - it has threads of its own, which are limited once loaded

    # NumPy's own threads would spin beside ours, and make the fit depend on the number of cores.
    with runtime.use_threads(threads), threadpool_limits(1, "blas"):
        measured, examples = {}, {}
        for source in sources:
            each = read_ahead(partial(measure, source), listed, runtime.thread_count())
            shown = track(each, progress, source, len(listed), "clip")
            measured[source], examples[source] = zip(*shown, strict=True)
        replays = [Replays(clip, start, n) for n, clip in enumerate(measured["attention"])]

        def fit(used: Sequence[int]) -> CalibratedParameters:
            weights = start.landscapes
            for source in sources:
                weights[source] = fit_weights([examples[source][i] for i in used], weights[source])
            fitted = dataclasses.replace(
                start, landscape=weights["attention"], deep_landscape=weights["deep"]
            )
            return fit_eye_movements([replays[i] for i in used], fitted)

        fold_of = assign_folds(measured["attention"], folds)
        # No clip is in fold -1, so the last fit has them all.
        fitting = track([*sorted(set(fold_of)), -1], progress, "fitting", unit="fit")
        fits = {n: fit([i for i, fold in enumerate(fold_of) if fold != n]) for n in fitting}
        left_out = {clip.name: fits[fold] for clip, fold in zip(listed, fold_of, strict=True)}

        def score(source: str, given: Mapping[str, CalibratedParameters]) -> dict[str, Likeness]:
            each = enumerate(track(measured[source], progress, "scoring", unit="clip"))
            return {clip.name: clip.score(given[clip.name], (seed + n) % 2**64) for n, clip in each}

        scores = {"before": score("attention", dict.fromkeys(left_out, before))}
        scores |= {_ROWS[source]: score(source, left_out) for source in sources}
    return Calibration(
        fits[-1], left_out, scores, tuple(merged(clip.whose for clip in measured["attention"]))
    )


def _start_from(given: CalibratedParameters, deep_model: PathLike | None) -> CalibratedParameters:
    """Return the same observers with a centre weight of 1, and room for another DINOv2 model."""

    def folded(weights: Weights) -> Weights:
        centre = {name: given.centre_weight * weights.cues.get(name, 0) for name in CENTRE_CUES}
        return dataclasses.replace(weights, cues=weights.cues | centre)

    plain, deep = folded(given.landscape), folded(given.deep_landscape)
    model = given.deep_model if deep_model is None else str(deep_model)
    if model != given.deep_model and (other := find_checkpoint(model)).sha256 != DEFAULT_SHA256:
        unused = (0.0,) * other.width
        deep = dataclasses.replace(
            plain,
            networks=(*plain.networks, "dinov2-layers"),
            features=plain.features + unused,
            still_features=plain.still_features and plain.still_features + unused,
        )
    return dataclasses.replace(
        given, centre_weight=1.0, landscape=plain, deep_landscape=deep, deep_model=model
    )


def assign_folds(clips: Sequence[MeasuredClip], folds: int) -> list[int]:
    """Deal the clips out in turn, but keep copies of the same footage together."""
    firsts = [clip.looks[0].features for clip in clips]
    thumbnails = np.array(
        [resizing(grid_of(maps), (8, 6))(maps) for maps in firsts if maps is not None]
    )
    patterns = (thumbnails - thumbnails.mean(axis=(2, 3), keepdims=True)).reshape(len(clips), -1)
    lengths = np.linalg.norm(patterns, axis=1)
    same = patterns @ patterns.T > _SAME_FOOTAGE * np.outer(lengths, lengths)
    original = (same | np.eye(len(clips), dtype=bool)).argmax(axis=1)
    distinct, order = np.unique(original, return_inverse=True)
    if len(distinct) < 2:
        raise ValueError("calibration needs two different videos, but all show the same footage")
    return [int(place) % folds for place in order]
