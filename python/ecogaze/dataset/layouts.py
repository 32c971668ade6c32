"""Which files of a folder belong to which clip, condition and observer."""

import dataclasses
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Unpack

from .._base.errors import FormatError
from .._base.outputs import PathLike
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from .._data.stimulus import Stimulus
from ..readers import Options, detect_format, eyetrackuav
from ..readers.description import read_description
from ..readers.options import ReadingKeywordsWithEye
from ..video.folders import natural_order
from .clip import Clip

MAIN_CONDITION = "gaze"
RECORDING_NAME = re.compile(r"(.+)\.(csv|tsv|txt|asc|arff|coord|parquet|e-ceyes)(\.gz)?", re.I)
_OBSERVER = r"(?:o|obs|observer|p|participant|s|sub|subj|subject|user)[_-]?\d+"
_CLIP_THEN_OBSERVER = re.compile(rf"(.+?)[_ .-]({_OBSERVER})(?:[_ .-].*)?", re.I)
_FRAME_FOLDERS = ("img", "images", "frames")
_UAV2_SIZES = {"VIRAT": (720, 480), "UAV123": (1280, 720), "DTB70": (1280, 720)}
_UAV2_RESULTS = {"FIXATIONS", "SACCADES", "HEATMAPS"}


class _Place(NamedTuple):
    """What a recording's path says of it."""

    clip: str
    folder: Path  # that of the clip's own files
    condition: str = MAIN_CONDITION
    observer: str | None = None  # None for a file of all observers


@dataclasses.dataclass
class _Videos:
    by_name: dict[str, list[Path]]
    root: Path

    def find(self, name: str, folder: Path, recordings_root: Path) -> Path | None:
        """Return the video of that name whose folder is most like `folder`."""
        own = folder.relative_to(recordings_root).parts

        def likeness(video: Path) -> tuple[bool, bool, int]:
            parts = video.parent.relative_to(self.root).parts
            return video.is_file(), parts == own, len(set(parts) & set(own))

        found = sorted(self.by_name.get(name.casefold(), []), key=likeness, reverse=True)
        if len(found) > 1 and likeness(found[0]) == likeness(found[1]):
            raise ValueError(f"{found[0]} and {found[1]} could each be the video of {name}")
        return next(iter(found), None)


def open_dataset(
    folder: PathLike,
    videos: PathLike | None = None,
    *,
    unwatched: bool = False,
    **options: Unpack[ReadingKeywordsWithEye],
) -> list[Clip]:
    """Return the clips that have recordings in a folder and below it. No gaze is read yet.

    Parameters
    ----------
    folder
        An EyeTrackUAV2 tree; or videos with ``<clip>.gaze.csv``, ``<clip>.csv`` or
        ``<clip>.<condition>.csv``, or with a file for each observer that is named
        ``<clip>_<observer>`` or lies in a folder ``<clip>``. Any format of `read_gaze` will do.
    videos
        Where the videos are, if not in `folder`. Without any, give ``size`` and ``fps``.
    unwatched
        Also return the video files that have no recordings, as clips without conditions.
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
    Options(**options)
    root = _folder(folder)
    files = list(_walk(root))
    video_root = root if videos is None else _folder(videos)
    found = _videos(files if videos is None else list(_walk(video_root)), video_root)
    recordings = [path for path in files if RECORDING_NAME.fullmatch(path.name)]
    trusting = bool(options.get("columns") or options.get("format"))
    clips = _eyetrackuav2(recordings, root, found) or _by_names(recordings, root, found, trusting)
    others = _unwatched(found, clips) if unwatched else []
    if not clips and not others:
        raise FormatError(root, "holds no recordings, such as clip.gaze.csv beside clip.mp4")
    if videos is not None and clips and not any(clip.video_path for clip in clips):
        raise FormatError(videos, f"holds no video named as a clip, such as {clips[0].name}")
    clips += others
    counts = Counter(clip.name for clip in clips)
    clips.sort(key=lambda clip: (clip.group, natural_order(Path(f"{clip.name}.clip"))))
    return [
        dataclasses.replace(
            clip,
            name=f"{clip.group}/{clip.name}".lstrip("/") if counts[clip.name] > 1 else clip.name,
            options=options,
        )
        for clip in clips
    ]


def _folder(path: PathLike) -> Path:
    if not Path(path).is_dir():
        raise ValueError(f"{path} is not a folder")
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name


def _walk(root: Path) -> Iterator[Path]:
    """Yield the files below `root` that are not hidden, following each link to a folder once."""
    seen = {root.resolve()}
    for folder, subfolders, names in os.walk(root, followlinks=True):
        kept = []
        for name in sorted(subfolders):
            real = Path(folder, name).resolve()
            if not name.startswith(".") and name not in _UAV2_RESULTS and real not in seen:
                seen.add(real)
                kept.append(name)
        subfolders[:] = kept
        yield from sorted((Path(folder, n) for n in names if n[0] != "."), key=natural_order)


def _videos(files: list[Path], root: Path) -> _Videos:
    by_name = defaultdict(list)
    for path in files:
        if path.suffix.lower() in FOOTAGE_SUFFIXES:
            by_name[path.stem.casefold()].append(path)
    images = Counter(path.parent for path in files if path.suffix.lower() in IMAGE_SUFFIXES)
    for folder in (folder for folder, count in images.items() if count > 1 and folder != root):
        named = folder.parent if folder.name in _FRAME_FOLDERS else folder
        by_name[named.name.casefold()].append(folder)
    return _Videos(dict(by_name), root)


def _unwatched(videos: _Videos, clips: list[Clip]) -> list[Clip]:
    """A folder of images is left out, as without recordings nothing says that it is a video."""
    watched = {clip.video_path for clip in clips}
    return [
        Clip(
            path.stem if len(namesakes) == 1 else path.name,
            "/".join(path.parent.relative_to(videos.root).parts),
            {},
            path,
        )
        for namesakes in videos.by_name.values()
        for path in namesakes
        if path not in watched and path.is_file()
    ]


def _eyetrackuav2(recordings: list[Path], root: Path, videos: _Videos) -> list[Clip]:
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
        video = videos.find(name, root, root) or videos.find(short_name, root, root)
        stated = Stimulus(_UAV2_SIZES.get(group), eyetrackuav.FPS, eyetrackuav.PX_PER_DEGREE)
        in_order = dict(sorted(conditions.items()))
        clips.append(Clip(name, group if short_name else "", in_order, video, stated))
    return clips


def _by_names(recordings: list[Path], root: Path, videos: _Videos, trusting: bool) -> list[Clip]:
    members: dict[tuple[Path, Path | None], dict[Path, _Place]] = defaultdict(dict)
    for path, place in _places(recordings, root, videos, trusting).items():
        video = videos.find(place.clip, place.folder, root)
        members[video or place.folder / place.clip, video][path] = place
    clips = []
    for (key, video), places in members.items():
        name = next(iter(places.values())).clip
        own_root = root if video is None else videos.root
        group = "/".join(key.parent.relative_to(own_root).parts)
        folders = [*(place.folder for place in places.values()), key.parent]
        described = (read_description(folder / f"{name}.json") for folder in dict.fromkeys(folders))
        path_of_json, stated = next(filter(None, described), (None, Stimulus()))
        sources = _conditions(places, key.parent)
        clips.append(Clip(name, group, sources, video, stated, description_path=path_of_json))
    return clips


def _places(
    recordings: list[Path], root: Path, videos: _Videos, trusting: bool
) -> dict[Path, _Place]:
    """Place the files that hold gaze, leaving out lists and notes.

    A file that must be gaze by its name or its company is kept even if its content says otherwise,
    so that it is reported when read. `trusting` says that the content cannot tell.
    """

    def company(path: Path, place: _Place) -> object:
        return path if place.observer is None else (place[:3], path.suffix)

    stems = {path.with_name(_stem(path)) for path in recordings}
    places, kept = {}, set()
    for path in recordings:
        clip, _, condition = _stem(path).rpartition(".")
        has_gaze = clip and path.with_name(f"{clip}.{MAIN_CONDITION}") in stems
        named = (
            _Place(clip, path.parent, condition)
            if has_gaze
            else _place_by_video(path, root, videos)
        )
        place = places[path] = named or _place_alone(path, root)
        is_main = named and named[2:] == (MAIN_CONDITION, None) and path.suffix.lower() != ".txt"
        if is_main or (trusting and (named or not videos.by_name)) or _is_recording(path):
            kept.add(company(path, place))
    return {path: place for path, place in places.items() if company(path, place) in kept}


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _place_by_video(path: Path, root: Path, videos: _Videos) -> _Place | None:
    stem, folder = _stem(path), path.parent

    def is_video(name: str) -> bool:
        return name.casefold() in videos.by_name

    if is_video(stem):
        by_observer = path.suffix == ".e-ceyeS" or re.fullmatch(_OBSERVER, folder.name, re.I)
        if by_observer and folder != root:
            return _Place(stem, folder.parent, observer=folder.name)
        return _Place(stem, folder)
    clip, _, last = stem.rpartition(".")
    if is_video(clip) and not re.fullmatch(_OBSERVER, last, re.I):
        return _Place(clip, folder, last)
    cuts = [mark.start() for mark in re.finditer(r"[_ .-]", stem)]
    # The longest name first, as car1_2 may be a clip beside car1.
    parts = [(stem[:cut], stem[cut + 1 :]) for cut in reversed(cuts)]
    for clip, observer in parts + [(stem[cut + 1 :], stem[:cut]) for cut in cuts]:
        if is_video(clip):
            return _Place(clip, folder, observer=observer)
    if is_video(folder.name):
        return _Place(folder.name, folder if folder == root else folder.parent, observer=stem)
    if folder != root and is_video(folder.parent.name):
        home = root if folder.parent == root else folder.parent.parent
        return _Place(folder.parent.name, home, folder.name, stem)
    return None


def _place_alone(path: Path, root: Path) -> _Place:
    """Place a recording that no video is named for."""
    stem, folder = _stem(path), path.parent
    clip, _, last = stem.rpartition(".")
    if named := _CLIP_THEN_OBSERVER.fullmatch(stem):
        return _Place(named[1], folder, observer=named[2])
    if re.fullmatch(_OBSERVER, stem, re.I):
        return _Place(folder.name, folder if folder == root else folder.parent, observer=stem)
    return _Place(clip, folder, last) if clip and not last.isdigit() else _Place(stem, folder)


def _is_recording(path: Path) -> bool:
    try:
        return detect_format(path) is not None
    except FormatError:
        return False


def _conditions(places: dict[Path, _Place], home: Path) -> dict[str, dict[Path, int | str]]:
    """Group a clip's files. Two tables of all observers are never pooled."""
    # A list of fixations restates the gaze beside it.
    kept = {path: place for path, place in places.items() if place.condition != "fixations"}
    groups: dict[tuple[Path, str, Path | None], dict[Path, int | str]] = defaultdict(dict)
    for path, place in (kept or places).items():
        table = path if place.observer is None else None
        groups[place.folder, place.condition, table][path] = place.observer or ""

    def precedence(key: tuple[Path, str, Path | None]) -> tuple[bool, ...]:
        folder, condition, table = key
        is_named_gaze = table is not None and _stem(table).endswith(f".{MAIN_CONDITION}")
        return condition != MAIN_CONDITION, folder != home, not is_named_gaze, table is None

    several_folders = len({folder for folder, _, _ in groups}) > 1
    conditions: dict[str, dict[Path, int | str]] = {}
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
    short = ["".join(words) for words in names]
    if len(set(short)) < len(short):
        short = [f"{path.parent.name}/{path.name}" for path in files]
    return dict(zip(files, short, strict=True))
