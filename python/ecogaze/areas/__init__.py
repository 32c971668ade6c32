"""Areas of interest, still and moving, and the measures of each trial and group in them."""

from .files import files_of, read_areas
from .measures import Measures, measure
from .shapes import Area, Box, Mask, Polygon

__all__ = ["Area", "Box", "Mask", "Measures", "Polygon", "files_of", "measure", "read_areas"]
