"""The calibrated model's constants. `ecogaze calibrate` fits them, and wrote defaults.json."""

import dataclasses
import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from ..._base import checks
from ..._base.records import from_record
from ...saliency.attention.dinov2 import DEFAULT_MODEL
from ...saliency.attention.weights import MOST_CENTRE_WEIGHT, Weights, shipped_weights
from ..action import ActionParameters
from ..complexity import ComplexityParameters
from ..patches import PatchParameters

LEAST_FIXATION_S = 0.08


@dataclass(frozen=True)
class FixationParameters:
    """How long gaze stays, and how it moves meanwhile.

    Attributes
    ----------
    median_s, spread, observer_spread
        Durations are log-normal. The spreads are the standard deviations of their logarithm within
        one observer and between observers.
    calm
        Durations grow as exp(`calm` · Ω) with the order Ω of the whole landscape.
    pursuit_odds, pursuit_gain
        The odds that a fixation of a typical place follows what moves there, and the share of the
        speed that it then reaches. The odds are higher at better places.
    pursuit_hold
        The share of time that does not count towards the end of a fixation, while it follows a
        good place that clearly moves. From 1 up, such pursuit lasts as long as the motion.
    drift_deg
        The standard deviation of a second's random drift along each axis.
    start_spread
        That of the first gaze around the centre, as a share of the width and of the height.
    impatience
        How much faster time runs out, for each factor of e by which the place has lost its value.
    reaction_s
        No fixation outlasts a cut by more than about this.
    """

    median_s: float = 0.26
    spread: float = 0.55
    observer_spread: float = 0.15
    calm: float = 0.6
    pursuit_odds: float = 0.25
    pursuit_gain: float = 0.95
    drift_deg: float = 0.1
    start_spread: float = 0.1
    impatience: float = 0.3
    reaction_s: float = 0.2
    pursuit_hold: float = 0.0

    def __post_init__(self) -> None:
        checks.number("median_s", self.median_s, 0.01, 3600)
        for name in (
            "spread",
            "observer_spread",
            "pursuit_gain",
            "pursuit_hold",
            "drift_deg",
            "start_spread",
        ):
            checks.number(name, getattr(self, name), 0, 10)
        checks.number("pursuit_odds", self.pursuit_odds, 0, 1e6)
        checks.number("calm", self.calm, -10, 10)
        checks.number("impatience", self.impatience, 0, 100)
        checks.number("reaction_s", self.reaction_s, 0, 3600)


@dataclass(frozen=True)
class SaccadeParameters:
    """Where gaze goes next.

    Attributes
    ----------
    alpha, short_deg, long_deg, upright
        A shift has two independent α-stable components, weighted by the landscape. The horizontal
        one has its action's scale γ, and the vertical one `upright` times that.
    returns
        The share of saccades that go back to the fixation before.
    crowding
        How strongly an observer shuns places that have more than their share of earlier-numbered
        observers. At 0 observers are independent.
    catching_up
        How strongly observers leave places that the landscape has lately given up, and choose
        those that it has lately raised. At 0 they trail behind it.
    lead_s
        A saccade into pursuit aims at where its target will be after this time.
    """

    alpha: float = 1.5
    short_deg: float = 1.2
    long_deg: float = 5.0
    upright: float = 0.7
    returns: float = 0.05
    crowding: float = 0.0
    catching_up: float = 0.0
    lead_s: float = 0.0

    def __post_init__(self) -> None:
        checks.number("alpha", self.alpha, 0.5, 2)
        for name in ("short_deg", "long_deg", "upright"):
            checks.number(name, getattr(self, name), 0.01, 1000)
        checks.number("returns", self.returns, 0, 1)
        checks.number("crowding", self.crowding, 0, 10)
        checks.number("catching_up", self.catching_up, 0, 5)
        checks.number("lead_s", self.lead_s, 0, 1)


@dataclass(frozen=True)
class CalibratedParameters:
    """Every constant of the calibrated model, grouped by stage.

    Attributes
    ----------
    landscape, deep_landscape
        The networks and weights of the sources "attention" and "deep".
    deep_model
        The DINOv2 model whose tokens a network reads: a name on Hugging Face, or a folder.
    centre_weight
        Multiplies the centre prior: 1 as fitted, 0 for none.
    focus
        The power to which the landscape is raised within each neighbourhood, whose share of gaze
        stays the same.
    """

    model: ClassVar[str] = "calibrated"

    centre_weight: float = 1.0
    focus: float = 1.0
    fixation: FixationParameters = field(default_factory=FixationParameters)
    saccade: SaccadeParameters = field(default_factory=SaccadeParameters)
    patches: PatchParameters = field(default_factory=PatchParameters)
    complexity: ComplexityParameters = field(default_factory=ComplexityParameters)
    action: ActionParameters = field(default_factory=ActionParameters)
    landscape: Weights = field(default_factory=lambda: shipped_weights("attention"))
    deep_model: str = DEFAULT_MODEL
    deep_landscape: Weights = field(default_factory=lambda: shipped_weights("deep"))

    def __post_init__(self) -> None:
        checks.number("centre_weight", self.centre_weight, 0, MOST_CENTRE_WEIGHT)
        checks.number("focus", self.focus, 0.25, 4)

    @property
    def landscapes(self) -> dict[str, Weights]:
        """The weights that take the place of each fitted source's own, by its name."""
        return {"attention": self.landscape, "deep": self.deep_landscape}


def default_parameters() -> CalibratedParameters:
    """Return the values that were fitted to public recordings."""
    return from_record(CalibratedParameters, _stored("defaults.json"))


def unstated_in_format_1(record: dict[str, Any]) -> CalibratedParameters:
    """Return what a file of format 1 leaves out. Its weights are for the networks of its time."""
    then = from_record(CalibratedParameters, _stored("format_1.json"))
    now = default_parameters()
    kept = then if "landscape" in record else now
    deep = then if "deep_landscape" in record else now
    return dataclasses.replace(kept, deep_landscape=deep.deep_landscape)


@functools.cache
def _stored(name: str) -> Any:
    return json.loads(Path(__file__).with_name(name).read_bytes())
