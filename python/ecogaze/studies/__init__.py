"""The studies of the EyeTrackUAV2 paper (Perrin et al. 2020), on the clips of `open_dataset`.

Each takes `executor`, which runs the clips, and `progress`. A clip that fails is left out, and
named in the result.
"""

from .centre import center_bias
from .eye_choices import eyes
from .stimulus import stimuli
from .study import TABLES, Study
from .viewings import conditions

__all__ = ["TABLES", "Study", "center_bias", "conditions", "eyes", "stimuli"]
