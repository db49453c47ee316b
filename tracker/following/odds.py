"""Plain log-odds, for the cues that go beside the method's force."""

import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.densities import Density, FeatureImage
from tracker.elementary import clipped, log
from tracker.forces.base import STRONGEST, Force
from tracker.pixelwise import Real, pixelwise
from tracker.region import Region


def log_odds(feature: FeatureImage, inside: Mask, outside: Mask, most: Array | float = 1) -> Floats:
    """(height, width): in nats, how much likelier each pixel's feature is inside than outside.

    `most` limits the share of the inside that each cell is believed to have.
    """
    first, second = (Density.estimate(feature, c) for c in feature.count_sides(inside, outside))
    return feature.paint(log_ratio(np.minimum(first.mass, most), second.mass, STRONGEST))


@pixelwise(np.float32)
def log_ratio(inside: Real, outside: Real, limit: Real) -> Real:
    return clipped(log(inside / outside), -limit, limit)


class Recall(Force):
    """The mean log-odds of a region's densities: the memory of a force that does not read them."""

    def speed(self, region: Region, pixels: Array) -> Floats:
        total = np.zeros(len(pixels), np.float32)
        for feature, (inside, outside) in zip(region.features, region.densities, strict=True):
            table = log_ratio(inside.mass, outside.mass, STRONGEST)
            total += feature.look_up(table / len(region.features), pixels)
        return total
