"""Calibration with cross-validation: every figure comes from a fit that left its clip out."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .. import runtime
from .._base import checks
from .._base.grids import grid_of, resizing
from .._base.outputs import PathLike
from .._base.progress import track
from ..dataset import Clip, open_dataset
from ..likeness import LONGEST_S, Likeness, average
from ..model.calibrated.parameters import CalibratedParameters
from ..model.parameters import choose_parameters
from ..saliency.attention.cues import Appearance
from ..saliency.attention.deep import DeepFeatures
from ..saliency.attention.network import FEATURES, network_features
from .measuring import MeasuredClip, measure_clip
from .motor import fit_eye_movements
from .weights import fit_weights, steadied

DEEP = "deep"
MOST_SECONDS = 600.0
_SAME_FOOTAGE = 0.95  # correlation of two clips' first features


@dataclass(frozen=True, eq=False)
class Calibration:
    """Parameters fitted to all clips, and how such a fit does on clips that it has not seen.

    Attributes
    ----------
    left_out
        By clip, the parameters that were fitted without it.
    scores
        By row and then by clip: "before" for the parameters that the fit started from,
        "calibrated" for those of `left_out`, and "deep" for these with the deep extra.
    """

    parameters: CalibratedParameters
    left_out: Mapping[str, CalibratedParameters]
    scores: Mapping[str, Mapping[str, Likeness]]

    @property
    def summary(self) -> dict[str, Likeness]:
        """Each row of `scores` over all clips."""
        return {row: average(clips.values()) for row, clips in self.scores.items()}

    def table(self) -> dict[str, list[str | float]]:
        """Return the scores as columns, as `tables.write_table` takes them."""
        rows = [
            (clip, row, score.skill, score.cc, score.moves_ks)
            for row, clips in self.scores.items()
            for clip, score in clips.items()
        ]
        names = ("clip", "parameters", "skill", "cc", "moves_ks")
        return {name: [row[index] for row in rows] for index, name in enumerate(names)}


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
    """Fit the calibrated model's landscape and eye movements to recordings.

    Parameters
    ----------
    clips
        A dataset's folder, or clips from `dataset.open_dataset`: two or more videos, each watched
        by at least four people.
    folds
        Into how many sets the clips are split, each to be left out of one fit.
    seconds
        How much of each clip's start is fitted. Its first 12 s are scored.
    condition
        Which of the dataset's viewings; by default the first.
    saliency, deep_model
        "deep" also fits the deep extra's read-out, for the DINOv2 model of this name or folder.
    parameters
        What is not fitted is kept from these; by default from the shipped ones.
    seed
        For the observers that are scored. The fit draws nothing.
    """
    checks.whole_number("folds", folds, 2)
    checks.number("seconds", seconds, 1, MOST_SECONDS)
    seed = checks.seed(seed)
    start = before = choose_parameters(CalibratedParameters.model, parameters)
    assert isinstance(start, CalibratedParameters)
    assert isinstance(before, CalibratedParameters)
    appearance: Appearance = network_features
    if saliency is not None:
        checks.one_of("saliency", saliency, [DEEP])
        start = dataclasses.replace(start, deep_model=str(deep_model or start.deep_model))
        appearance = DeepFeatures(start.deep_model)
    elif deep_model is not None:
        raise ValueError(f"a deep model is only used with saliency {DEEP}")
    listed = (
        clips if isinstance(clips, Sequence) and not isinstance(clips, str) else open_dataset(clips)
    )
    if len(listed) < 2:
        raise ValueError(
            f"calibration needs two clips or more, to leave one out; got {len(listed)}"
        )
    if len({clip.name for clip in listed}) < len(listed):
        raise ValueError("two clips have the same name; give the folder that holds them all")

    with runtime.use_threads(threads):
        watching = track(listed, progress, "watching", unit="clip")
        full = [measure_clip(clip, appearance, seconds, condition) for clip in watching]
        plain = [without_deep_features(clip) for clip in full]

        def fit(used: Sequence[int]) -> CalibratedParameters:
            chosen = [plain[index] for index in used]
            fitted = dataclasses.replace(start, centre_weight=1.0, landscape=fit_weights(chosen))
            if saliency is not None:
                deep = steadied(fit_weights([full[index] for index in used]), fitted.landscape)
                fitted = dataclasses.replace(fitted, deep_landscape=deep)
            return fit_eye_movements(chosen, fitted)

        fold_of = assign_folds(plain, folds)
        # No clip is in fold -1, so the last fit has them all.
        fitting = track([*sorted(set(fold_of)), -1], progress, "fitting", unit="fit")
        fits = {n: fit([i for i, fold in enumerate(fold_of) if fold != n]) for n in fitting}
        left_out = {clip.name: fits[fold] for clip, fold in zip(plain, fold_of, strict=True)}

        scores: dict[str, dict[str, Likeness]] = {}
        for clip, rich in track(
            list(zip(plain, full, strict=True)), progress, "scoring", unit="clip"
        ):
            unseen = left_out[clip.name]
            rows = {
                "before": clip.score(before, before.landscape, seed),
                "calibrated": clip.score(unseen, unseen.landscape, seed),
            }
            if saliency is not None:
                rows[DEEP] = rich.score(unseen, unseen.deep_landscape, seed)
            for row, score in rows.items():
                scores.setdefault(row, {})[clip.name] = score
    return Calibration(fits[-1], left_out, scores)


def without_deep_features(clip: MeasuredClip) -> MeasuredClip:
    """Return the clip with the built-in network's features only, which come last."""
    looks = [
        look
        if look.features is None
        else dataclasses.replace(look, features=look.features[-FEATURES:])
        for look in clip.looks
    ]
    return dataclasses.replace(clip, looks=looks)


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
