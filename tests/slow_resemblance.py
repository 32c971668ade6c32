"""Self-resemblance written straight from its equations, with an SVD for every cell."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def around(field, axes, reach=1):
    """The mirrored neighbourhood of each cell over the first `axes` axes, as a last axis."""
    padding = [(reach, reach)] * axes + [(0, 0)] * (field.ndim - axes)
    side = 2 * reach + 1
    views = sliding_window_view(np.pad(field, padding, "reflect"), [side] * axes, range(axes))
    return views.reshape(*field.shape, side**axes)


def quadratic_forms(covariance, axes):
    offsets = np.indices([3] * axes).reshape(axes, -1) - 1
    return np.einsum("in,...ijn,jn->...n", offsets, around(covariance, axes), offsets)


def from_features(features, axes, reach, falloff):
    unit = features / np.linalg.norm(features, axis=-1, keepdims=True)
    cosine = np.einsum("...f,...fn->...n", unit, around(unit, axes, reach))
    return 1 / np.exp((cosine - 1) / falloff**2).sum(-1)


def space_time(volume):
    corner, edge, middle = 0.025078581023833, 0.145343947430219, 0.318309886183791
    disk = np.choose(np.add.outer([1, 0, 1], [1, 0, 1]), [middle, edge, corner])
    ball = np.einsum("ij,ik,jk->ijk", disk, disk, disk)
    window = (ball / ball[:, 1, 1][:, None, None]).ravel()
    gradients = around(np.stack(np.gradient(volume.astype(float)), -1), 3) * window
    vectors, s, _ = np.linalg.svd(gradients, full_matrices=False)
    others = np.sqrt(s[..., [1, 0, 0]] * s[..., [2, 2, 1]])
    size = ((s.prod(-1) + 1e-7) / window.sum()) ** 0.42
    covariance = (vectors * (size[..., None] * (s + 1) / (others + 1))[..., None, :]) @ vectors.mT
    return from_features(np.exp(-quadratic_forms(covariance, 3) / 2), 3, 1, 0.7)


def static(channels):
    features = []
    for channel in np.pad(channels.astype(float), [(0, 0), (8, 8), (8, 8)], "reflect"):
        gradients = around(np.stack(np.gradient(channel), -1), 2)
        vectors, s, _ = np.linalg.svd(gradients, full_matrices=False)
        size = ((s.prod(-1) + 1e-7) / 9) ** 0.008
        stretch = size[..., None] * (s + 1) / (s[..., ::-1] + 1)
        covariance = (vectors * stretch[..., None, :]) @ vectors.mT
        kernel = around(np.sqrt(np.linalg.det(covariance)), 2)
        kernel = kernel * np.exp(-quadratic_forms(covariance, 2) / 2)
        kernel /= kernel.sum(-1, keepdims=True)
        features.append(around(kernel, 2).reshape(*channel.shape, -1))
    return from_features(np.concatenate(features, -1), 2, 2, 0.07)[8:-8, 8:-8]
