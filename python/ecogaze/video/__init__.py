"""Frames from files, folders and arrays, and video written from frames."""

from .frame import Frame
from .gaps import Gap
from .maps import as_map, open_maps
from .sources import NoTimingError, open_video
from .stimuli import open_stimulus
from .video import Video
from .writing import VIDEO_SUFFIXES, check_video_path, write_video

__all__ = [
    "VIDEO_SUFFIXES",
    "Frame",
    "Gap",
    "NoTimingError",
    "Video",
    "as_map",
    "check_video_path",
    "open_maps",
    "open_stimulus",
    "open_video",
    "write_video",
]
