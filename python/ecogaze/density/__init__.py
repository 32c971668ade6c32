"""Gaze density maps and fixation maps: of some points, of each frame, and on average."""

from .._base.maps import centre_prior, resize
from .files import check_map_path, check_maps_path, write_map, write_maps
from .frames import FrameMaps, frame_maps
from .points import POINTS, FramePoints, frame_points
from .single import average_maps, density_map, fixation_map, to_bytes

__all__ = [
    "POINTS",
    "FrameMaps",
    "FramePoints",
    "average_maps",
    "centre_prior",
    "check_map_path",
    "check_maps_path",
    "density_map",
    "fixation_map",
    "frame_maps",
    "frame_points",
    "resize",
    "to_bytes",
    "write_map",
    "write_maps",
]
