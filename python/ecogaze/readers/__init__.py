"""Eye-tracker files and tables of gaze, read as `Gaze`."""

from .options import Options
from .reading import FORMATS, detect_format, files_of, read_gaze, read_recording
from .shown import Shown
from .splitting import RecordedTrial, read_trials
from .text import MAX_FILE_BYTES

__all__ = [
    "FORMATS",
    "MAX_FILE_BYTES",
    "Options",
    "RecordedTrial",
    "Shown",
    "detect_format",
    "files_of",
    "read_gaze",
    "read_recording",
    "read_trials",
]
