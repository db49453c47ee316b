"""Gaussians of the features in a window about each pixel, on each side of the contour.

Moments are summed over small blocks, a window is a few blocks across, and the pixels of a block
share its window (Darolti, section VI). So a wider window costs no more, and only the blocks near
the pixels asked about are read. Features have three channels here; missing ones count as zero.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import inlined, kernel
from tracker.region import Region

f32 = np.float32
INSIDE, OUTSIDE = 0, 1
CHANNELS = 3
_VARIANCE_FLOOR = 3.0**2
"""Added to every variance, in squared gray levels; without it smooth regions match nothing."""
_MOMENTS = 10
"""A count, three sums and six sums of products."""
_COUNT, _MEAN, _PRECISION, _LOG_DETERMINANT, _FIELDS = 0, 1, 4, 10, 11
_UNUSED = -1


class LocalGaussians(NamedTuple):
    """The descriptors of some pixels' windows."""

    values: Floats
    """(height * width, channels)"""
    table: Floats
    """(windows, 2 sides, fields)"""
    windows: Array
    """Each pixel's row of the table."""

    @classmethod
    def around(
        cls, pixels: Array, region: Region, values: Floats, window: int, block: int
    ) -> "LocalGaussians":
        flat = np.ascontiguousarray(values).reshape(-1, values.shape[2])
        grid = tuple(-(-side // block) for side in region.shape)
        window_of_block, windows = np.full(grid, _UNUSED, np.int32), np.empty(len(pixels), np.int32)
        count = _number_windows(pixels, region.shape[1], block, window_of_block, windows)
        reach = window // block // 2
        used = (window_of_block != _UNUSED).view(np.uint8)
        wanted = cv2.dilate(used, np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))
        moments, table = np.empty((*grid, 2, _MOMENTS), f32), np.zeros((count, 2, _FIELDS), f32)
        _sum_blocks(flat, region.inside, region.outside, block, wanted, moments)
        _fit_windows(moments, window_of_block, reach, table)
        return cls(flat, table, windows)

    def samples(self, side: int) -> Floats:
        return self.table[:, side, _COUNT].take(self.windows)

    def mean(self, side: int) -> Floats:
        return self.table[:, side, _MEAN : _MEAN + self.values.shape[1]].take(self.windows, 0)

    def squared_distance(self, pixels: Array, side: int) -> Floats:
        """Mahalanobis², of the given pixels' values under the Gaussians of those described."""
        distances = np.empty(len(pixels), f32)
        _squared_distances(self, pixels, side, distances)
        return distances

    def log_ratio(self, pixels: Array) -> Floats:
        """log p_inside − log p_outside; 0 where a window has nothing of one side."""
        ratios = np.zeros(len(pixels), f32)
        _log_ratios(self, pixels, ratios)
        return ratios


@inlined
def _triple(values: Floats, pixel: int) -> tuple[Any, Any, Any]:
    i, channels = np.uintp(pixel), values.shape[1]
    second = values[i, 1] if channels > 1 else f32(0)
    return values[i, 0], second, values[i, 2] if channels > 2 else f32(0)


@kernel
def _number_windows(
    pixels: Array, width: int, block: int, window_of_block: Array, windows: Array
) -> int:
    """Give a number to each block that holds one of the pixels, and return how many there are."""
    per_row, per_block, count = 1 / width, 1 / block, 0  # far quicker than dividing integers
    for i in range(pixels.size):
        y = np.intp((pixels[i] + 0.5) * per_row)
        x = pixels[i] - y * width
        row, column = np.uint32((y + 0.5) * per_block), np.uint32((x + 0.5) * per_block)
        if window_of_block[row, column] == _UNUSED:
            window_of_block[row, column] = count
            count += 1
        windows[i] = window_of_block[row, column]
    return count


@kernel
def _sum_blocks(
    values: Floats, inside: Mask, outside: Mask, block: int, wanted: Array, moments: Floats
) -> None:
    height, width = inside.shape
    for row in range(wanted.shape[0]):
        for column in range(wanted.shape[1]):
            for side in range(2 if wanted[row, column] else 0):
                mask = inside if side == INSIDE else outside
                n = a = b = c = aa = ab = ac = bb = bc = cc = f32(0)
                for y in range(row * block, min(row * block + block, height)):
                    for x in range(column * block, min(column * block + block, width)):
                        if mask[np.uintp(y), np.uintp(x)]:
                            u, v, w = _triple(values, y * width + x)
                            n, a, b, c = n + f32(1), a + u, b + v, c + w
                            aa, ab, ac = aa + u * u, ab + u * v, ac + u * w
                            bb, bc, cc = bb + v * v, bc + v * w, cc + w * w
                _put((n, a, b, c, aa, ab, ac, bb, bc, cc), moments[row, column, side])


@kernel
def _fit_windows(moments: Floats, window_of_block: Array, reach: int, table: Floats) -> None:
    """Sum each window's blocks into its row of the table, and turn the sums into Gaussians."""
    rows, columns = window_of_block.shape
    for row in range(rows):
        for column in range(columns):
            window = window_of_block[row, column]
            for side in range(0 if window == _UNUSED else 2):
                sums = table[window, side]
                for r in range(max(row - reach, 0), min(row + reach + 1, rows)):
                    for c in range(max(column - reach, 0), min(column + reach + 1, columns)):
                        for k in range(_MOMENTS):
                            sums[k] += moments[np.uintp(r), np.uintp(c), side, k]
                _fit(sums)


@inlined
def _fit(sums: Floats) -> None:
    """Turn moments into the count, the mean, the inverse covariance and its log determinant."""
    share = 1 / max(np.float64(sums[_COUNT]), 1.0)
    a, b, c = sums[1] * share, sums[2] * share, sums[3] * share
    aa = max(sums[4] * share - a * a, 0.0) + _VARIANCE_FLOOR
    bb = max(sums[7] * share - b * b, 0.0) + _VARIANCE_FLOOR
    cc = max(sums[9] * share - c * c, 0.0) + _VARIANCE_FLOOR
    ab, ac, bc = sums[5] * share - a * b, sums[6] * share - a * c, sums[8] * share - b * c
    xx, xy, xz = bb * cc - bc * bc, ac * bc - ab * cc, ab * bc - ac * bb
    yy, yz, zz = aa * cc - ac * ac, ab * ac - aa * bc, aa * bb - ab * ab
    determinant = max(aa * xx + ab * xy + ac * xz, 1.0)
    k = 1 / determinant
    precision = xx * k, xy * k, xz * k, yy * k, yz * k, zz * k
    _put((a, b, c, *precision, np.log(determinant)), sums[_MEAN:])


@inlined
def _put(numbers: tuple[Any, ...], row: Floats) -> None:
    for i in range(len(numbers)):
        row[i] = numbers[i]


@inlined
def _mahalanobis(gaussian: Floats, value: tuple[Any, Any, Any]) -> Any:
    mean, p = gaussian[_MEAN:], gaussian[_PRECISION:]
    a, b, c = value[0] - mean[0], value[1] - mean[1], value[2] - mean[2]
    mixed = p[1] * a * b + p[2] * a * c + p[4] * b * c
    return p[0] * a * a + p[3] * b * b + p[5] * c * c + f32(2) * mixed


@kernel
def _squared_distances(local: LocalGaussians, pixels: Array, side: int, distances: Floats) -> None:
    values, table, windows = local
    for i in range(pixels.size):
        distances[i] = _mahalanobis(table[windows[i], side], _triple(values, pixels[i]))


@kernel
def _log_ratios(local: LocalGaussians, pixels: Array, ratios: Floats) -> None:
    values, table, windows = local
    for i in range(pixels.size):
        inner, outer = table[np.uintp(windows[i]), INSIDE], table[np.uintp(windows[i]), OUTSIDE]
        if inner[_COUNT] > 0 and outer[_COUNT] > 0:
            value = _triple(values, pixels[i])
            spreads = outer[_LOG_DETERMINANT] - inner[_LOG_DETERMINANT]
            distances = _mahalanobis(outer, value) - _mahalanobis(inner, value)
            ratios[i] = f32(0.5) * (distances + spreads)
