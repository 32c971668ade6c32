"""Pictures of gaze: overlays, heat maps, the foveated view and the paper's figures."""

from .blur import foveal_blur
from .figures import check_figure_path, order_plot, save_figure, scanpath_plot, stage_panel
from .footage import STYLES, foveated_view, heat_map, open_watched, overlay
from .heat import draw_heat_map

__all__ = [
    "STYLES",
    "check_figure_path",
    "draw_heat_map",
    "foveal_blur",
    "foveated_view",
    "heat_map",
    "open_watched",
    "order_plot",
    "overlay",
    "save_figure",
    "scanpath_plot",
    "stage_panel",
]
