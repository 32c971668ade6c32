"""α-stable laws, in SciPy's S1 parameterisation."""

from .sampling import sample

__all__ = ["sample"]
