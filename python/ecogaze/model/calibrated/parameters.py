"""The calibrated model's constants. `ecogaze calibrate` fits them, and wrote defaults.json."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from ..._base import checks
from ..._base.records import from_record
from ...saliency.attention.dinov2 import DEFAULT_MODEL
from ...saliency.attention.weights import Weights, shipped_weights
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

    def __post_init__(self) -> None:
        checks.number("median_s", self.median_s, 0.01, 3600)
        for name in ("spread", "observer_spread", "pursuit_gain", "drift_deg", "start_spread"):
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
    """

    alpha: float = 1.5
    short_deg: float = 1.2
    long_deg: float = 5.0
    upright: float = 0.7
    returns: float = 0.05
    crowding: float = 5.0

    def __post_init__(self) -> None:
        checks.number("alpha", self.alpha, 0.5, 2)
        for name in ("short_deg", "long_deg", "upright"):
            checks.number(name, getattr(self, name), 0.01, 1000)
        checks.number("returns", self.returns, 0, 1)
        checks.number("crowding", self.crowding, 0, 10)


@dataclass(frozen=True)
class CalibratedParameters:
    """Every constant of the calibrated model, grouped by stage.

    Attributes
    ----------
    landscape, deep_landscape
        The weights with the built-in network, and with the deep extra's.
    deep_model
        The extra's network: a name on Hugging Face, or a folder.
    centre_weight
        Multiplies the centre prior: 1 as fitted, 0 for none.
    focus
        The power to which the landscape is raised within each neighbourhood, whose share of gaze
        stays the same. A fit by likelihood spreads its bets wider than people look.
    """

    model: ClassVar[str] = "calibrated"

    centre_weight: float = 1.0
    focus: float = 1.5
    fixation: FixationParameters = field(default_factory=FixationParameters)
    saccade: SaccadeParameters = field(default_factory=SaccadeParameters)
    patches: PatchParameters = field(default_factory=PatchParameters)
    complexity: ComplexityParameters = field(default_factory=ComplexityParameters)
    action: ActionParameters = field(default_factory=ActionParameters)
    landscape: Weights = field(default_factory=lambda: shipped_weights("attention"))
    deep_model: str = DEFAULT_MODEL
    deep_landscape: Weights = field(default_factory=lambda: shipped_weights("deep"))

    def __post_init__(self) -> None:
        checks.number("centre_weight", self.centre_weight, 0, 100)
        checks.number("focus", self.focus, 0.25, 4)

    @property
    def landscapes(self) -> dict[str, Weights]:
        """The weights that take the place of each fitted source's own, by its name."""
        return {"attention": self.landscape, "deep": self.deep_landscape}


@functools.cache
def default_parameters() -> CalibratedParameters:
    """Return the values that were fitted to public recordings."""
    record = json.loads(Path(__file__).with_name("defaults.json").read_bytes())
    return from_record(CalibratedParameters, record)
