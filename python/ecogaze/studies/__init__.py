"""The studies of the EyeTrackUAV2 paper (Perrin et al. 2020), on the clips of `open_dataset`.

Each takes `executor`, which runs the clips, and `progress`. A clip that fails is left out, and
named in the result. `quality` is of any experiment, and is not from that paper.
"""

from .centre import center_bias
from .data_quality import QUALITY_TABLES, quality
from .eye_choices import eyes
from .stimulus import stimuli
from .study import TABLES, Study
from .viewings import conditions

__all__ = [
    "QUALITY_TABLES",
    "TABLES",
    "Study",
    "center_bias",
    "conditions",
    "eyes",
    "quality",
    "stimuli",
]
