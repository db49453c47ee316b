"""A region of a picture with the statistics that forces ask about."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracker.arrays import Array, Floats, Mask, Shape
from tracker.densities import Density, FeatureImage


class Counts(NamedTuple):
    """One feature's raw, flat histograms."""

    inside: Floats
    outside: Floats


class Region:
    """The pixels inside a contour, those that they are compared with, and their features.

    `outside` is by default all the rest. `memory` has counts from elsewhere, such as earlier
    frames, for each feature; they make up the share `trust` of the densities.
    """

    def __init__(
        self,
        features: Sequence[FeatureImage],
        inside: Mask,
        outside: Mask | None = None,
        *,
        memory: Sequence[Counts] | None = None,
        trust: float = 0.5,
    ) -> None:
        self.features = features
        self.inside: Mask = np.ascontiguousarray(inside, bool)
        self.outside = ~self.inside if outside is None else np.logical_and(outside, ~self.inside)
        self.memory = memory
        self.trust = trust

    @property
    def shape(self) -> Shape:
        return self.inside.shape[0], self.inside.shape[1]

    @cached_property
    def counts(self) -> list[Counts]:
        """This picture's own counts, for each feature."""
        return [Counts(*f.count_sides(self.inside, self.outside)) for f in self.features]

    @cached_property
    def densities(self) -> list[tuple[Density, Density]]:
        """Each feature's densities inside and outside: the papers' P and Q."""
        return [
            (Density.estimate(feature, inside), Density.estimate(feature, outside))
            for feature, (inside, outside) in zip(self.features, self._mixed(), strict=True)
        ]

    def move_to(self, inside: Mask) -> int:
        """Take a new mask, recounting only the pixels that switch (eq. 28). Returns how many."""
        inside = np.ascontiguousarray(inside, bool)
        switched = np.flatnonzero(inside != self.inside)
        if switched.size == 0:
            return 0
        joined = inside.ravel()[switched]
        if "counts" in vars(self):
            inside_change = np.where(joined, 1.0, -1.0)
            outside_change = np.where(joined, -1.0 * self.outside.ravel()[switched], 1.0)
            self.counts = [
                Counts(
                    _recounted(old.inside, feature, switched, inside_change),
                    _recounted(old.outside, feature, switched, outside_change),
                )
                for feature, old in zip(self.features, self.counts, strict=True)
            ]
        self.inside = inside
        self.outside.flat[switched] = ~joined
        vars(self).pop("densities", None)
        return switched.size

    def _mixed(self) -> Sequence[Counts]:
        if self.memory is None:
            return self.counts
        if self.trust == 1:
            return self.memory
        return [
            Counts(*(a + (b - a) * self.trust for a, b in zip(own, remembered, strict=True)))
            for own, remembered in zip(self.counts, self.memory, strict=True)
        ]


def _recounted(counts: Floats, feature: FeatureImage, pixels: Array, change: Array) -> Floats:
    difference = np.bincount(feature.cells.ravel()[pixels], change, counts.size)
    return counts + difference.astype(np.float32)
