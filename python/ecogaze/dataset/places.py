"""Which stimulus, condition and observer each recording of a folder is of."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .._base import checks
from .._base.errors import FormatError
from .._base.provenance import origin_of
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from ..readers import detect_format
from .parts import Part, divide, name_key, stimulus_name

MAIN_CONDITION = "gaze"
OBSERVER = r"(?:o|obs|observer|p|participant|s|sub|subj|subject|user)[_-]?\d+"
_CLIP_THEN_OBSERVER = re.compile(rf"(.+?)[_ .-]({OBSERVER})(?:[_ .-].*)?", re.I)
_FRAME_FOLDERS = ("img", "images", "frames")


class Place(NamedTuple):
    """What a recording's path, or its rows, say of it."""

    clip: str
    folder: Path  # that of the clip's own files
    condition: str = MAIN_CONDITION
    observer: str | None = None  # None for a file of all observers
    is_on_picture: bool = False
    part: Part | None = None  # if the file is of other stimuli too
    shown: str = ""  # what the file's rows call the stimulus


@dataclasses.dataclass
class Stimuli:
    """The videos and pictures below a folder, by their names in lower case."""

    root: Path
    videos: dict[str, list[Path]]
    pictures: dict[str, list[Path]]

    @classmethod
    def among(cls, files: list[Path], root: Path) -> "Stimuli":
        """A folder of images is both a video and pictures; the recordings tell which is meant."""
        videos, pictures = defaultdict(list), defaultdict(list)
        for path in files:
            if path.suffix.lower() in FOOTAGE_SUFFIXES:
                videos[path.stem.casefold()].append(path)
            elif path.suffix.lower() in IMAGE_SUFFIXES:
                pictures[name_key(path.stem)].append(path)
        images = Counter(path.parent for namesakes in pictures.values() for path in namesakes)
        for folder in (folder for folder, count in images.items() if count > 1 and folder != root):
            named = folder.parent if folder.name in _FRAME_FOLDERS else folder
            videos[named.name.casefold()].append(folder)
        return cls(root, dict(videos), dict(pictures))

    def is_video(self, name: str) -> bool:
        """Tell whether a video file or a folder of images has that name."""
        return name.casefold() in self.videos

    def is_picture(self, name: str) -> bool:
        """Tell whether an image has that name."""
        return name_key(name) in self.pictures

    def find(self, place: Place, recordings_root: Path) -> Path | None:
        """Return the stimulus of a place's name whose folder is most like the place's."""
        own = place.folder.relative_to(recordings_root).parts
        shown = "/" + place.shown.replace("\\", "/").casefold()

        def likeness(path: Path) -> tuple[int, ...]:
            parts = path.parent.relative_to(self.root).parts
            is_named = path.as_posix().casefold().endswith(shown), path.stem == place.clip
            is_near = parts == own, len(set(parts) & set(own))
            return is_named[0], path.is_file(), *is_near, is_named[1], not origin_of(path)

        if place.is_on_picture:
            found = self.pictures.get(name_key(place.clip), [])
        else:
            found = self.videos.get(place.clip.casefold(), [])
        if found[1:]:
            found = sorted(found, key=likeness, reverse=True)
            if likeness(found[0]) == likeness(found[1]):
                raise ValueError(
                    f"{found[0]} and {found[1]} could each be the video of {place.clip}"
                )
        return next(iter(found), None)


def find_places(
    recordings: list[Path], root: Path, stimuli: Stimuli, options: Mapping[str, Any]
) -> Iterator[tuple[Path, Place]]:
    """Place the files that hold gaze, leaving out lists and notes.

    A file that must be gaze by its name or its company is kept even if its content says otherwise,
    so that it is reported when read.
    """

    def company(path: Path, place: Place) -> object:
        return path if place.observer is None else (place[:3], path.suffix)

    def is_stimulus(value: str) -> bool:
        return stimuli.is_video(name := stimulus_name(value)) or stimuli.is_picture(name)

    trusting = bool(options.get("columns") or options.get("format"))  # the content cannot tell
    has_stimuli = bool(stimuli.videos or stimuli.pictures)
    stems = {path.with_name(stem_of(path)) for path in recordings}
    places, divided, kept = {}, {}, set()
    for path in recordings:
        named = _place_named(path, root, stimuli, stems, bool(options.get("fps")))
        is_sure = named and not named.is_on_picture and named.clip.lower() in path.name.lower()
        parts = divide(path, options, is_stimulus) if has_stimuli and not is_sure else {}
        if parts and not (named and named.is_on_picture and len(parts) == 1):
            divided[path] = parts
            continue
        place = places[path] = named or _place_alone(path, root)
        is_main = named and named[2:4] == (MAIN_CONDITION, None) and path.suffix.lower() != ".txt"
        if is_main or (trusting and (named or not has_stimuli)) or _is_recording(path):
            kept.add(company(path, place))
    yield from ((path, place) for path, place in places.items() if company(path, place) in kept)
    yield from _place_parts(divided, root, stimuli, bool(options.get("size")))


def _place_named(
    path: Path, root: Path, stimuli: Stimuli, stems: set[Path], has_rate: bool
) -> Place | None:
    """Place a recording that is named for its stimulus, or lies in a folder that is."""
    clip, _, condition = stem_of(path).rpartition(".")
    if clip and path.with_name(f"{clip}.{MAIN_CONDITION}") in stems:
        is_on_picture = not stimuli.is_video(clip) and stimuli.is_picture(clip)
        return Place(clip, path.parent, condition, None, is_on_picture)
    on_video = _place_by_name(path, root, stimuli.is_video)
    if on_video and (
        has_rate
        or on_video.clip.lower() in path.name.lower()
        or any(
            video.is_file() or video.with_name(f"{on_video.clip}.json").exists()
            for video in stimuli.videos[on_video.clip.casefold()]
        )
    ):
        return on_video
    on_picture = _place_by_name(path, root, stimuli.is_picture)
    return on_picture._replace(is_on_picture=True) if on_picture else on_video


def _place_parts(
    divided: dict[Path, dict[str, Part]], root: Path, stimuli: Stimuli, has_size: bool
) -> Iterator[tuple[Path, Place]]:
    """A file of one observer names that person; one of several is a condition."""
    of_all = [
        path
        for path, parts in divided.items()
        if len(
            {
                name
                for part in parts.values()
                for rows in part.rows
                for name in rows.samples.observers
            }
        )
        > 1
    ]
    tables_in = Counter(path.parent for path in of_all if not origin_of(path))
    for path, parts in divided.items():
        home = Place("", path.parent)
        if path in of_all:
            home = home._replace(condition=stem_of(path)) if tables_in[path.parent] > 1 else home
        elif path.parent != root and re.fullmatch(OBSERVER, path.parent.name, re.I):
            home = Place("", path.parent.parent, observer=path.parent.name)
        else:
            home = home._replace(observer=stem_of(path))
        missing = []
        for value, part in parts.items():
            name, suffix = stimulus_name(value), Path(value).suffix.lower()
            is_still = suffix in IMAGE_SUFFIXES or (
                suffix not in FOOTAGE_SUFFIXES and not stimuli.is_video(name)
            )
            if not (stimuli.is_picture if is_still else stimuli.is_video)(name):
                missing.append(value)
            yield path, home._replace(clip=name, is_on_picture=is_still, part=part, shown=value)
        if missing and not has_size:
            raise FormatError(
                path,
                f"has gaze on {checks.listed(missing)}, which {stimuli.root} lacks; add what is "
                "missing, or give its --size",
            )


def stem_of(path: Path) -> str:
    """Return a recording's name without its suffixes."""
    return Path(path.name.removesuffix(".gz")).stem


def _place_by_name(path: Path, root: Path, is_video: Callable[[str], bool]) -> Place | None:
    stem, folder = stem_of(path), path.parent

    if is_video(stem):
        by_observer = path.suffix == ".e-ceyeS" or re.fullmatch(OBSERVER, folder.name, re.I)
        if by_observer and folder != root:
            return Place(stem, folder.parent, observer=folder.name)
        return Place(stem, folder)
    clip, _, last = stem.rpartition(".")
    if is_video(clip) and not re.fullmatch(OBSERVER, last, re.I):
        return Place(clip, folder, last)
    cuts = [mark.start() for mark in re.finditer(r"[_ .-]", stem)]
    # The longest name first, as car1_2 may be a clip beside car1.
    parts = [(stem[:cut], stem[cut + 1 :]) for cut in reversed(cuts)]
    for clip, observer in parts + [(stem[cut + 1 :], stem[:cut]) for cut in cuts]:
        if is_video(clip):
            return Place(clip, folder, observer=observer)
    if is_video(folder.name):
        return Place(folder.name, folder if folder == root else folder.parent, observer=stem)
    if folder != root and is_video(folder.parent.name):
        home = root if folder.parent == root else folder.parent.parent
        return Place(folder.parent.name, home, folder.name, stem)
    return None


def _place_alone(path: Path, root: Path) -> Place:
    """Place a recording that no video is named for."""
    stem, folder = stem_of(path), path.parent
    clip, _, last = stem.rpartition(".")
    if named := _CLIP_THEN_OBSERVER.fullmatch(stem):
        return Place(named[1], folder, observer=named[2])
    if re.fullmatch(OBSERVER, stem, re.I):
        return Place(folder.name, folder if folder == root else folder.parent, observer=stem)
    return Place(clip, folder, last) if clip and not last.isdigit() else Place(stem, folder)


def _is_recording(path: Path) -> bool:
    try:
        return detect_format(path) is not None
    except FormatError:
        return False
