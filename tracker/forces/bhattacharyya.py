"""The flow that pulls the densities inside and outside apart (Michailovich, section II)."""

from dataclasses import dataclass

import numpy as np

from tracker.arrays import Array, Floats
from tracker.densities import Density
from tracker.elementary import clipped, log
from tracker.forces.base import STRONGEST, Force, per_pixel
from tracker.pixelwise import Real, pixelwise
from tracker.region import Region

f32 = np.float32


def coefficient(first: Density, second: Density) -> float:
    """B, from 0 for densities that share nothing to 1 for equal ones (eq. 1)."""
    return float(np.sqrt(first.mass).dot(np.sqrt(second.mass)))


def velocity(inside: Density, outside: Density) -> Array:
    """V of eq. 11 for each cell: the fall of B when such a pixel moves from outside to inside."""
    root = np.sqrt(inside.mass / outside.mass)
    return outside.pull(0.5 / outside.area * root) - inside.pull(0.5 / inside.area / root)


@dataclass(frozen=True)
class Bhattacharyya(Force):
    """Eq. 11, brought to nats: with equal areas, 2·asinh(A·V) is the log-likelihood ratio.

    Factors count in proportion to 1/B, as they do in the derivative of their product.
    """

    equal_areas: bool = True
    """Weigh both sides as if they were equally large. As printed, the flow eats small objects."""

    def speed(self, region: Region, pixels: Array) -> Floats:
        weights = [1 / coefficient(*pair) for pair in region.densities]
        total = np.zeros(len(pixels), f32)
        for feature, pair, weight in zip(region.features, region.densities, weights, strict=True):
            table = _nats(per_pixel(velocity, *pair, self.equal_areas), weight / sum(weights))
            total += feature.look_up(table, pixels)
        return total


@pixelwise(f32)
def _nats(velocity: Real, weight: Real) -> Real:
    asinh = log(abs(velocity) + np.sqrt(velocity * velocity + f32(1)))
    return weight * clipped(f32(2) * (asinh if velocity > 0 else -asinh), -STRONGEST, STRONGEST)
