"""A figure that a notebook can show. Importing this imports Matplotlib."""

import io

from matplotlib import figure


class Figure(figure.Figure):
    """Matplotlib's own shows only once pyplot has set up a notebook's backend."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()
