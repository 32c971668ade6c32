"""One offline page that plays a stimulus with gaze, and on which areas of interest are drawn."""

from .page import write_page

__all__ = ["write_page"]
