"""The endings by which files in a folder are taken for pictures or videos, in lower case."""

from pathlib import Path

TIFF_SUFFIXES = {".tif", ".tiff"}
# Files with these endings never move; a .png or .gif file may.
STILL_SUFFIXES = TIFF_SUFFIXES | {".bmp", ".exr", ".jp2", ".jpeg", ".jpg", ".tga"}
STILL_SUFFIXES |= {".pbm", ".pfm", ".pgm", ".pnm", ".ppm"}
IMAGE_SUFFIXES = STILL_SUFFIXES | {".gif", ".png", ".webp"}
MAP_SUFFIXES = IMAGE_SUFFIXES | {".npy"}
FOOTAGE_SUFFIXES = {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg"}
FOOTAGE_SUFFIXES |= {".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv", ".y4m"}


def is_picture(path: Path) -> bool:
    """Return whether the name is that of a still image."""
    return path.suffix.lower() in {*STILL_SUFFIXES, ".png"}
