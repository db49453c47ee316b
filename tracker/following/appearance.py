"""What an object and its surroundings look like: features, and the memory of their densities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import kernel
from tracker.densities import Density, FeatureImage
from tracker.elementary import clipped
from tracker.forces.bhattacharyya import Bhattacharyya, coefficient
from tracker.pixelwise import CHANNELS
from tracker.region import Counts, Region

f32 = np.float32
_FINE, _COARSE, _PLACES = 12, 6, 5
"""Bins a colour channel when alone, and beside texture or place; bins along each side of place."""
_COLOR_BINS = (_FINE,) * 3
_TEXTURE_BINS = (_COARSE,) * 4
_PLACE_BINS = (_PLACES,) * 2 + (_COARSE,) * 3
_ROUGHNESS = np.minimum(np.log(np.arange(256) / 8 + 0.5) * 1.7 + 1.2, _COARSE - 1).astype(np.uint8)
"""The texture bin for each mean absolute detail, in eighths of a gray level."""
_PALETTE_BLURS = (12, 5, 5)
"""In levels of luma and chroma: how far from the keyframe's colours the bins stay narrow."""
_SPREAD = 2.1
"""σ₀ of the bandwidth rule, in bins, which makes the kernel about half a bin wide."""
_NOMINAL_AREA = 4000.0
"""Remembered counts are scaled to this many pixels, so that all frames weigh the same."""


def palette_for(colors: Array, inside: Mask) -> Array:
    """(3, 256): each level's bin. Bins are narrow where the keyframe has many pixels."""
    bins = []
    for channel, blur in zip(cv2.split(colors)[:3], _PALETTE_BLURS, strict=True):
        own, every = (np.bincount(v, minlength=256) for v in (channel[inside], channel.ravel()))
        share = own / max(own.sum(), 1) + every / every.sum()
        widths = np.sqrt(cv2.GaussianBlur(share[None], (0, 0), blur)[0]) + 0.005
        bins.append(np.minimum(np.cumsum(widths) / widths.sum() * _FINE, _FINE - 1))
    return np.array(bins).astype(np.uint8)


def appearance_features(colors: Array, palette: Array, inside: Mask) -> list[FeatureImage]:
    """Colour alone, colour with texture, and colour with place in the object."""
    luma = cv2.extractChannel(colors, 0)
    detail = cv2.convertScaleAbs(cv2.absdiff(luma, cv2.blur(luma, (3, 3))), alpha=8)
    rows, columns = (np.zeros(side, np.int32) for side in inside.shape)
    _places(inside, rows, columns)
    cells = np.empty((3, *inside.shape), np.uint16)
    _cells(colors.reshape(len(colors), -1), palette, cv2.blur(detail, (5, 5)), rows, columns, cells)
    values = cv2.cvtColor(colors, cv2.COLOR_BGRA2BGR).astype(f32)
    return [
        FeatureImage(values, cells[0], _COLOR_BINS, (_SPREAD,) * 3),
        FeatureImage(None, cells[1], _TEXTURE_BINS, (_SPREAD,) * 4),
        FeatureImage(None, cells[2], _PLACE_BINS, (_SPREAD,) * 5),
    ]


def color_feature(colors: Array, palette: Array) -> FeatureImage:
    return appearance_features(colors, palette, np.zeros(colors.shape[:2], bool))[0]


@kernel
def _places(inside: Mask, rows: Array, columns: Array) -> None:
    """Write the bin of each row and each column, one a standard deviation of the object's own."""
    for y in range(rows.size):
        row, count = inside[y], 0
        for x in range(row.size):
            columns[x] += row[x]
            count += row[x]
        rows[y] = count
    for counts in (rows, columns):
        area, total, squares = 1e-9, 0.0, 0.0
        for i in range(counts.size):
            count = counts[i]
            area, total, squares = area + count, total + i * count, squares + i * i * count
        mean = total / area
        deviation = np.sqrt(squares / area - mean * mean + 4)
        for i in range(counts.size):
            counts[i] = clipped((i - mean) / deviation + _PLACES / 2, 0, _PLACES - 1)


@kernel
def _cells(
    lines: Array, palette: Array, detail: Array, rows: Array, columns: Array, cells: Array
) -> None:
    for y in range(rows.size):
        line, by_color, by_texture, by_place = lines[y], cells[0, y], cells[1, y], cells[2, y]
        for x in range(columns.size):
            a = palette[0, line[CHANNELS * x]]
            b = palette[1, line[CHANNELS * x + 1]]
            c = palette[2, line[CHANNELS * x + 2]]
            coarse = ((a >> 1) * _COARSE + (b >> 1)) * _COARSE + (c >> 1)
            by_color[x] = (a * _FINE + b) * _FINE + c
            by_texture[x] = coarse * _COARSE + _ROUGHNESS[detail[y, x]]
            by_place[x] = (rows[y] * _PLACES + columns[x]) * _COARSE**3 + coarse


def tally(features: Sequence[FeatureImage], inside: Mask, outside: Mask) -> Floats:
    """(2, cells): the features' counts inside and outside, end to end."""
    counts = np.concatenate([feature.count_sides(inside, outside) for feature in features], axis=1)
    for side, mask in zip(counts, (inside, outside), strict=True):
        side *= _NOMINAL_AREA / (np.count_nonzero(mask) or 1)
    return counts


@dataclass(frozen=True)
class Appearance:
    """The keyframe's counts never change, so a mistake cannot teach itself for long."""

    palette: Array
    keyframe: Floats
    recent: Floats

    def densities(
        self, features: Sequence[FeatureImage], shares: tuple[float, float]
    ) -> list[tuple[Density, Density]]:
        """Each feature's, inside and outside, with these shares of recent counts."""
        if shares not in self._estimates:
            change = (self.recent - self.keyframe) * np.array(shares, f32)[:, None]
            ends = list(accumulate(feature.size for feature in features))
            parts = np.split(self.keyframe + change, ends[:-1], axis=1)
            self._estimates[shares] = [
                (Density.estimate(feature, inside), Density.estimate(feature, outside))
                for feature, (inside, outside) in zip(features, parts, strict=True)
            ]
        return self._estimates[shares]

    @cached_property
    def _estimates(self) -> dict[tuple[float, float], list[tuple[Density, Density]]]:
        """They hold until the next lesson."""
        return {}

    def likeness(self, color: FeatureImage, inside: Mask) -> float:
        """From 0 to 1: how much the colours inside a mask are the object's."""
        densities = (Density.estimate(color, c) for c in (color.count(inside), self._colors(color)))
        return coefficient(*densities)

    def against_all(self, color: FeatureImage) -> Floats:
        """(height, width): in nats, how much likelier each colour is inside than at large."""
        everywhere = np.ones(color.cells.shape, bool)
        memory = [Counts(self._colors(color), color.count(everywhere))]
        return Bhattacharyya().everywhere(Region([color], ~everywhere, memory=memory, trust=1))

    def _colors(self, color: FeatureImage) -> Floats:
        return (self.keyframe[0, : color.size] + self.recent[0, : color.size]) / 2

    def taught(self, seen: Floats, rates: Sequence[float]) -> "Appearance":
        recent = self.recent + (seen - self.recent) * np.array(rates, f32)[:, None]
        # Counts that fade for ever would become denormal numbers, which are slow.
        return replace(self, recent=np.maximum(recent, f32(1e-6)))
