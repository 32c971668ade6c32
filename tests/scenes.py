"""Small generated videos for the model's tests."""

import numpy as np
from scipy.ndimage import gaussian_filter


def texture(shape, seed=0, grain=2.0):
    """Smooth noise from 0 to 255."""
    field = gaussian_filter(np.random.default_rng(seed).random(shape), grain)
    return 255 * (field - field.min()) / np.ptp(field)


def busy_scene(frames=20, size=(160, 120), seed=0):
    """Colour texture that changes everywhere."""
    width, height = size
    return texture((frames, height, width, 3), seed, (1, 3, 3, 0)).astype(np.uint8)


def lone_object(frames=300, size=(320, 240)):
    """A bright disc circling off centre on a still background, and where it is in each frame."""
    width, height = size
    angle = np.arange(frames) / 20
    path = np.column_stack([0.7 + 0.15 * np.cos(angle), 0.35 + 0.2 * np.sin(angle)]) * size
    video = np.repeat((60 + texture((height, width), 1, 8) / 6).astype(np.uint8)[None], frames, 0)
    y, x = np.mgrid[:height, :width]
    for frame, (at_x, at_y) in zip(video, path, strict=True):
        frame[np.hypot(x - at_x, y - at_y) < width / 30] = 255
    return video, path
