"""Which stimulus, condition and observer each recording of a folder is of."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .._base.errors import FormatError
from .._base.provenance import origin_of
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from ..readers import detect_format
from ..readers.splitting import RecordedTrial
from .parts import Part, divide, may_name_stimuli, missing, name_key, stimulus_name
from .trial_table import TrialTable

MAIN_CONDITION = "gaze"
OBSERVER = r"(?:o|obs|observer|p|participant|s|sub|subj|subject|user)[_-]?\d+"
_CLIP_THEN_OBSERVER = re.compile(rf"(.+?)[_ .-]({OBSERVER})(?:[_ .-].*)?", re.I)
_MASK_FOLDERS = ("masks", "labels", "areas", "aois")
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
        for path in (each for each in files if not _is_mask(each, root)):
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

    def has(self, value: str) -> bool:
        """Tell whether a trial's name for its stimulus is that of a video or picture here."""
        return bool(name := stimulus_name(value)) and (self.is_video(name) or self.is_picture(name))

    @property
    def paths(self) -> list[Path]:
        """All of them."""
        return [
            path for kind in (self.videos, self.pictures) for own in kind.values() for path in own
        ]

    def name_of(self, path: Path) -> str:
        """Return a stimulus's file name, with its folders if another has the same."""
        namesakes = self.videos.get(path.stem.casefold(), []) + self.pictures.get(
            name_key(path.stem), []
        )
        is_shared = sum(other.name == path.name for other in namesakes) > 1
        return path.relative_to(self.root).as_posix() if is_shared else path.name

    def place(self, value: str, home: Place) -> Place:
        """Return the place of the stimulus that a trial names."""
        name, suffix = stimulus_name(value), Path(value).suffix.lower()
        is_still = suffix in IMAGE_SUFFIXES or (
            suffix not in FOOTAGE_SUFFIXES and not self.is_video(name)
        )
        return home._replace(clip=name, is_on_picture=is_still, shown=value)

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


def _is_mask(path: Path, root: Path) -> bool:
    return path.parent != root and path.parent.name.casefold() in _MASK_FOLDERS


def observer_of(path: Path, root: Path) -> str:
    """Return the name of a file's one observer: the folder's if it is a person's, else its own."""
    is_own_folder = path.parent != root and re.fullmatch(OBSERVER, path.parent.name, re.I)
    return path.parent.name if is_own_folder else stem_of(path)


def find_places(
    recordings: list[Path],
    root: Path,
    stimuli: Stimuli,
    options: Mapping[str, Any],
    table: TrialTable | None,
    divides: bool,
) -> Iterator[tuple[Path, Place]]:
    """Place the files that hold gaze, leaving out lists and notes.

    A file that must be gaze by its name or its company is kept even if its content says otherwise,
    so that it is reported when read. Unless it `divides`, no file is read for the stimuli it names.
    """

    def company(path: Path, place: Place) -> object:
        return path if place.observer is None else (place[:3], path.suffix)

    trusting = bool(options.get("columns") or options.get("format"))  # the content cannot tell
    has_stimuli = bool(stimuli.videos or stimuli.pictures)
    stems = {path.with_name(stem_of(path)) for path in recordings}
    places, divided, kept = {}, {}, set()
    for path in recordings:
        named = _place_named(path, root, stimuli, stems, bool(options.get("fps")))
        is_sure: object = (
            named and not named.is_on_picture and named.clip.lower() in path.name.lower()
        )
        is_sure = is_sure or (not has_stimuli and _CLIP_THEN_OBSERVER.fullmatch(stem_of(path)))
        parts = {}
        if divides and (table or not is_sure):
            parts = divide(path, options, stimuli.has, table, observer_of(path, root))
        if parts and not (named and named.is_on_picture and len(parts) == 1):
            divided[path] = parts
            continue
        place = places[path] = named or _place_alone(path, root)
        is_main = named and named[2:4] == (MAIN_CONDITION, None) and path.suffix.lower() != ".txt"
        is_trusted = trusting and (
            named
            or not has_stimuli
            or (not divides and may_name_stimuli(path, options, table is not None))
        )
        if is_main or is_trusted or _is_recording(path):
            kept.add(company(path, place))
    yield from ((path, place) for path, place in places.items() if company(path, place) in kept)
    yield from _place_parts(divided, root, stimuli, bool(options.get("size")))


def is_named(path: Path, root: Path, stimuli: Stimuli) -> bool:
    """Tell whether a recording's path is that of one stimulus's."""
    return _place_named(path, root, stimuli, set(), has_rate=False) is not None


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
        if len({name for part in parts.values() for name in part.observers}) > 1
    ]
    tables_in = Counter(path.parent for path in of_all if not origin_of(path))
    for path, parts in divided.items():
        home = Place("", path.parent)
        if path in of_all:
            home = home._replace(condition=stem_of(path)) if tables_in[path.parent] > 1 else home
        elif (observer := observer_of(path, root)) == stem_of(path):
            home = home._replace(observer=observer)
        else:
            home = Place("", path.parent.parent, observer=observer)
        lacking: list[RecordedTrial] = []
        for value, part in parts.items():
            place = stimuli.place(value, home)
            is_there = stimuli.is_picture if place.is_on_picture else stimuli.is_video
            if not (value and is_there(place.clip)):
                lacking += part.trials
            if value:
                yield path, place._replace(part=part)
        if lacking and not has_size:
            raise missing(path, lacking, stimuli.root)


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
