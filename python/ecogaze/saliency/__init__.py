"""Saliency maps from frames alone, by any of the methods named in SOURCES."""

from .resemblance import foveate, self_resemblance, static_self_resemblance
from .sources import SOURCES, Source, image_map, open_source, video_maps

__all__ = [
    "SOURCES",
    "Source",
    "foveate",
    "image_map",
    "open_source",
    "self_resemblance",
    "static_self_resemblance",
    "video_maps",
]
