"""How much each measure of the picture counts in the landscape."""

import functools
import json
from dataclasses import dataclass, field, replace

from ..._base import checks
from ..._base.records import from_record
from .cues import CUES
from .networks import DATA, NETWORKS

FITTED_SOURCES = ("attention", "deep")
MOST_CENTRE_WEIGHT, _MOST_WEIGHT = 100.0, 1000.0


@dataclass(frozen=True)
class Weights:
    """The landscape's logarithm is a weighted sum of named `cues` and of networks' features.

    Attributes
    ----------
    networks
        Their names. A cue that is not listed in `cues` has the weight 0.
    features, still_features
        A weight for each map of each network in turn: in video, and in a picture that stands
        still. Without the second, the first serves for both.
    contrast
        If given, the features' sum is drawn halfway to this standard deviation, on a log scale.
    subtitle_share
        The least share of gaze that a subtitle gets, if a network marks them.
    """

    networks: tuple[str, ...] = ()
    cues: dict[str, float] = field(default_factory=dict)
    features: tuple[float, ...] = ()
    still_features: tuple[float, ...] | None = None
    contrast: float | None = None
    subtitle_share: float = 0.0

    def __post_init__(self) -> None:
        checks.number("subtitle_share", self.subtitle_share, 0, 0.9)
        if self.contrast is not None:
            checks.number("contrast", self.contrast, 0, 100)
        for name in self.networks:
            checks.one_of("a network", name, NETWORKS)
        if self.networks and NETWORKS[self.networks[0]].role == "correction":
            raise ValueError(f"{self.networks[0]} corrects another network, which must come first")
        for name in self.cues:
            checks.one_of("a cue", name, CUES)
        if self.still_features is not None and len(self.still_features) != len(self.features):
            raise ValueError("features and still_features must hold equally many weights")
        for weight in (*self.cues.values(), *self.features, *(self.still_features or ())):
            checks.number("a weight", weight, -_MOST_WEIGHT, _MOST_WEIGHT)


def shipped_weights(source: str) -> Weights:
    """Return the weights of one of FITTED_SOURCES, with cues that the caller may change."""
    stored = _stored(source)
    return replace(stored, cues=dict(stored.cues))


@functools.cache
def _stored(source: str) -> Weights:
    return from_record(Weights, json.loads((DATA / "weights.json").read_bytes())[source])
