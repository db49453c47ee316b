"""A picture as a graph of small patches, and the ever larger regions that they merge into."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracker.arrays import Array, Floats, Mask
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


class Sums(NamedTuple):
    """One row a region."""

    patches: Array
    inner: Array
    """Over the borders inside it."""
    outer: Array
    """Over the borders around it."""


@dataclass(frozen=True)
class Regions:
    """Every region that appears as patches merge, across the weakest mean border first."""

    sums: Sums
    _owners: list[Array]
    """After each round of merging, the region of every patch."""
    _origins: Array
    """(regions, 2): the round that made each, and its number in that round."""

    @classmethod
    def of(cls, graph: Superpixels, strengths: Array, patches: Array, borders: Array) -> "Regions":
        """Merge by the borders' `strengths`, summing the columns of `patches` and `borders`.

        Two regions that are each other's weakest border would merge whatever happened elsewhere,
        so all such pairs merge at once.
        """
        ends, count = graph.borders, graph.count
        links = np.column_stack([strengths * graph.lengths, graph.lengths, borders])
        outer = sum(_totals(end, borders, count) for end in ends)
        now = Sums(patches.copy(), np.zeros_like(outer), np.asarray(outer))
        owners, origins, made = [np.arange(count)], [], []
        while len(links):
            pairs = _weakest_for_both(ends, links[:, 0] / links[:, 1], count)
            (kept, gone), shared = ends[:, pairs], links[pairs, 2:]
            for part, change in zip(now, (0, shared, -2 * shared), strict=True):
                part[kept] += part[gone] + change
            renamed = np.arange(count)
            renamed[gone] = kept
            made.append([part[kept] for part in now])
            origins.append(np.column_stack([np.full_like(kept, len(owners)), kept]))
            owners.append(renamed[owners[-1]])
            ends, joined = _distinct(renamed[ends[:, ~pairs]], count)
            links = _totals(joined, links[~pairs], ends.shape[1])
        sums = Sums(*map(np.concatenate, zip(*made, strict=True)))
        return cls(sums, owners, np.concatenate(origins))

    def members(self, region: int) -> Mask:
        """(patches,): which of them make up a region."""
        made_in, number = self._origins[region]
        return np.asarray(self._owners[made_in] == number)


def _distinct(ends: Array, count: int) -> tuple[Array, Array]:
    """The distinct unordered pairs among (2, n) pairs, and which of them each one is."""
    keys, which = np.unique(ends.min(axis=0) * count + ends.max(axis=0), return_inverse=True)
    return np.array(np.divmod(keys, count)), which


def _totals(groups: Array, rows: Array, count: int) -> Array:
    return np.column_stack([np.bincount(groups, column, count) for column in rows.T])


def _weakest_for_both(ends: Array, strengths: Array, count: int) -> Mask:
    ranks = np.argsort(np.argsort(strengths))  # ranks have no ties
    weakest = np.full(count, len(ranks))
    np.minimum.at(weakest, ends.ravel(), np.tile(ranks, 2))
    return np.asarray((weakest[ends] == ranks).all(axis=0))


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
