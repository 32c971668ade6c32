"""Figures in one style, made without pyplot or any global setting."""

import io
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")

DOTS_PER_INCH = 144
_PRINT_DOTS_PER_INCH = 300  # of the pictures within a vector file


def new_figure(
    rows: int = 1, columns: int = 1, *, height_in: float = 3.2, **subplot_options: Any
) -> tuple["Figure", list["Axes"]]:
    """Return a figure as wide as the page and its axes, row by row; `height_in` is per row."""
    from ._figure import Figure

    figure = Figure(figsize=(9.6, height_in * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **subplot_options).flat)
    for axes in panels:
        axes.set_prop_cycle(color=COLOURS)
        axes.tick_params(labelsize=9, color="#888888")
        axes.spines[:].set_color("#888888")
        if axes.name == "rectilinear":
            axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def log_axes(axes: "Axes", which: str = "xy") -> None:
    """Make the x axis, the y axis or both logarithmic, labelled with plain numbers."""
    from matplotlib.ticker import LogFormatter

    class Minor(LogFormatter):
        """Labels the ticks that Matplotlib would, but as 0.6 and not 6e-01."""

        def __call__(self, x: float, pos: int | None = None) -> str:
            return super().__call__(x, pos) and f"{x:g}"

    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = axes.xaxis if name == "x" else axes.yaxis
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(Minor())


def file_of(figure: "Figure", kind: str = "png") -> bytes:
    """Return the figure as a "png", "svg" or "pdf" file, with its text drawn as typed."""
    _make_text_literal(figure)
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=DOTS_PER_INCH if kind == "png" else _PRINT_DOTS_PER_INCH)
    return file.getvalue()


def _make_text_literal(figure: "Figure") -> None:
    """Keep dollar signs from starting formulas, and mark the letters that the font lacks."""
    from matplotlib.font_manager import findfont, get_font
    from matplotlib.text import Text

    for axes in figure.axes:
        # Tick labels get their text when they are first asked for.
        axes.get_xticklabels()
        axes.get_yticklabels()
    for text in figure.findobj(Text):
        words = text.get_text()
        if "$" in words and not words.startswith(r"$\mathdefault"):
            text.set_parse_math(False)
        if not words.isascii():
            font = get_font(findfont(text.get_fontproperties()))
            text.set_text(
                "".join(c if c == "\n" or font.get_char_index(ord(c)) else "□" for c in words)
            )
