"""A folder of videos and recordings, or an EyeTrackUAV2 tree, as clips that are read on demand."""

from .clip import Clip, clock_of
from .layouts import open_dataset

__all__ = ["Clip", "clock_of", "open_dataset"]
