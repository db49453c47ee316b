"""Forces from local region descriptors (Darolti, sections IV and V)."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from tracker.arrays import Array, Floats
from tracker.forces.base import STRONGEST, Force
from tracker.forces.local_gaussians import CHANNELS, INSIDE, OUTSIDE, LocalGaussians
from tracker.region import Region
from tracker.segment_settings import SegmentSettings, check_number

_WINDOWS = {"competition": 11, "sim": 21, "mrf": 21}
_BLOCKS_IN_WINDOW = 5
_GRAY_LEVELS_PER_NAT = 5.0
_NEIGHBOURS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


@dataclass(frozen=True, kw_only=True)
class LRD(Force):
    """Compares each pixel with Gaussians fitted in a window about it.

    It is silent further than half a window from the contour. The settings are those of the same
    names in `SegmentSettings`.
    """

    window: int | None = None
    segmenter: str = "competition"
    balloon: float | None = None
    tolerance: float = 1.0
    neighbours: int = 4
    block: int | None = None
    """Pixels in a square of this side share one window: 1 is exact, larger is faster."""

    def __post_init__(self) -> None:
        SegmentSettings(**{name: value for name, value in vars(self).items() if name != "block"})
        if self.block is not None:
            check_number("block", self.block, 1, self.side // 2, whole=True)

    @property
    def side(self) -> int:
        """The window's side, which by default is the paper's for this segmenter function."""
        return self.window or _WINDOWS[self.segmenter]

    def speed(self, region: Region, pixels: Array) -> Floats:
        block = self.block or max(self.side // _BLOCKS_IN_WINDOW, 1)
        descriptors = [
            LocalGaussians.around(pixels, region, values[..., i : i + CHANNELS], self.side, block)
            for values in (f.values for f in region.features if f.values is not None)
            for i in range(0, values.shape[2], CHANNELS)
        ]
        if not descriptors:
            return np.zeros(len(pixels), np.float32)
        if self.segmenter == "sim":
            speed = _similarity(descriptors, pixels, self.tolerance)
        elif self.segmenter == "mrf":
            speed = self._votes(descriptors, pixels, region)
        elif self.balloon:
            speed = _nearer_mean(descriptors, pixels, self.balloon)
        else:
            speed = reduce(np.add, (local.log_ratio(pixels) for local in descriptors))
            speed /= len(descriptors)
        return speed.astype(np.float32, copy=False).clip(-STRONGEST, STRONGEST)

    def _votes(self, descriptors: list[LocalGaussians], pixels: Array, region: Region) -> Array:
        """g_mrf (eq. 20): positive if at least β neighbours are similar to the centre's inside."""
        y, x = np.unravel_index(pixels, region.shape)
        votes = np.zeros(len(pixels))
        for dy, dx in _NEIGHBOURS:
            neighbours = np.ravel_multi_index((y + dy, x + dx), region.shape, mode="clip")
            votes += _similarity(descriptors, neighbours, self.tolerance) >= 0
        return np.where(votes >= self.neighbours, 1, -1)


def _nearer_mean(descriptors: list[LocalGaussians], pixels: Array, balloon: float) -> Array:
    """Competition with a balloon (eq. 12), in the gray levels that the paper's λ is given in."""

    def distance(side: int) -> Array:
        offsets = np.hstack([local.values[pixels] - local.mean(side) for local in descriptors])
        return np.sqrt(np.einsum("ij,ij->i", offsets, offsets) / offsets.shape[1])  # type: ignore[no-any-return]

    has_inside, has_outside = (descriptors[0].samples(side) > 0 for side in (INSIDE, OUTSIDE))
    lead = np.where(has_outside, distance(OUTSIDE) - distance(INSIDE), 0)
    return np.where(has_inside, (lead + balloon) / _GRAY_LEVELS_PER_NAT, 0)


def _similarity(descriptors: list[LocalGaussians], pixels: Array, tolerance: float) -> Array:
    """g_sim (eqs. 13 and 14), as the number of standard deviations by which a pixel is similar."""
    channels = sum(local.values.shape[1] for local in descriptors)
    squared = sum(local.squared_distance(pixels, INSIDE) for local in descriptors)
    margin = similar_distance(tolerance, channels) - np.sqrt(np.maximum(squared, 0))
    return np.where(descriptors[0].samples(INSIDE) > 0, margin, -1)


def similar_distance(tolerance: float, channels: int) -> float:
    """The Mahalanobis distance that holds as much of a Gaussian as ±c holds in one dimension."""
    if channels == 1:
        return tolerance
    from scipy.special import chdtri

    return math.sqrt(chdtri(channels, math.erfc(tolerance / math.sqrt(2))))
