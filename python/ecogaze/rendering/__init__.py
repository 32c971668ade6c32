"""Pictures of gaze: overlays, heat maps, the foveated view and the paper's figures."""

from .blur import foveal_blur
from .figures import order_plot, save_figure, scanpath_plot, stage_panel
from .footage import STYLES, foveated_view, heat_map, overlay
from .heat import draw_heat_map

__all__ = [
    "STYLES",
    "draw_heat_map",
    "foveal_blur",
    "foveated_view",
    "heat_map",
    "order_plot",
    "overlay",
    "save_figure",
    "scanpath_plot",
    "stage_panel",
]
