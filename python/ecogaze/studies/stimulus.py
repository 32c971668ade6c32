"""The videos and their observers: section 3 of EyeTrackUAV2."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

from .._base.tables import Row
from .._data.trial import Whose
from ..dataset import Clip
from ..reports import Plot, Section, new_figure
from ..scoring.mapping import Staged, map_clips
from ..video.siti import si_ti
from .observers import count_samples, observer_sections, read_attributes, statistics_of
from .pictures import Tile, sheets, shortened, small_frame
from .study import Study, grouped, means_of, table

_LENGTHS = ("frames", "duration_s")


def stimuli(
    clips: Sequence[Clip],
    *,
    attributes: Any = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Study:
    """Describe the videos, their observers and the data that was lost.

    The tables are "groups", "lengths", "videos", "observers", "lost" and "lost-by-video".

    Parameters
    ----------
    clips
        From `dataset.open_dataset`.
    attributes
        A CSV file, a data frame or a dict of columns: ``observer``, ``condition`` if names repeat
        across conditions, and any others, such as age.
    executor
        Runs the clips; by default they run here, in turn.

    Returns
    -------
    Study
        Its `tables` at once, and its figures from `report`.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> ecogaze.write_gaze(gaze, "clips/bus.csv")
    >>> clips = ecogaze.dataset.open_dataset("clips")
    >>> stimuli(clips).tables["videos"]["duration_s"].tolist()
    [0.2]
    """
    known = None if attributes is None else read_attributes(attributes)
    found, failures = map_clips(measure, clips, lambda _: (), executor, progress)
    rows, tiles, counts = zip(*found, strict=True)
    groups = grouped((row for row in rows if row["group"]), lambda row: row["group"])
    members = [*groups.items(), ("all", list(rows))]
    first_frames = list(filter(None, tiles))
    reason = None if first_frames else "No video was found; name their folder with --videos."
    lengths = [
        {"group": group, "measure": name, **statistics_of([row[name] for row in own])}
        for name in _LENGTHS
        for group, own in members
    ]
    sections = [
        Section(
            "Videos",
            "The size and length of what was watched. degree_share is the share of the frame that "
            "one square degree covers.",
            [
                table(
                    "groups", "Each group's totals and means.", (_totals(*each) for each in members)
                ),
                table("lengths", "The lengths of each group's videos.", lengths),
                table("videos", "Each video.", rows),
            ],
        ),
        Section(
            "Spatial and temporal information",
            "SI rises with detail and TI with motion (ITU-T P.910, on the stored luma).",
            [partial(_plot_si_ti, rows)] if first_frames else [],
            reason,
        ),
        Section(
            "First frames",
            "What the videos show.",
            sheets("The first frame of each video.", first_frames, columns=6),
            reason,
        ),
        *observer_sections([row for each in counts for row in each], known),
    ]
    notes = ["SI and TI are of the stored luma, at their largest over the frames."] * (not reason)
    for own in counts:
        seen = Counter(row["condition"] for row in own)
        notes += [Whose.of(*used) for used in seen.items()]
    return Study(
        "Stimuli", "The videos and the people who watched them.", sections, notes, failures
    )


def measure(clip: Clip) -> Staged[tuple[Row, Tile | None, list[Row]]]:
    """Return one clip's row, its first frame, and its observers' counts of samples."""
    video, clock, (width, height) = clip.video(), clip.clock(), clip.size
    samples = [each for name in clip.usual_conditions for each in count_samples(clip, name)]
    yield
    information = None if video is None else si_ti(video)
    row = {
        "video": clip.name,
        "group": clip.group,
        "width": width,
        "height": height,
        "fps": math.nan if clip.stimulus.is_still else clip.fps,
        "frames": len(clock),
        "duration_s": clock.duration_s,
        "degree_share": (clip.px_per_degree or math.nan) ** 2 / (width * height),
        "si": information.si if information else math.nan,
        "ti": information.ti if information else math.nan,
    }
    first_frame = None if video is None else Tile(clip.name, small_frame(clip, 0))
    return row, first_frame, samples


def _totals(group: str, rows: list[Row]) -> Row:
    sizes = {f"{row['width']}x{row['height']}" for row in rows}
    return {
        "group": group,
        "videos": len(rows),
        "size": sizes.pop() if len(sizes) == 1 else f"{len(sizes)} sizes",
        **{name: sum(row[name] for row in rows) for name in _LENGTHS},
        **means_of(rows, ("degree_share", "si", "ti")),
    }


def _plot_si_ti(rows: Sequence[Row]) -> Plot:
    figure, (axes,) = new_figure(height_in=3.8)
    groups = grouped(rows, lambda row: shortened(row["group"] or "videos"))
    dots = [
        axes.plot([row["si"] for row in members], [row["ti"] for row in members], "o")[0]
        for members in groups.values()
    ]
    axes.set(xlabel="SI", ylabel="TI")
    figure.legend(dots, groups, loc="outside right upper", frameon=False)
    return Plot("Each dot is one video, at the largest SI and TI of its frames.", figure)
