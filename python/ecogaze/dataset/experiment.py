"""The trials of a whole experiment, which are read one file at a time."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, Unpack

from .. import runtime
from .._base import checks
from .._base.ahead import read_ahead
from .._base.errors import FormatError, naming
from .._base.outputs import PathLike
from .._base.progress import track
from .._data.gaze import Gaze
from .._data.gaze_file import find_sidecar
from .._data.stimulus import Stimulus
from .._data.trial import LeftOut, Trial
from ..readers import Options
from ..readers.options import ReadingKeywordsWithEye
from ..readers.splitting import RecordedTrial
from . import layouts, parts, people
from .clip import Clip
from .places import Place, Stimuli, observer_of, stem_of
from .repeats import repeats_among
from .showings import Showing, split

Result = TypeVar("Result")
# It reads some showings, and adds to the notes that it is given.
Reader = Callable[[list[str]], Iterable[Showing]]


@dataclasses.dataclass(frozen=True, eq=False)
class Experiment:
    """Trials that are read when they are needed, so that few files are in memory at once.

    Attributes
    ----------
    files
        Every file that they are read from.
    stimuli
        The videos and pictures that lie with them, whether or not anybody was shown them.
    """

    _readers: Sequence[Reader] = dataclasses.field(repr=False)
    files: Sequence[Path] = ()
    stimuli: Sequence[Path] = ()

    def map(
        self, work: Callable[[Showing], Result], threads: int | None = None, progress: bool = False
    ) -> tuple[list[Result], list[str]]:
        """Return the result of `work` on each showing, and the notes from reading them."""

        def run(reader: Reader) -> tuple[list[Result], list[str]]:
            notes: list[str] = []
            return [work(showing) for showing in reader(notes)], notes

        running = read_ahead(run, self._readers, runtime.thread_count(threads))
        done = list(track(running, progress, "recordings", len(self._readers), "file"))
        if not (results := [result for own, _ in done for result in own]):
            raise ValueError("there is no gaze")
        return results, list(dict.fromkeys(note for _, own in done for note in own))


def open_experiment(
    source: PathLike,
    video: PathLike | None = None,
    *,
    videos: PathLike | None = None,
    condition: str | None = None,
    trial_table: PathLike | None = None,
    **options: Unpack[ReadingKeywordsWithEye],
) -> Experiment:
    """Return the trials of a folder or of one recording. No gaze is read yet.

    Parameters
    ----------
    source
        A folder in any layout of `open_dataset`; or a recording, whose stimuli lie beside it or in
        a folder beside it.
    video
        For one recording, the video or picture. Of many stimuli, only its trials are kept.
    videos, condition, trial_table, options
        As for `open_dataset`. ``size`` stands in for any stimulus that is missing.

    Returns
    -------
    Experiment
        For `areas.measure` and `studies.quality`.

    Examples
    --------
    >>> _ = Path("p1.csv").write_text("image,time_s,x,y\\na.jpg,5,10,20\\nb.jpg,9,30,20\\n")
    >>> open_experiment("p1.csv", size=(64, 48)).map(lambda each: (each.observer, each.name))[0]
    [('p1', 'a.jpg'), ('p1', 'b.jpg')]
    """
    if video is not None and (videos is not None or Path(source).is_dir()):
        raise ValueError("video (--video) is for one recording, and videos (--videos) for many")
    survey = layouts.survey(source, videos, trial_table, options)
    if video is None:
        clips, stimuli = layouts.undivided_clips(survey, options, condition), survey.stimuli
    else:
        shown = Path(video).absolute()
        clips = [Clip(shown.stem, "", {"": {survey.recordings[0]: ""}}, shown, options=options)]
        stimuli = Stimuli.among(layouts.beside(shown), shown.parent)
    if condition is not None:
        clips = [clip for clip in clips if clip.has(condition)] or clips
    opener = _Opener(survey._replace(stimuli=stimuli), options, video is not None)
    sources = {
        path: (clip, name, _passed_over(clip, condition))
        for clip in clips
        for chosen in _chosen(clip, condition)
        for path, name in clip.sources[chosen].items()
    }
    loose = {path: Place("", path.parent) for path in sources if not sources[path][0].video_path}
    copies = loose.keys() - people.without_copies(loose).keys()
    for copy, original in repeats_among(path for path in sources if path not in copies).items():
        copies.add(copy)
        sources[original][2].append(LeftOut(f"{copy.name} is taken for a copy of {original.name}."))
    called = {path: observer_of(path, survey.root) for path in sources if path not in copies}
    counts = Counter(called.values())
    readers = [
        partial(
            opener.showings,
            path,
            name if counts[name] == 1 else f"{path.parent.name}/{stem_of(path)}",
            *sources[path],
        )
        for path, name in called.items()
    ]
    read = [file for clip in clips for file in clip.files] + [Path(p) for p in [trial_table] if p]
    return Experiment(readers, [*read, *stimuli.paths], stimuli.paths)


def _chosen(clip: Clip, condition: str | None) -> Sequence[str]:
    """Until it is read, a file that no stimulus is named for may be anybody's, and so counts."""
    if condition is not None:
        return [clip.condition_named(condition)]
    return clip.usual_conditions[:1] if clip.video_path else clip.usual_conditions


def _passed_over(clip: Clip, condition: str | None) -> list[LeftOut]:
    others = [] if condition else [*{*clip.usual_conditions} - {*_chosen(clip, None)}]
    return [
        LeftOut(f"The condition {name} is left out; --condition chooses it.") for name in others
    ]


@dataclasses.dataclass
class _Opener:
    """What the files of one experiment share. Each stimulus is opened once."""

    survey: layouts.Survey
    options: Mapping[str, Any]
    is_one_video: bool
    opened: dict[tuple[str, Path], tuple[str, Stimulus]] = dataclasses.field(default_factory=dict)

    def showings(
        self,
        path: Path,
        called: str,
        clip: Clip,
        name: int | str,
        told: list[LeftOut],
        notes: list[str],
    ) -> Iterator[Showing]:
        """Yield a file's showings. `clip` and `name` are what its path alone says of it."""
        stimuli = self.survey.stimuli
        trials = parts.trials_of(path, self.options, stimuli.has, self.survey.table, called)
        if not trials and self.survey.table is None:
            raise FormatError(path, "holds no samples")
        names = {trial.stimulus for trial in trials} - {None}
        others = [each for each in names if each and not parts.is_name_of(each, clip.video_path)]
        is_other = not clip.video_path or any(map(stimuli.has, others))
        is_named = len(names) > 1 or bool(others and is_other)
        is_alone = len({trial.observer for trial in trials}) == 1
        if self.is_one_video and is_named:
            trials = [
                trial for trial in trials if parts.is_name_of(trial.stimulus, clip.video_path)
            ]
            if not trials:
                raise parts.not_shown(path, clip.name, names)
        notes += told
        turns, astray = Counter[Any](), Counter[str]()
        for trial in trials:
            turns[key := (trial.observer, trial.trial, trial.stimulus)] += 1
            if turns[key] > 1:
                trial = dataclasses.replace(trial, trial=f"{trial.trial}#{turns[key]}")
            if is_named and not self.is_one_video:
                shown, stimulus = self._named(trial)
            else:
                shown, stimulus = self._of_clip(clip, trial, len(trials) == 1 or not is_alone)
            rows = parts.placed(trial, stimulus)
            if is_alone and (is_named or name != "" or trial.observer == 0):
                observer = called if is_named or name == "" else name
            else:
                observer = f"{name}/{trial.observer}" if name and not is_named else trial.observer
            with naming(path), naming(f"trial {trial.trial}"):
                gaze = rows.gaze(self.options.get("eye") or trial.options.eye)
                checked = Trial(gaze, stimulus, apart=True)
            notes += (f"{path.name}: {note}" for note in gaze.metadata.get("notes", ()))
            if not len(gaze):
                notes.append(LeftOut(f"{path.name}: trial {trial.trial} has no samples."))
            astray.update(note.partition(" is ")[2] for note in checked.left_out)
            yield from split(checked, trial, observer, shown)
        notes += (
            LeftOut(f"{path.name}: in {count} of {len(trials)} trials, much of the gaze is {where}")
            for where, count in astray.items()
        )

    def _named(self, trial: RecordedTrial) -> tuple[str, Stimulus]:
        stimuli, key = self.survey.stimuli, (trial.stimulus or "", trial.path.parent)
        if key not in self.opened:
            place = stimuli.place(key[0], Place("", key[1]))
            video = stimuli.find(place, self.survey.root) if key[0] else None
            if video is None and not self.options.get("size"):
                raise self._missing(trial)
            stated = layouts.stated(place.clip, [key[1], *([video.parent] if video else [])])[1]
            clip = Clip(key[0], "", {}, video, stated, self.options)
            self.opened[key] = stimuli.name_of(video) if video else key[0], self._checked(clip)
        return self.opened[key]

    def _of_clip(self, clip: Clip, trial: RecordedTrial, is_own: bool) -> tuple[str, Stimulus]:
        """Without a video, a file gives its name to the stimulus, unless it is a series."""
        stimulus = self._checked(clip)
        if clip.video_path:
            return self.survey.stimuli.name_of(clip.video_path), stimulus
        if not (
            stimulus.size
            or trial.options.size
            or (find_sidecar(trial.path) and trial.rows.samples.size)
        ):
            raise self._missing(trial)
        return clip.name * is_own, stimulus

    def _checked(self, clip: Clip) -> Stimulus:
        if self.is_one_video:  # among many, --size is for those that are missing
            checks.same_size(
                {"--size": Options(**self.options).size, clip.name: clip.stimulus.size}
            )
        return clip.stimulus

    def _missing(self, trial: RecordedTrial) -> FormatError:
        return parts.missing(trial.path, [trial], self.survey.stimuli.root)


Watched = Experiment | Gaze | Trial | Iterable[Gaze | Trial | Clip]


def as_experiment(watched: Watched) -> Experiment:
    """Return clips, or gaze that is already read, as an experiment."""
    if isinstance(watched, Experiment):
        return watched
    given = [watched] if isinstance(watched, Gaze | Trial) else watched
    return Experiment([partial(_showings_of, each) for each in given])


def _showings_of(given: Gaze | Trial | Clip, notes: list[str]) -> Iterator[Showing]:
    trial = given.trial() if isinstance(given, Clip) else given
    trial = trial if isinstance(trial, Trial) else Trial(trial, apart=True)
    notes += trial.left_out
    return split(trial)
