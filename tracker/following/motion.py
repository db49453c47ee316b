"""How an object and its background moved between two frames."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import kernel
from tracker.densities import FeatureImage
from tracker.elementary import clipped

f32 = np.float32
_IDENTITY = np.eye(3)
_FIT_SAMPLES = 400
_FIT_ROUNDS = 6
_STIFFNESS = 10.0
"""In squared pixels: samples that spread less than this give a shift and little else."""
_BINS = 17
_BINS_PER_LOG = 2.4
"""Relative motion is binned on a log scale, so that slow and fast objects both stand out."""
_SLOWEST = 0.67
"""In pixels of the window: where that scale turns from linear to logarithmic."""


@dataclass(frozen=True)
class Flow:
    """Where each pixel of a window was on the frame before."""

    vectors: Floats
    """(height, width, 2)"""

    def carry(
        self, image: Array, border: int = cv2.BORDER_CONSTANT, onto: Array = _IDENTITY
    ) -> Array:
        """An image of the frame before, moved to where its pixels are now.

        `onto` is the affine map to its pixels, if they are not those that the flow points to.
        """
        xs, ys = sources = np.empty((2, *self.vectors.shape[:2]), f32)
        _find_sources(self._rows, onto, sources)
        return cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=border)

    def fit(self, pixels: Mask, tolerance: float) -> Array:
        """The 3x3 affine map that most of some pixels follow to within `tolerance`."""
        step = max(math.isqrt(np.count_nonzero(pixels) // _FIT_SAMPLES), 1)
        samples, change = np.empty((4, pixels[::step, ::step].size), f32), np.zeros((3, 3))
        if count := _sample(self._rows, pixels, step, samples):
            xs, ys, us, vs = samples[:, :count]
            change[:2, 2] = np.partition(samples[2:, :count], count // 2)[:, count // 2]
            _fit_affine(xs, ys, us, vs, tolerance, change)
        return change + _IDENTITY

    def relative_to(self, motion: Array) -> FeatureImage:
        """The motion feature: each pixel's flow, less that of an affine map."""
        cells = np.empty(self.vectors.shape[:2], np.uint16)
        _relative_cells(self._rows, (motion - _IDENTITY).astype(f32), cells)
        return FeatureImage(None, cells, (_BINS, _BINS))

    @property
    def _rows(self) -> Floats:
        """dx and dy by turns: a stride that is known lets loops vectorise."""
        return self.vectors.reshape(len(self.vectors), -1)


@kernel
def _find_sources(rows: Floats, matrix: Array, sources: Floats) -> None:
    for axis in range(2):
        a, b, c = f32(matrix[axis, 0]), f32(matrix[axis, 1]), f32(matrix[axis, 2])
        for y in range(len(rows)):
            row, found = rows[y], sources[axis, y]
            for x in range(found.size):
                found[x] = a * (f32(np.int32(x)) + row[2 * x]) + b * (f32(y) + row[2 * x + 1]) + c


@kernel
def _sample(rows: Floats, pixels: Mask, step: int, samples: Floats) -> int:
    """Fill rows of x, y, dx and dy from a grid, and return how many there are."""
    count = 0
    for y in range(step // 2, pixels.shape[0], step):
        for x in range(step // 2, pixels.shape[1], step):
            if pixels[y, x]:
                samples[0, count], samples[1, count] = x, y
                samples[2, count], samples[3, count] = rows[y, 2 * x], rows[y, 2 * x + 1]
                count += 1
    return count


@kernel
def _fit_affine(
    xs: Floats, ys: Floats, us: Floats, vs: Floats, tolerance: float, change: Array
) -> None:
    """Refine a displacement's matrix, by least squares that give outliers ever less weight."""
    for rounds_left in range(_FIT_ROUNDS - 1, -1, -1):
        sharpness = 1 / (tolerance * (1 + 0.6 * rounds_left)) ** 2
        a, b, c, d = change[0, 0], change[0, 1], change[1, 0], change[1, 1]
        u0, v0 = change[0, 2], change[1, 2]
        n = 1e-12
        x = y = xx = xy = yy = u = v = xu = yu = xv = yv = 0.0
        for i in range(xs.size):
            miss = (us[i] - a * xs[i] - b * ys[i] - u0) ** 2
            miss += (vs[i] - c * xs[i] - d * ys[i] - v0) ** 2
            w = 1 / (1 + miss * sharpness) ** 2
            wx, wy = w * xs[i], w * ys[i]
            n, x, y, u, v = n + w, x + wx, y + wy, u + w * us[i], v + w * vs[i]
            xx, xy, yy = xx + wx * xs[i], xy + wx * ys[i], yy + wy * ys[i]
            xu, yu, xv, yv = xu + wx * us[i], yu + wy * us[i], xv + wx * vs[i], yv + wy * vs[i]
        xx, xy, yy = (
            xx - x * x / n + _STIFFNESS * n,
            xy - x * y / n,
            yy - y * y / n + _STIFFNESS * n,
        )
        for axis, (total, by_x, by_y) in enumerate(((u, xu, yu), (v, xv, yv))):
            by_x, by_y = by_x - x * total / n, by_y - y * total / n
            change[axis, 0] = clipped((yy * by_x - xy * by_y) / (xx * yy - xy * xy), -0.4, 0.4)
            change[axis, 1] = clipped((xx * by_y - xy * by_x) / (xx * yy - xy * xy), -0.4, 0.4)
            change[axis, 2] = (total - change[axis, 0] * x - change[axis, 1] * y) / n


@kernel
def _relative_cells(rows: Floats, change: Floats, cells: Array) -> None:
    for y in range(len(rows)):
        row, found = rows[y], cells[y]
        u0, v0 = change[0, 1] * f32(y) + change[0, 2], change[1, 1] * f32(y) + change[1, 2]
        du, dv = change[0, 0], change[1, 0]
        for x in range(found.size):
            place = f32(np.int32(x))
            u, v = row[2 * x] - u0 - du * place, row[2 * x + 1] - v0 - dv * place
            # log(1 + r) / r is within a tenth of this for speeds that occur, and it vectorises.
            ratio = np.sqrt(u * u + v * v) * f32(1 / _SLOWEST)
            gain = f32(_BINS_PER_LOG / _SLOWEST) / (
                f32(0.75) * np.sqrt(ratio + f32(1.78)) + f32(0.13) * ratio
            )
            column = clipped(u * gain + f32(_BINS / 2), 0, _BINS - 1)
            line = clipped(v * gain + f32(_BINS / 2), 0, _BINS - 1)
            found[x] = np.int32(column) * np.int32(_BINS) + np.int32(line)
