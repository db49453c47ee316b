"""Kernel densities over quantised features (Michailovich, section IV).

A density is a histogram of raw counts, diffused for as long as its bandwidth asks. Starting from
the counts each time gives what eqs. 30-34 give, and never needs their unstable backward diffusion.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import kernel
from tracker.errors import TrackerError

_BINS_BY_CHANNELS = {1: 128, 2: 40, 3: 24, 4: 12, 5: 8, 6: 6}
MAX_CHANNELS = max(_BINS_BY_CHANNELS)
_SPREADS_IN_RANGE = 6
"""How many standard deviations a fixed range is taken to span."""
_RANGE_SAMPLES = 8192
_TAIL_PERCENT = 0.2
"""The share of pixels at each end that may share the last bin, so that a few cannot stretch it."""
FLOOR = 0.05
"""The share of a uniform density in every density, which keeps their ratios finite."""
_LONGEST_STEP = 1 / 16
"""Of diffusion, in squared bins. Up to ½ is stable, but short steps get the tails right."""
_STREAMS = 4


@dataclass(frozen=True, eq=False)
class FeatureImage:
    """One factor of the densities: a few channels of features, and their histogram cells."""

    values: Floats | None
    """(height, width, channels), on the scale of gray levels. None hides them from LRD and ML."""
    cells: Array
    """(height, width) uint16: each pixel's flat index into a histogram of shape `bins`."""
    bins: tuple[int, ...]
    spread: tuple[float, ...] | None = None
    """σ₀ of eq. 25 for each channel, in bins. By default a sixth of the range."""

    @classmethod
    def of(
        cls,
        values: Array,
        bins: int | None = None,
        ranges: Sequence[tuple[float, float]] | None = None,
    ) -> "FeatureImage":
        """Quantise (height, width[, channels]) values over `ranges`, by default their own."""
        values = np.ascontiguousarray(np.atleast_3d(values), np.float32)
        channels = values.shape[2]
        bins = bins or _BINS_BY_CHANNELS[channels]
        spread = None
        if ranges is None:
            step = max(math.isqrt(values[..., 0].size // _RANGE_SAMPLES), 1)
            sample = np.sort(values[::step, ::step].reshape(-1, channels).T)
            tail = int(sample.shape[1] * _TAIL_PERCENT / 100)
            low, high = sample[:, tail], sample[:, -1 - tail]
            flat = high <= low
            low = np.where(flat, sample[:, 0], low)
            high = np.maximum(np.where(flat, sample[:, -1], high), low + 1e-3)
            deviation = sample.clip(low[:, None], high[:, None]).std(axis=1)
            spread = tuple((deviation * bins / (high - low)).tolist())
        elif len(ranges) != channels:
            raise TrackerError(f"These values have {channels} channels: give a range for each.")
        else:
            low, high = np.array(ranges, np.float32).T.copy()
        cells, scale = np.zeros(values.shape[:2], np.uint16), bins / (high - low)
        _quantise(values.reshape(-1, channels), low, scale.astype(np.float32), bins, cells.ravel())
        return cls(values, cells, (bins,) * channels, spread)

    @property
    def size(self) -> int:
        return math.prod(self.bins)

    def count(self, mask: Mask) -> Floats:
        """The flat histogram of the pixels in a mask."""
        return self.count_sides(mask, mask)[0]  # type: ignore[no-any-return]

    def count_sides(self, inside: Mask, outside: Mask) -> Floats:
        """(2, cells): the histograms of one mask, and of the rest of another."""
        if not inside.size == outside.size == self.cells.size:
            raise TrackerError("A mask and its features differ in size: give them one shape.")
        counts = np.zeros((3, self.size), np.int32)
        _count(self.cells.ravel(), inside.ravel(), outside.ravel(), counts)
        return counts[:2].astype(np.float32)

    def bandwidths(self, samples: float) -> Array:
        """The kernel's σ along each channel, in bins, for a density of so many pixels (eq. 25)."""
        spread = self.spread or [n / _SPREADS_IN_RANGE for n in self.bins]
        factor = 1.06 * max(samples, 1) ** -0.2
        return np.array([factor * deviation for deviation in spread])

    def look_up(self, table: Array, pixels: Array) -> Floats:
        """A flat table's entries for the cells of some pixels."""
        found = np.empty(len(pixels), np.float32)
        _look_up(table.astype(np.float32, copy=False), self.cells.ravel(), pixels, found)
        return found

    def paint(self, table: Array) -> Floats:
        """(height, width): a flat table's entry for every pixel's cell."""
        return self.look_up(table, np.arange(self.cells.size)).reshape(self.cells.shape)


@dataclass(eq=False, slots=True)
class Density:
    """A kernel density estimate on a feature's bins (eqs. 3 and 4)."""

    mass: Array
    """Flat, summing to 1."""
    area: float
    """How many pixels it was estimated from."""
    bins: tuple[int, ...]
    bandwidths: Array
    derived: dict[Hashable, Array] = field(default_factory=dict)
    """What forces have worked out from it. A remembered density serves for several frames."""

    @classmethod
    def estimate(cls, feature: FeatureImage, counts: Array) -> "Density":
        area = max(_total(counts), 1.0)
        bandwidths = feature.bandwidths(area)
        mass = diffuse(counts, feature.bins, bandwidths, (1 - FLOOR) / area, FLOOR / counts.size)
        return cls(mass, area, feature.bins, bandwidths)

    def pull(self, slope: Array) -> Array:
        """How much an energy changes if a pixel of each cell joins, times the area (eq. 8).

        `slope` is the energy's derivative by `mass`.
        """
        mean = float(slope.dot(self.mass)) - FLOOR * _total(slope) / slope.size
        return diffuse(slope, self.bins, self.bandwidths, 1 - FLOOR, -mean)


def diffuse(
    table: Array, bins: tuple[int, ...], bandwidths: Array, scale: float = 1.0, offset: float = 0.0
) -> Array:
    """A flat histogram convolved with a Gaussian, by diffusing it for τ = σ²/2 (eqs. 30-31).

    Its values are first multiplied by `scale`, and then raised by `offset`.
    """
    diffused, flux = np.empty(table.size, table.dtype), np.empty(table.size, table.dtype)
    _diffuse(table, scale, offset, *_neighbourhood(bins), bandwidths, flux, diffused)
    return diffused


@kernel
def _total(table: Array) -> float:
    """NumPy takes ten times as long over so few numbers."""
    total = 0.0
    for i in range(table.size):
        total += table[i]
    return total


@lru_cache(maxsize=32)
def _neighbourhood(bins: tuple[int, ...]) -> tuple[Array, Floats]:
    """For each axis, how far on a cell's next neighbour lies, and which cells have one."""
    strides = np.array([math.prod(bins[axis + 1 :]) for axis in range(len(bins))])
    has_next = np.indices(bins).reshape(len(bins), -1) < np.array(bins)[:, None] - 1
    return strides, has_next.astype(np.float32)


@kernel
def _diffuse(
    source: Array,
    scale: float,
    offset: float,
    strides: Array,
    has_next: Floats,
    bandwidths: Array,
    flux: Array,
    table: Array,
) -> None:
    for i in range(table.size):
        table[i] = source[i] * scale + offset
    for axis in range(len(strides)):
        time = bandwidths[axis] * bandwidths[axis] / 2
        steps = np.intp(time / _LONGEST_STEP) + 1
        rate, is_open, onward = np.float32(time / steps), has_next[axis], table[strides[axis] :]
        for _ in range(steps):
            for i in range(onward.size):
                flux[i] = rate * is_open[i] * (onward[i] - table[i])
            for i in range(onward.size):
                table[i] += flux[i]
            for i in range(onward.size):
                onward[i] -= flux[i]


@kernel
def _quantise(values: Floats, low: Floats, scale: Floats, bins: int, cells: Array) -> None:
    for channel in range(values.shape[1]):
        for i in range(cells.size):
            position = (values[i, channel] - low[channel]) * scale[channel]
            cells[i] = cells[i] * bins + min(max(np.intp(position), 0), bins - 1)


@kernel
def _count(cells: Array, inside: Mask, outside: Mask, counts: Array) -> None:
    """Neighbours share a cell and would wait for each other, so far pixels take turns."""
    part = (cells.size + _STREAMS - 1) // _STREAMS
    for first in range(part):
        for stream in range(_STREAMS):
            i = np.uintp(first + stream * part)
            if i < np.uintp(cells.size):
                side = np.intp(not inside[i]) * (1 + np.intp(not outside[i]))
                counts[np.uintp(side), cells[i]] += 1


@kernel
def _look_up(table: Floats, cells: Array, pixels: Array, found: Floats) -> None:
    for i in range(pixels.size):
        found[i] = table[cells[np.uintp(pixels[i])]]
