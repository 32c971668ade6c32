"""What columns are called: by people in general, and by each maker, with its conventions.

A pattern matches a column's whole key, which is its name in lower case without blanks, punctuation
or unit. Of a role's patterns, an earlier one wins over a later one.
"""

import dataclasses
from collections.abc import Mapping

from ..eyes import SIDES

Patterns = Mapping[str, list[str]]

_PLACE = (
    "gaze|pos|position|point|eye|coord|coordinate|screen|por|pointofregard|norm|normali[sz]ed"
    "|location|mean|avg|average|cent(er|re)|binocular|combined|et|2d|pix|pixel|pred|mapped"
)
_FIXATION = f"{_PLACE}|fix|fixation|current"
_EVENT = "(current)?(fix|fixation|event)?"
_NUMBER = "(id|index|idx|n[ro]|num|number)"
_PUPIL = "et|eye|mean|avg|average|size|diam|diameter|area|measure1"


def _among(fillers: str, *needed: str) -> str:
    """Return a pattern for the needed words in any order, with any number of the fillers."""
    words = "".join(f"|(?P<word{n}>{word})" for n, word in enumerate(needed))
    return f"(?:{fillers}{words})*" + "".join(f"(?(word{n})|(?!))" for n in range(len(needed)))


def _axes(role: str, *patterns: str) -> Patterns:
    """Return the roles for x and y, from patterns in which {axis} stands for either."""
    return {role + axis: [each.replace("{axis}", axis) for each in patterns] for axis in "xy"}


def _sides(names: Patterns) -> Patterns:
    """Return the roles for each eye, from patterns with {side} for left or right, or L or R."""
    return {
        f"{side}_{role}": [each.replace("{side}", f"({side}|{side[0]})") for each in patterns]
        for side in SIDES
        for role, patterns in names.items()
    }


USUAL: Patterns = {
    "time": [
        "time",
        "t|(gaze|recording|sample|trial|video)?time(stamp)?s?",
        "ts|(system|elapsed)time(stamp)?|timeelapsed",
        "(device|tracker|eyetracker|unix|local|rel|relative)time(stamp)?",
    ],
    "start": [
        f"{_EVENT}(t|time)?(start|onset|begin)(trial)?(time|timestamp)|[st]time|startt|tstart",
        f"{_EVENT}(time)?(start|onset|begin)",
    ],
    "end": [
        f"{_EVENT}(t|time)?(end|offset|stop)(trial)?(time|timestamp)|etime|endt|tend",
        f"{_EVENT}(t|time)?(end|offset|stop)",
    ],
    "duration": [f"{_EVENT}dur(ation)?", "gazeeventduration|fixation(length|time)"],
    "observer": [
        "observer",
        f"(observer|obs|subject|subj|sub|participant|viewer|user|person)s?({_NUMBER}|name|code)?",
        f"(pp|ppt|ppn|vp|vpn|respondent|proband|patient)({_NUMBER}|name|code)?|[ps]id",
        "recordingsessionlabel|datafile",
        f"(worker|prolificp?|child|infant|student|animal)({_NUMBER}|name|code)",
        f"(versuchsperson|teilnehmer|sujet|sujeto|soggetto|participante|proefpersoon){_NUMBER}?",
    ],
    "recording": ["recording(id|name)"],
    "trial": ["trial", f"trial({_NUMBER}|sequence)", "trial(name|label)"],
    "stimulus": [
        "stimulus",
        "(presented|source)?(stimulus|stimuli|stim|video|movie|clip|image|img|picture|photo|media)"
        "(file)?(name|path)?",
        f"(stimulus|stim|video|clip|image|media){_NUMBER}",
    ],
    "frame": [f"frame{_NUMBER}?"],
    "order": [f"order|(current)?(fix|fixation)({_NUMBER}|order)"],
    "label": ["label", "event(type|label)?|(eyemovement|gazeevent)type|category"],
    "eye": ["eye", "eye(used|tracked)|trackedeye"],
    "row_type": ["sensor|categorygroup|(row|record|data|sample)?type"],
    "message": ["(sample|user)?(msg|message)"],
    "valid": ["(is|gaze)?valid(ity)?(code)?"],
    "confidence": ["(gaze)?conf(idence)?"],
    "lost": ["(is|gaze)?(invalid|lost|missing)|(track|tracking|data)loss"],
    "status": ["(gaze|track|tracking|tracker)?(status|state)"],
    "pupil": [_among(_PUPIL, "pupil")],
    "blink": ["(is|in)?blink(ing)?"],
    **_axes("", "{axis}", _among(_PLACE, "{axis}")),
    **_axes("fixation_", _among(_FIXATION, "{axis}")),
    **_sides(
        {
            **_axes("", _among(_PLACE, "{side}", "{axis}"), _among(_FIXATION, "{side}", "{axis}")),
            "valid": [_among("gaze|point|eye|et|code", "{side}", "valid(ity)?")],
            "confidence": ["{side}(eye|gaze)?conf(idence)?|(gaze)?conf(idence)?{side}"],
            "pupil": [_among(_PUPIL, "{side}", "pupil")],
            "blink": ["{side}(in)?blink"],
            "label": ["category{side}"],
        }
    ),
}
# Roles that no name plays unless a maker or the caller says so.
_OTHERS = (
    *("point", "left_point", "right_point", "medium_x", "medium_y"),
    *("fixation_valid", "blink_id", "on_frame", "message_value", "validation"),
    *("screen", "screen_width", "screen_height"),
    *("area_left", "area_top", "area_width", "area_height"),
)
ROLES = (*USUAL, *_OTHERS)


@dataclasses.dataclass(frozen=True, eq=False)
class Maker:
    """One kind of export.

    Attributes
    ----------
    format
        One of `FORMATS`. A "table" also has the usual names, and keeps its other columns.
    telltales
        Patterns that must each match a column.
    names
        The patterns for each role.
    time_units, duration_units
        Those that it writes under a name that states none; the values choose among them.
    position_unit, origin, frame
        Those of its positions, and what they lie on. The values tell which "either" unit is.
    runs_on
        Whether its clock has an arbitrary zero, so that time counts from the first sample.
    """

    format: str = "table"
    telltales: tuple[str, ...] = ()
    names: Patterns = dataclasses.field(default_factory=dict)
    time_units: tuple[str, ...] = ()
    duration_units: tuple[str, ...] = ()
    position_unit: str | None = None
    origin: str = "top-left"
    frame: str = "the screen"
    runs_on: bool = False


ANYONE = Maker()
_PUPIL_CORE = {
    "time": ["gazetimestamp", "timestamp|time|t"],
    "start": ["starttimestamp"],
    "duration": ["duration"],
    "order": ["(fixation)?id"],
    "confidence": ["confidence"],
    "on_frame": ["onsu?rf"],
    **{role: USUAL[role] for role in ("observer", "trial", "stimulus")},
}
_ON_AREA = "{side}gazepointondisplayarea"

# In the order in which they are tried.
MAKERS = {
    "SMI's IDF Converter and BeGaze": Maker(
        "smi",
        ("time", "type", "[lrb]porx"),
        {
            "time": ["time"],
            "row_type": ["type"],
            "stimulus": ["stimulus"],
            "trial": ["stimulus", "trial"],
            "label": ["beventinfo"],
            **_axes("", "bpor{axis}"),
            **_sides(
                {
                    **_axes("", "{side}por{axis}"),
                    "label": ["{side}eventinfo"],
                    "pupil": ["{side}(mapped|pupil)diameter", "{side}diax"],
                }
            ),
        },
        time_units=("us",),
        runs_on=True,
    ),
    "Tobii Pro Lab and Studio": Maker(
        "tobii",
        ("recordingtimestamp", "gazepoint(left|right)?x"),
        {
            "time": ["recordingtimestamp"],
            "observer": ["participantname", "recordingname"],
            "recording": ["recordingname"],
            "stimulus": ["(presented)?medianame", "presentedstimulusname"],
            "trial": ["presentedstimulusname"],
            "row_type": ["sensor"],
            "message": ["event", "studioevent"],
            "message_value": ["eventvalue", "studioeventdata"],
            "label": ["eyemovementtype|gazeeventtype"],
            "validation": ["averagevalidationaccuracy"],
            "screen": ["recordingresolution"],
            "screen_width": ["recordingresolutionwidth"],
            "screen_height": ["recordingresolutionheight"],
            "area_left": ["presentedmediapositionx|mediaposx"],
            "area_top": ["presentedmediapositiony|mediaposy"],
            "area_width": ["(presented)?mediawidth"],
            "area_height": ["(presented)?mediaheight"],
            **_axes("", "gazepoint{axis}"),
            **_axes("medium_", "gazepoint{axis}"),
            **_sides(
                {
                    **_axes("", "gazepoint{side}{axis}"),
                    "valid": ["validity{side}"],
                    "pupil": ["pupil(diameter)?{side}"],
                }
            ),
        },
        time_units=("ms", "us"),
        runs_on=True,
    ),
    "Tobii Pro SDK and Titta": Maker(
        "tobii",
        ("(left|right)gazepointondisplayarea[xy0]?",),
        {
            "time": ["systemtimestamp", "devicetimestamp", *USUAL["time"]],
            **{role: USUAL[role] for role in ("observer", "trial", "stimulus", "message")},
            **_sides(
                {
                    "point": [_ON_AREA],
                    "x": [f"{_ON_AREA}[x0]"],
                    "y": [f"{_ON_AREA}[y1]"],
                    "valid": ["{side}gazepointvalid(ity)?"],
                    "pupil": ["{side}pupildiameter"],
                }
            ),
        },
        time_units=("us",),
        position_unit="fraction",
        runs_on=True,
    ),
    "Tobii Analytics SDK": Maker(
        telltales=("(l|left|r|right)(eye)?gaze(pos|point)2dx", "(l|left|r|right)(eye)?validity"),
        time_units=("us",),
        position_unit="either",
        runs_on=True,
    ),
    "E-Prime's extensions for Tobii": Maker(
        telltales=("tettime", "xgazepos(left|right)eye"),
        names={"time": ["tettime"], **_sides({"pupil": ["diameterpupil{side}eye"]})},
        time_units=("ms",),
        position_unit="fraction",
        runs_on=True,
    ),
    "Pupil Core": Maker(
        "pupil-labs",
        ("normposx", "normposy"),
        {**_PUPIL_CORE, **_axes("", "normpos{axis}")},
        time_units=("s",),
        duration_units=("ms", "s"),
        position_unit="fraction",
        origin="bottom-left",
        frame="the scene camera's picture or the surface",
        runs_on=True,
    ),
    "Pupil Core's gaze on a surface": Maker(
        "pupil-labs",
        ("x", "y", "onsu?rf|worldtimestamp"),
        {**_PUPIL_CORE, **_axes("", "{axis}")},
        time_units=("s",),
        position_unit="fraction",
        origin="bottom-left",
        frame="the surface",
        runs_on=True,
    ),
    "Pupil Cloud, for Neon and Invisible": Maker(
        "pupil-labs",
        (
            "(start)?timestamp",
            "worn|blinkid|sectionid|(gaze|fixation)detected(onsurface|inreferenceimage)",
            "(gaze|fixation).*x",
        ),
        {
            "time": ["timestamp"],
            "start": ["starttimestamp"],
            "duration": ["duration"],
            "recording": ["recordingid"],
            "valid": ["worn"],
            "blink_id": ["blinkid"],
            "on_frame": ["(gaze|fixation)detected(onsurface|inreferenceimage)"],
            **{role: USUAL[role] for role in ("observer", "trial", "stimulus")},
            **_axes("", "gazeposition(onsurface|inreferenceimage){axis}", "(gaze|fixation){axis}"),
            **_sides({"pupil": ["pupildiameter{side}"]}),
        },
        time_units=("ns",),
        duration_units=("ms",),
        frame="the surface",
        runs_on=True,
    ),
    "Gazepoint": Maker(
        "gazepoint",
        ("time", "[blrf]pogx"),
        {
            "time": ["time"],
            "start": ["fpogs"],
            "duration": ["fpogd"],
            "trial": ["mediaid"],
            "stimulus": ["medianame"],
            "message": ["user"],
            "valid": ["bpogv"],
            "fixation_valid": ["fpogv"],
            **_axes("", "bpog{axis}"),
            **_axes("fixation_", "fpog{axis}"),
            **_sides(
                {
                    **_axes("", "{side}pog{axis}"),
                    "valid": ["{side}pogv"],
                    "pupil": ["{side}pmm", "{side}pd"],
                }
            ),
        },
        time_units=("s",),
        duration_units=("s",),
        position_unit="fraction",
    ),
    "EyeLink Data Viewer": Maker(
        telltales=("recordingsessionlabel|currentfixx|sampleindex|(left|right)inblink",),
        names={"pupil": ["currentfixpupil"]},
        time_units=("ms",),
        duration_units=("ms",),
    ),
    "eyelinker": Maker(
        telltales=("time|stime", "xp[lr]?|axp", "yp[lr]?|ayp"),
        names={
            "trial": ["block"],
            "pupil": ["a?ps"],
            **_axes("", "a?{axis}p"),
            **_sides({**_axes("", "{axis}p{side}"), "pupil": ["ps{side}"]}),
        },
        time_units=("ms",),
        duration_units=("ms",),
    ),
    "PsychoPy's ioHub": Maker(
        telltales=("(left|right)?gazex", "(left|right)?pupilmeasure1"),
        names={"time": ["time"]},
        time_units=("s",),
        origin="centre",
    ),
    "The Eye Tribe": Maker(
        telltales=("time", "avgx", "[lr]avgx", "rawx"),
        names={"pupil": ["psize"], **_sides({"pupil": ["{side}psize"]})},
        time_units=("ms",),
    ),
    "OGAMA": Maker(
        telltales=("subjectname", "trialsequence"),
        names={"duration": ["length"], "trial": ["trialsequence"], "pupil": ["pupildiax"]},
        time_units=("ms",),
        duration_units=("ms",),
    ),
}
