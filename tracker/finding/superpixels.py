"""A picture as a graph of small patches."""

import numpy as np

from tracker.arrays import Array, Floats
from tracker.compiled import kernel

f32 = np.float32
_ROUNDS = 4


class Superpixels:
    """Patches of like features, about `side` pixels wide (SLIC), and the borders between them.

    `stiffness` is the difference of features that counts as much as a pixel of distance.
    """

    def __init__(self, features: Floats, side: int, stiffness: float) -> None:
        clusters = _cluster(features, side, stiffness**2)
        self.labels = (np.cumsum(np.bincount(clusters.ravel()) > 0) - 1)[clusters]
        flat, width = self.labels.ravel(), self.labels.shape[1]
        self.areas = np.bincount(flat)
        self.count = len(self.areas)
        above = np.flatnonzero(flat[:-width] != flat[width:])
        left = np.flatnonzero(np.diff(self.labels, append=self.labels[:, -1:]))
        self._sides = np.array([np.r_[above, left], np.r_[above + width, left + 1]])
        self.borders, self._border_of = _distinct(flat[self._sides], self.count)
        """(2, borders): the two patches that each one parts."""
        self.lengths = np.bincount(self._border_of)
        rim = np.concatenate([*self.labels[[0, -1]], *self.labels.T[[0, -1]]])
        self.rims = np.bincount(rim, minlength=self.count)
        """How many pixels of the picture's edge each patch has."""

    def means(self, image: Array) -> Array:
        """(patches,) or (patches, channels)."""
        if image.ndim == 3:
            return np.column_stack([self.means(plane) for plane in image.transpose(2, 0, 1)])
        return np.asarray(np.bincount(self.labels.ravel(), image.ravel()) / self.areas)

    def along_borders(self, image: Array) -> Array:
        """(borders,): the mean of an image along each border, read on its higher side."""
        higher = image.ravel()[self._sides].max(axis=0)
        return np.asarray(np.bincount(self._border_of, higher) / self.lengths)

    def steps(self, values: Array) -> Array:
        """(borders,): how far the values of the two patches lie apart."""
        first, second = values.reshape(self.count, -1)[self.borders]
        return np.asarray(np.linalg.norm(first - second, axis=1))


def _distinct(ends: Array, count: int) -> tuple[Array, Array]:
    """The distinct unordered pairs among (2, n) pairs, and which of them each one is."""
    keys, which = np.unique(ends.min(axis=0) * count + ends.max(axis=0), return_inverse=True)
    return np.array(np.divmod(keys, count)), which


def _cluster(features: Floats, side: int, stiffness: float) -> Array:
    """k-means from a grid, in which a pixel chooses among the nine nearest cells' centres."""
    height, width, depth = features.shape
    rows, columns = max(height // side, 1), max(width // side, 1)
    labels: Array = np.add.outer(
        np.arange(height) * rows // height * columns, np.arange(width) * columns // width
    )
    for _ in range(_ROUNDS):
        sums = np.zeros((rows * columns, depth + 3), f32)
        _sum_clusters(features, labels, sums)
        centres: Array = sums[:, :-1] / np.maximum(sums[:, -1:], 1)
        _assign(features, centres.reshape(rows, columns, -1), f32(stiffness), labels)
    return labels


@kernel
def _sum_clusters(features: Floats, labels: Array, sums: Floats) -> None:
    """Rows of each cluster's features, y and x, and its size."""
    height, width, depth = features.shape
    for y in range(height):
        for x in range(width):
            cluster = sums[labels[y, x]]
            for k in range(depth):
                cluster[k] += features[y, x, k]
            cluster[depth] += y
            cluster[depth + 1] += x
            cluster[depth + 2] += 1


@kernel
def _assign(features: Floats, centres: Floats, stiffness: f32, labels: Array) -> None:
    (height, width, depth), (rows, columns, _) = features.shape, centres.shape
    for y in range(height):
        row = y * rows // height
        for x in range(width):
            column, least = x * columns // width, f32(np.inf)
            for i in range(max(row - 1, 0), min(row + 2, rows)):
                for j in range(max(column - 1, 0), min(column + 2, columns)):
                    centre = centres[np.uintp(i), np.uintp(j)]
                    dy, dx = centre[depth] - f32(y), centre[depth + 1] - f32(x)
                    distance = stiffness * (dy * dy + dx * dx)
                    for k in range(depth):
                        distance += (centre[k] - features[y, x, k]) ** 2
                    if distance < least:
                        least, labels[y, x] = distance, i * columns + j
