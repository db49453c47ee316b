"""What every force is, and how forces add up."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tracker.arrays import Array, Floats
from tracker.densities import Density
from tracker.region import Region

STRONGEST = 5.0
"""The most that one pixel's features can say, in nats: no density is known so well in its tails."""


class Force(ABC):
    """Says how the contour should move. Forces add and scale: `Bhattacharyya() + 0.5 * LRD()`."""

    @abstractmethod
    def speed(self, region: Region, pixels: Array) -> Floats:
        """The speed at some pixels, given as flat indices: positive to grow, in about nats."""

    def everywhere(self, region: Region) -> Floats:
        """(height, width): the speed at every pixel."""
        speed = self.speed(region, np.arange(region.inside.size))
        return np.asarray(speed, np.float32).reshape(region.shape)

    @property
    def terms(self) -> tuple[tuple[float, "Force"], ...]:
        """The weights and the plain forces that this one is the sum of."""
        return ((1.0, self),)

    def __add__(self, other: "Force") -> "Force":
        return Sum(self.terms + other.terms) if isinstance(other, Force) else NotImplemented

    def __mul__(self, scale: float) -> "Force":
        return Sum(tuple((float(scale) * weight, force) for weight, force in self.terms))

    __rmul__ = __mul__


@dataclass(frozen=True)
class Sum(Force):
    """A weighted sum of forces."""

    parts: tuple[tuple[float, Force], ...]

    @property
    def terms(self) -> tuple[tuple[float, Force], ...]:
        return self.parts

    def speed(self, region: Region, pixels: Array) -> Floats:
        total = np.zeros(len(pixels), np.float32)
        for weight, force in self.parts:
            speed = force.speed(region, pixels)
            total += speed if weight == 1 else weight * speed
        return total


@dataclass(frozen=True, eq=False)
class Fixed(Force):
    """A (height, width) image of speeds that do not depend on the contour, such as a prior."""

    image: Array

    def speed(self, region: Region, pixels: Array) -> Floats:
        return self.image.take(pixels).astype(np.float32, copy=False)


def per_pixel(
    velocity: Callable[[Density, Density], Array], inside: Density, outside: Density, equal: bool
) -> Array:
    """A velocity times the harmonic mean of the areas, which frees it from the picture's size."""
    key = velocity, outside, equal
    if key not in inside.derived:
        if equal:
            sides = (
                Density(side.mass, 1, side.bins, side.bandwidths) for side in (inside, outside)
            )
            inside.derived[key] = velocity(*sides)
        else:
            harmonic_mean = 2 / (1 / inside.area + 1 / outside.area)
            inside.derived[key] = velocity(inside, outside) * harmonic_mean
    return inside.derived[key]
