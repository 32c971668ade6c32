"""The density maps of a whole dataset, as files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from .. import density
from .._base import checks
from .._base.maps import Map
from .._base.outputs import PathLike, whole_folder
from .._data.trial import merged
from ..dataset import Clip
from .mapping import Staged, map_clips
from .settings import SettingKeywords, Settings

_SUFFIXES = {"png": "", "npy": ".npy", "mp4": ".mp4"}


def write_ground_truth(
    clips: Sequence[Clip],
    folder: PathLike,
    frames: str | None = None,
    *,
    fixation_maps: bool = False,
    condition: str | None = None,
    progress: bool = False,
    **settings: Unpack[SettingKeywords],
) -> tuple[list[str], dict[str, str]]:
    """Write each clip's average map and that of the set, as .png and .npy, into a new folder.

    Parameters
    ----------
    clips, condition, settings
        As for `score_clips`.
    folder
        A new or empty one. It gets ``averages/<clip>`` and ``average``.
    frames
        With "png", "npy" or "mp4", each frame's map also goes to ``frames/<clip>``.
    fixation_maps
        Make those fixation maps, not density maps.

    Returns
    -------
    tuple
        Sentences on how the maps were made, and by name the reason for each clip that failed.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> ecogaze.write_gaze(gaze, "clips/bus.csv")
    >>> notes, failures = write_ground_truth(ecogaze.dataset.open_dataset("clips"), "truth")
    >>> np.load("truth/averages/bus.npy").shape, failures
    ((48, 64), {})
    """
    chosen = Settings(**settings)
    suffix = None if frames is None else _SUFFIXES[checks.one_of("frames", frames, _SUFFIXES)]
    with whole_folder(folder) as draft:

        def write_clip(clip: Clip) -> Staged[tuple[Path, list[str]]]:
            maps = chosen.maps(trial := clip.trial(condition))
            yield
            if suffix is not None:
                path = draft / "frames" / f"{clip.name}{suffix}"
                if not suffix:
                    path.mkdir(parents=True)
                density.write_maps(
                    maps, path, fixation_maps=fixation_maps, pixel_aspect=trial.gaze.pixel_aspect
                )
            notes = [trial.whose, maps.note, *trial.left_out]
            return _write_average(maps.average(), draft / "averages" / clip.name), notes

        written, failures = map_clips(write_clip, clips, lambda clip: (), None, progress)
        _write_average(
            density.average_maps(np.load(path) for path, _ in written), draft / "average"
        )
    return merged(note for _, notes in written for note in notes), failures


def _write_average(values: Map, stem: Path) -> Path:
    density.write_map(values, f"{stem}.png")
    density.write_map(values, path := Path(f"{stem}.npy"))
    return path
