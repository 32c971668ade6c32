"""The saliency sources from their equations, in NumPy and OpenCV: a reference and a speed peer.

`resize` is `exact_resize` to check the results, and `quick_resize` to time them fairly.
"""

from functools import cache

import cv2
import numpy as np
from scipy.special import digamma, gammaln

CHANNELS = [slice(0, 1), slice(1, 3), slice(3, 7), slice(7, 8), slice(8, 12)]
BINOMIAL = np.float32([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
LEAST_CONTRAST = 0.05


def exact_resize(plane, shape):
    for outputs in shape:
        step = len(plane) / outputs
        centres = (np.arange(outputs) + 0.5) * step
        offsets = np.subtract.outer(centres, np.arange(len(plane)) + 0.5)
        tent = np.maximum(1 - abs(offsets) / max(step, 1), 0)
        plane = (tent @ plane).T / tent.sum(axis=1)
    return np.ascontiguousarray(plane, np.float32)


def quick_resize(plane, shape):
    how = cv2.INTER_AREA if shape[0] < len(plane) else cv2.INTER_LINEAR
    return cv2.resize(plane, shape[::-1], interpolation=how)


@cache
def gaussian(cells, sigma):
    return np.exp(-0.5 * (np.subtract.outer(*[np.arange(cells)] * 2) / sigma) ** 2)


def blur(maps, sigma):
    down, across = (gaussian(cells, sigma).astype(np.float32) for cells in maps.shape[-2:])
    return (down / down.sum(axis=1, keepdims=True)) @ maps @ (across / across.sum(axis=0))


def spectral_residual(grey):
    spectrum = np.fft.fft2(grey)
    logarithm = np.log1p(abs(spectrum))
    trend = cv2.blur(np.pad(logarithm, 1, "wrap"), (3, 3))[1:-1, 1:-1]
    residual = abs(spectrum) / np.exp(trend)
    return blur(abs(np.fft.ifft2(residual * np.exp(1j * np.angle(spectrum)))) ** 2, 2.5)


def opponents(rgb):
    r, g, b = cv2.split(rgb)
    intensity = (r + g + b) / 3
    scale = (intensity > max(intensity.max() / 10, 1)) * (85 / intensity.clip(min=1))
    red, green, blue = r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2
    yellow = (r + g) / 2 - abs(r - g) / 2 - b
    red, green, blue, yellow = (np.maximum(hue, 0) for hue in (red, green, blue, yellow))
    return [intensity, scale * (red - green), scale * (blue - yellow)]


def features(channels, earlier):
    def filtered(plane, across, down):
        return cv2.sepFilter2D(plane, -1, across, down, borderType=cv2.BORDER_REPLICATE)

    detail, energies = channels[0] - filtered(channels[0], BINOMIAL, BINOMIAL), []
    for angle in np.arange(4) * np.pi / 4:
        phases = np.pi / 2 * np.outer([np.cos(angle), np.sin(angle)], np.arange(-4, 5))
        (cx, cy), (sx, sy) = BINOMIAL * np.cos(phases), BINOMIAL * np.sin(phases)
        even = filtered(detail, cx, cy) - filtered(detail, sx, sy)
        odd = filtered(detail, cx, sy) + filtered(detail, sx, cy)
        energies.append(8 * np.sqrt(even**2 + odd**2))
    if earlier is None:
        return [*channels, *energies, *[np.zeros_like(detail)] * 5]

    def neighbour(plane, right, down):
        padded = cv2.copyMakeBorder(plane, 0, 1, 1, 1, cv2.BORDER_CONSTANT)
        return padded[down : down + len(plane), 1 + right : 1 + right + plane.shape[1]]

    motions = [
        abs(now * neighbour(before, *step) - before * neighbour(now, *step)) / 64
        for now, before, step in zip(
            energies, earlier[3:7], [(1, 0), (1, 1), (0, 1), (-1, 1)], strict=True
        )
    ]
    return [*channels, *energies, abs(channels[0] - earlier[0]), *motions]


def pyramid(rgb, earlier, resize, levels=7):
    channels, stacks = opponents(rgb), []
    for level in range(levels):
        if level:
            shape = [max(1, round(side / 2**level)) for side in rgb.shape[:2]]
            channels = [resize(plane, shape) for plane in channels]
        stacks.append(features(channels, earlier and earlier[level]))
    return stacks


def normalise(plane, floor):
    peak, inner = plane.max(), plane[1:-1, 1:-1]
    before = np.maximum(np.maximum(plane[:-2, 1:-1], plane[1:-1, :-2]), peak / 10)
    heights = inner[(inner > before) & (inner >= np.maximum(plane[2:, 1:-1], plane[1:-1, 2:]))]
    others = np.sort(heights)[:-1] if peak in heights else heights
    lead = 1 - others.mean() / peak if len(others) else 1
    return plane * (lead**2 / max(peak, floor))


def contrasts(stacks, resize):
    for centre, surround in [(0, 3), (0, 4), (1, 4), (1, 5), (2, 5), (2, 6)]:
        yield [
            np.maximum(cv2.absdiff(fine, resize(coarse, fine.shape)) - LEAST_CONTRAST, 0)
            for fine, coarse in zip(stacks[centre], stacks[surround], strict=True)
        ]


def itti_koch(stacks, resize):
    shape = stacks[2][0].shape
    pairs = [[resize(normalise(m, 1), shape) for m in maps] for maps in contrasts(stacks, resize)]
    summed = np.sum(pairs, axis=0)
    for directed in [3, 4, 5, 6, 8, 9, 10, 11]:
        summed[directed] = normalise(summed[directed], 0.1)
    return np.mean([normalise(summed[channel].sum(axis=0), 0.1) for channel in CHANNELS], axis=0)


@cache
def nearness(shape, share):
    sigma = share * np.mean(shape)
    return np.kron(gaussian(shape[0], sigma), gaussian(shape[1], sigma)).astype(np.float32)


def equilibrium(edges):
    """Solve the Markov chain whose edge from i to j has the weight edges[i, j]."""
    transitions = edges.astype(float) / edges.sum(axis=1, keepdims=True, dtype=float)
    balance = transitions.T - np.eye(len(edges)) + 1  # adding 1 to both sides makes the sum 1
    return np.linalg.solve(balance, np.ones(len(edges)))


def graph_based(stacks, shape, resize, solve):
    wide, narrow, total = nearness(shape, 0.15), nearness(shape, 0.06), np.zeros(np.prod(shape))
    for maps in (stack[channel] for stack in stacks[:3] for channel in CHANNELS):
        for cells in (resize(plane, shape).ravel() for plane in maps):
            if np.ptp(cells) <= LEAST_CONTRAST:
                continue
            unlike = np.subtract.outer(cells, cells)
            np.abs(unlike, out=unlike)
            if solve:
                mass = equilibrium(narrow * equilibrium(unlike * wide))
            else:
                degrees = np.vecdot(unlike, wide)
                mass = degrees * (narrow @ degrees)
            total += mass / mass.sum() * min(np.ptp(cells) - LEAST_CONTRAST, 1) / len(maps)
    return blur(total.reshape(shape), 0.02 * np.mean(shape))


def exact_divergence(belief, datum):
    prior = belief.astype(float) / 0.3
    posterior = 0.7 * prior + datum
    return (posterior - prior) * digamma(posterior) - gammaln(posterior) + gammaln(prior)


def quick_divergence(belief, datum):
    prior = belief / 0.3
    posterior = 0.7 * prior + datum
    ratio = prior / posterior
    excess, logarithm = ratio - 1, np.log(ratio)
    stirling = (excess - logarithm) / 2 + excess**2 / (12 * prior)
    return posterior * (ratio * logarithm - excess) + stirling


def surprise(stacks, beliefs, resize, divergence):
    """`beliefs` is a list, empty at first, that is updated in place. The rate is 30 fps."""
    shape = stacks[2][0].shape
    datum = 1 + np.array([resize(m, shape) for maps in contrasts(stacks, resize) for m in maps])
    beliefs[:] = beliefs or [datum] * 5
    spatial, product = divergence(blur(datum, 20), datum) / 20, 1
    for scale, belief in enumerate(beliefs):
        product = product * np.maximum(divergence(belief, datum) + spatial, 1e-7)
        beliefs[scale] = datum = 0.7 * belief + 0.3 * datum
    return np.where(product > 1.01e-35, product ** (1 / 15), 0).mean(axis=0)
