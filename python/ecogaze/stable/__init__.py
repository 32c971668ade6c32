"""α-stable laws, in SciPy's S1 parameterisation."""

from .fitting import StableLaw, fit
from .sampling import sample

__all__ = ["StableLaw", "fit", "sample"]
