"""Saliency as the spectral residual (Hou & Zhang 2007)."""

import numpy as np

from .. import _core
from .._base.arrays import Floats
from .._base.grids import blurring
from ..video import Frame

_GRID = (64, 64)
_BLUR_SIGMA = 2.5  # cells


class SpectralResidual:
    """What is left of a frame when the smooth trend of its log spectrum is taken away."""

    def step(self, frame: Frame) -> Floats:
        """Return the frame's map."""
        import cv2

        grey = frame.shrunk_grey(_GRID)
        if np.ptp(grey) < _core.saliency.least_contrast:
            return np.zeros_like(grey)
        spectrum = cv2.dft(grey, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[..., 0]
        # Adding 1 keeps the exact zeros of drawn shapes' spectra from ruling the trend.
        log_amplitude = cv2.copyMakeBorder(
            np.log(np.abs(spectrum) + 1), 1, 1, 1, 1, cv2.BORDER_WRAP
        )
        # exp(log A - trend + i phase) is the spectrum over exp(trend), so no phase is needed.
        spectrum *= np.exp(-cv2.blur(log_amplitude, (3, 3))[1:-1, 1:-1])
        residual = cv2.idft(
            spectrum[..., None].view(np.float32), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE
        )
        energy = np.square(residual, dtype=np.float32)
        saliency: Floats = blurring(_GRID, _BLUR_SIGMA)(energy[None])[0]
        return saliency
