"""Which files of a folder belong to which clip, condition and observer."""

import dataclasses
import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from .._base.errors import FormatError
from .._base.outputs import PathLike
from .._base.provenance import origin_of
from .._data.stimulus import Stimulus
from ..readers import Options, eyetrackuav
from ..readers.description import read_description
from ..readers.options import ReadingKeywordsWithEye
from ..video.folders import natural_order
from . import people
from .clip import SIMULATED, Clip, Sources
from .places import MAIN_CONDITION, OBSERVER, Place, Stimuli, find_places, is_named, stem_of
from .trial_table import TrialTable

RECORDING_NAME = re.compile(
    r"(.+)\.(csv|tsv|txt|asc|arff|coord|parquet|e-ceyes|edf|xlsx?)(\.gz)?", re.I
)
_NOTHING = "holds no recordings, such as clip.gaze.csv beside clip.mp4"
_UAV2_SIZES = {"VIRAT": (720, 480), "UAV123": (1280, 720), "DTB70": (1280, 720)}
_UAV2_RESULTS = {"FIXATIONS", "SACCADES", "HEATMAPS"}


def open_dataset(
    folder: PathLike,
    videos: PathLike | None = None,
    *,
    unwatched: bool = False,
    condition: str | None = None,
    trial_table: PathLike | None = None,
    **options: Unpack[ReadingKeywordsWithEye],
) -> list[Clip]:
    """Return the clips that have recordings in a folder and below it.

    No gaze is read yet, except files of several stimuli: each is read once, here.

    Parameters
    ----------
    folder
        An EyeTrackUAV2 tree; or videos with ``<clip>.gaze.csv``, ``<clip>.csv`` or
        ``<clip>.<condition>.csv``, or with a file for each observer that is named
        ``<clip>_<observer>`` or lies in a folder ``<clip>``. Any format of `read_gaze` will do.
        Pictures are stimuli as videos are. A file for all observers, or for each, may also name the
        stimulus of each row in a column such as ``image``.
    videos
        Where the videos are, if not in `folder`. Without any, give ``size`` and ``fps``.
    unwatched
        Also return the video files that have no recordings, as clips without conditions.
    condition
        The one that will be used, if known. A video that has only simulated gaze is passed over
        unless this asks for that, or the folder holds no recording of people at all.
    trial_table
        A table with ``trial`` and ``stimulus``, for recordings that do not name their stimuli. It
        may add ``observer``, ``start_s``, ``end_s`` and any variables.
    options
        The attributes of `readers.Options`.

    Returns
    -------
    list of Clip
        By group, and then by name.

    Examples
    --------
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> ecogaze.write_gaze(gaze, "clips/bus.csv")
    >>> [(clip.name, clip.size, len(clip.trial().clock)) for clip in open_dataset("clips")]
    [('bus', (64, 48), 2)]
    """
    found = survey(_folder(folder), videos, trial_table, options)
    clips = _clips(found, options, condition, divides=True)
    others = _unwatched(found.stimuli, clips) if unwatched else []
    if not clips and not others:
        raise FormatError(found.root, _NOTHING)
    if videos is not None and clips and not any(clip.video_path for clip in clips):
        raise FormatError(videos, f"holds no video named as a clip, such as {clips[0].name}")
    clips += others
    counts = Counter(clip.name for clip in clips)
    clips.sort(key=_order)
    return [
        dataclasses.replace(
            clip,
            name=f"{clip.group}/{clip.name}".lstrip("/") if counts[clip.name] > 1 else clip.name,
            options=options,
        )
        for clip in clips
    ]


class Survey(NamedTuple):
    """The files of a dataset, before any is read."""

    root: Path
    recordings: list[Path]
    stimuli: Stimuli
    table: TrialTable | None
    is_one_file: bool


def survey(
    source: PathLike,
    videos: PathLike | None,
    trial_table: PathLike | None,
    options: Mapping[str, Any],
) -> Survey:
    """Return what a folder holds, or one recording and the stimuli beside it."""
    Options(**options)
    table = None if trial_table is None else TrialTable.read(Path(trial_table))
    if is_one_file := not Path(source).is_dir():
        root = _folder(Path(source).parent)
        recordings = [root / Path(source).name]
        files = beside(recordings[0])
    else:
        files = list(_walk(root := _folder(source)))
        named = (path for path in files if RECORDING_NAME.fullmatch(path.name))
        recordings = [path for path in named if not (table and path.samefile(table.path))]
    home = root if videos is None else _folder(videos)
    stimuli = Stimuli.among(files if videos is None else list(_walk(home)), home)
    return Survey(root, recordings, stimuli, table, is_one_file)


def beside(path: Path) -> list[Path]:
    """Return the files in a file's folder and in that folder's own subfolders."""
    return list(_walk(path.parent, deepest=1))


def undivided_clips(found: Survey, options: Mapping[str, Any], condition: str | None) -> list[Clip]:
    """Return clips by the files' paths alone, for a caller that reads one file at a time."""
    clips = _clips(found, options, condition, divides=False)
    if not clips and found.is_one_file:  # reading it will say what is wrong
        clips = [Clip(stem_of(found.recordings[0]), "", {"": {found.recordings[0]: ""}})]
    if not clips:
        raise FormatError(found.root, _NOTHING)
    clips.sort(key=_order)
    return [dataclasses.replace(clip, options=options) for clip in clips]


def stated(name: str, folders: Iterable[Path]) -> tuple[Path | None, Stimulus]:
    """Return the first JSON file in these folders that describes a stimulus, and what it says."""
    described = (read_description(folder / f"{name}.json") for folder in dict.fromkeys(folders))
    return next(filter(None, described), (None, Stimulus()))


def _order(clip: Clip) -> Any:
    return clip.group, natural_order(Path(f"{clip.name}.clip"))


def _clips(
    found: Survey, options: Mapping[str, Any], condition: str | None, divides: bool
) -> list[Clip]:
    clips = _eyetrackuav2(found.recordings, found.root, found.stimuli) or _by_names(
        found, options, divides
    )
    if condition is None:
        return [clip for clip in clips if clip.recorded] or clips
    return [clip for clip in clips if clip.recorded or clip.has(condition)] or clips


def _folder(path: PathLike) -> Path:
    if not Path(path).is_dir():
        raise ValueError(f"{path} is not a folder")
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name


def _walk(root: Path, deepest: float = math.inf) -> Iterator[Path]:
    """Yield the files below `root` that are not hidden, following each link to a folder once."""
    seen = {root.resolve()}
    for folder, subfolders, names in os.walk(root, followlinks=True):
        kept = []
        for name in sorted(subfolders):
            real = Path(folder, name).resolve()
            if not name.startswith(".") and name not in _UAV2_RESULTS and real not in seen:
                seen.add(real)
                kept.append(name)
        subfolders[:] = kept if len(Path(folder).relative_to(root).parts) < deepest else []
        yield from sorted((Path(folder, n) for n in names if n[0] != "."), key=natural_order)


def _unwatched(videos: Stimuli, clips: list[Clip]) -> list[Clip]:
    """A folder of images is left out, as without recordings nothing says that it is a video."""
    watched = {clip.video_path for clip in clips}
    return [
        Clip(
            path.stem if len(namesakes) == 1 else path.name,
            "/".join(path.parent.relative_to(videos.root).parts),
            {},
            path,
        )
        for namesakes in videos.videos.values()
        for path in namesakes
        if path not in watched and path.is_file() and not _is_drawn(path)
    ]


def _is_drawn(path: Path) -> bool:
    origin = origin_of(path)
    return origin is not None and not origin.is_edited and origin.maker != "demo"


def _eyetrackuav2(recordings: list[Path], root: Path, videos: Stimuli) -> list[Clip]:
    sources: dict[str, dict[str, dict[Path, int | str]]] = defaultdict(lambda: defaultdict(dict))
    for path in recordings:
        if named := eyetrackuav.UAV2_NAME.fullmatch(path.stem):
            files, observer = sources[named["video"]][named["condition"]], int(named["observer"])
            if observer in files.values():
                raise FormatError(path, "is the second file of this name in the tree")
            files[path] = observer
    clips = []
    for name, conditions in sources.items():
        group, _, short_name = name.partition("_")
        video = videos.find(Place(name, root), root) or videos.find(Place(short_name, root), root)
        facts = Stimulus(_UAV2_SIZES.get(group), eyetrackuav.FPS, eyetrackuav.PX_PER_DEGREE)
        in_order = dict(sorted(conditions.items()))
        clips.append(Clip(name, group if short_name else "", in_order, video, facts))
    return clips


def _by_names(found: Survey, options: Mapping[str, Any], divides: bool) -> list[Clip]:
    root, stimuli = found.root, found.stimuli
    members: dict[tuple[Path, Path | None], dict[Path, Place]] = defaultdict(dict)
    recordings = [path for path in found.recordings if not people.is_result(path)]
    events = {path for path in recordings if people.is_events(path)}
    if len(events) < len(recordings):  # those of several stimuli only restate the recordings
        recordings = [p for p in recordings if p not in events or is_named(p, root, stimuli)]
    for path, place in find_places(recordings, root, stimuli, options, found.table, divides):
        video = stimuli.find(place, root)
        places = members[video or place.folder / place.clip, video]
        if places.setdefault(path, place) is not place:
            raise FormatError(path, f"names one stimulus in two ways, such as {place.shown}")
    simulated = set(filter(people.is_simulated, {p for each in members.values() for p in each}))
    has_people = any(each.keys() - simulated for each in members.values())
    clips = []
    for (shown, video), places in members.items():
        first = next(iter(places.values()))
        name = video.stem if video and first.is_on_picture else first.clip
        group = "/".join(shown.parent.relative_to(stimuli.root if video else root).parts)
        folders = [*(place.folder for place in places.values()), shown.parent]
        path_of_json, facts = stated(name, folders)
        facts = dataclasses.replace(facts, is_still=first.is_on_picture)
        recorded = {path: place for path, place in places.items() if path not in simulated}
        virtual = {p: _of_simulation(p, places[p], has_people) for p in places if p in simulated}
        real = _conditions(people.originals(recorded), shown.parent, {})
        sources = _conditions(people.originals(virtual), shown.parent, real)
        parts = {path: place.part for path, place in places.items() if place.part}
        only_virtual = tuple(name for name in sources if name not in real)
        clips.append(
            Clip(name, group, sources, video, facts, {}, path_of_json, only_virtual, parts)
        )
    return clips


def _of_simulation(path: Path, place: Place, has_people: bool) -> Place:
    """A simulation keeps a condition that its name gives it, and is never one more observer."""
    has_name = place.condition != MAIN_CONDITION or (_is_named_gaze(path) and not has_people)
    is_observer = re.fullmatch(OBSERVER, place.observer or "", re.I)
    return place._replace(
        condition=place.condition if has_name else SIMULATED,
        observer=place.observer if is_observer else None,
    )


def _is_named_gaze(path: Path) -> bool:
    return stem_of(path).endswith(f".{MAIN_CONDITION}")


def _conditions(places: dict[Path, Place], home: Path, earlier: Sources) -> Sources:
    """Group a clip's files, after the `earlier` ones. Two tables of all are never pooled."""
    groups: dict[tuple[Path, str, Path | None], dict[Path, int | str]] = defaultdict(dict)
    for path, place in places.items():
        table = path if place.observer is None else None
        groups[place.folder, place.condition, table][path] = place.observer or ""

    def precedence(key: tuple[Path, str, Path | None]) -> tuple[bool, ...]:
        folder, condition, table = key
        is_main = condition in (MAIN_CONDITION, SIMULATED)
        return not is_main, folder != home, not (table and _is_named_gaze(table)), table is None

    several_folders = len({folder for folder, _, _ in groups}) > 1
    conditions = dict(earlier)
    for key in sorted(groups, key=precedence):
        folder, name, table = key
        if several_folders and folder != home:
            name = folder.name if name == MAIN_CONDITION else f"{folder.name}/{name}"
        while name in conditions:
            other = "observers" if table is None else table.name
            name = other if other not in conditions else f"{name}/{other}"
        conditions[name] = _shortened(groups[key])
    return conditions


def _shortened(files: dict[Path, int | str]) -> dict[Path, int | str]:
    """Drop the words that all observers' names end in, such as 720p; keep the names distinct."""
    names = [re.split(r"(?=[_ .-])", str(name)) for name in files.values()]
    while all(len(words) > 1 and words[-1] == names[0][-1] for words in names):
        names = [words[:-1] for words in names]
    namesakes = defaultdict(list)
    for path, words in zip(files, names, strict=True):
        namesakes["".join(words)].append(path)
    called: dict[Path, int | str] = {path: f"{path.parent.name}/{path.name}" for path in files}
    for name, paths in namesakes.items():
        # Of twins such as p04.txt and p04.txt.gz, the one that outlasts its copies has the name.
        if len({(path.parent, stem_of(path)) for path in paths}) == 1:
            called[min(paths, key=lambda path: len(path.name))] = name
    return called
