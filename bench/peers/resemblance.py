"""Self-resemblance in float32 NumPy, with eigenvalues in closed form and no SVD."""

import itertools

import av
import cv2
import numpy as np

_CORNER, _EDGE, _MIDDLE = 0.025078581023833, 0.145343947430219, 0.318309886183791
_DISK = np.array([[_CORNER, _EDGE, _CORNER], [_EDGE, _MIDDLE, _EDGE], [_CORNER, _EDGE, _CORNER]])
_BALL = _DISK[:, :, None] * _DISK[:, None, :] * _DISK[None, :, :]
_WINDOW = _BALL / _BALL[:, 1:2, 1:2]
_PAIRS = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]


def _neighbours(field, axes, reach=1):
    """Yield each offset over the last axes, and the mirrored field shifted by it."""
    padded = np.pad(field, [(0, 0)] * (field.ndim - axes) + [(reach, reach)] * axes, "reflect")
    for start in itertools.product(range(2 * reach + 1), repeat=axes):
        part = (slice(a, a + side) for a, side in zip(start, field.shape[-axes:], strict=True))
        yield [a - reach for a in start], padded[..., *part]


def _covariance(volume):
    """The steering matrix is a function of the structure tensor, and so a quadratic in it."""
    gradient = np.gradient(volume)
    outer = np.array([gradient[i] * gradient[j] for i, j in _PAIRS])
    tensor = np.zeros_like(outer)
    for weight, (_, near) in zip(_WINDOW.ravel().tolist(), _neighbours(outer, 3), strict=True):
        tensor += weight**2 * near
    a, b, c, d, e, f = tensor.astype(float)
    mean = (a + b + c) / 3
    a, b, c = a - mean, b - mean, c - mean
    square = [a * a + d * d + e * e, d * d + b * b + f * f, e * e + f * f + c * c]
    square += [e * f - c * d, d * f - b * e, d * e - a * f]
    spread = np.sqrt(sum(square[:3]) / 6) + 1e-12
    determinant = a * (b * c - f * f) + d * square[3] + e * square[4]
    angle = np.arccos((determinant / (2 * spread * spread**2)).clip(-1 + 1e-12, 1 - 1e-12)) / 3
    cosine = np.cos(angle)
    high, low = 2 * spread * cosine, -spread * (cosine + np.sqrt(3 - 3 * cosine**2))
    middle = -high - low
    s = np.sqrt(np.maximum(np.array([high, middle, low]) + mean, 0))
    size = ((s.prod(axis=0) + 1e-7) / _WINDOW.sum()) ** 0.42
    one, two, three = size * (s + 1) / (np.sqrt(s[[1, 0, 0]] * s[[2, 2, 1]]) + 1)
    slope = (one - two) / (high - middle)
    bend = (slope - (two - three) / (middle - low)) / (high - low)
    linear = slope + bend * low
    found = bend * square + linear * [a, b, c, d, e, f]
    found[:3] += one - high * (linear + bend * high)
    return found.astype(np.float32)


def space_time(volume, frames=slice(None)):
    """The maps of some frames of a [frame, row, column] volume."""
    offsets = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
    terms = np.float32(
        [offsets[:, i] * offsets[:, j] * (-0.5 if i == j else -1) for i, j in _PAIRS]
    )
    # Opposite offsets have one kernel value, and the middle one is 1.
    halves = np.exp((terms.T[:14] @ _covariance(volume).reshape(6, -1)).clip(min=-40))
    shifted = _neighbours(halves.reshape(14, *volume.shape), 3)
    kernels = np.array([near[min(n, 26 - n)] for n, (_, near) in enumerate(shifted)])
    kernels /= np.sqrt(np.einsum("k...,k...->...", kernels, kernels))
    own = kernels[:, frames]
    cosines = [np.einsum("k...,k...->...", own, n[:, frames]) for _, n in _neighbours(kernels, 3)]
    return 1 / np.exp((np.array(cosines) - 1) / 0.7**2).sum(axis=0)


def foveated(volume, gaze, sigma):
    """One observer's map of the middle of three frames, without the dark periphery."""
    down, across = (
        np.exp(-(((np.arange(side) + 0.5 - at) / width) ** 2)).astype(np.float32)
        for side, at, width in zip(volume.shape[1:], gaze[::-1], sigma[::-1], strict=True)
    )
    seen = volume * np.outer(down, across)
    seen /= seen.std()
    rows, columns = (np.flatnonzero(seen.max(axis=axes) > 0.03) for axes in [(0, 2), (0, 1)])
    return space_time(seen[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], slice(1, 2))[0]


def static(rgb):
    """The map of a picture. A cell's feature is the kernels of the nine cells around it."""

    def summed(plane):
        return cv2.boxFilter(plane, -1, (3, 3), normalize=False)

    lab = cv2.cvtColor(rgb * np.float32(1 / 255), cv2.COLOR_RGB2Lab).transpose(2, 0, 1)
    kernels = []
    for channel in np.pad(lab, [(0, 0), (6, 6), (6, 6)], "reflect"):
        down, across = np.gradient(channel.astype(float))
        a, b, d = summed(down * down), summed(across * across), summed(down * across)
        mean, half = (a + b) / 2, np.sqrt(((a - b) / 2) ** 2 + d * d) + 1e-30
        high, low = np.sqrt(mean + half), np.sqrt(np.maximum(mean - half, 0))
        size, stretch = ((high * low + 1e-7) / 9) ** 0.008, (high + 1) / (low + 1)
        level, slope = size * (stretch + 1 / stretch) / 2, size * (stretch - 1 / stretch) / 2 / half
        a, b, d, size = np.float32(
            [level + slope * (a - mean), level + slope * (b - mean), slope * d, size]
        )
        forms = np.array([a + b + 2 * d, a, a + b - 2 * d, b, 0 * a])
        shifted = _neighbours(size * np.exp(-forms.clip(max=80) / 2), 2)
        kernel = np.array([near[min(n, 8 - n)] for n, (_, near) in enumerate(shifted)])
        kernels.append(kernel / kernel.sum(axis=0))
    cells = np.concatenate(kernels)
    lengths = np.sqrt(summed(np.einsum("k...,k...->...", cells, cells)))
    total = 0
    pairs = zip(_neighbours(cells, 2, 2), _neighbours(lengths, 2, 2), strict=True)
    for (_, near), (_, length) in pairs:
        cosine = summed(np.einsum("k...,k...->...", cells, near)) / (lengths * length)
        total += np.exp(((cosine - 1) / 0.07**2).clip(min=-80))
    return 1 / total[6:-6, 6:-6]


def of_video(path):
    """Decode a file, and return each frame's map for a fovea at the centre."""
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        frames = container.decode(video=0)
        cells = [f.reformat(64, 64, "gray", threads=1).to_ndarray() for f in frames]
    volume = np.float32(cells[:1] * 2 + cells)
    return [foveated(volume[n : n + 3], (32, 32), np.array([4.5, 8])) for n in range(len(cells))]
