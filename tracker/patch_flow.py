"""Structure-tensor least squares on overlapping patches, at one scale (Michailovich, eq. 19).

Pictures here are float32 gray levels with a replicated border of `BORDER` pixels, so that a patch
can be read a row at a time wherever it lands.
"""

from typing import Any, NamedTuple

import numpy as np

from tracker.arrays import Floats
from tracker.compiled import inlined, kernel
from tracker.lanes import WIDTH, load, splat, store, total

PATCH = WIDTH
STRIDE = PATCH // 2
BORDER = PATCH + 2

f32 = np.float32
_MEAN_REMOVED = f32(0.9 / PATCH**2)
"""Most of a patch's change in brightness is put down to the light, and not to motion."""
_DAMPING = f32(2.0 * PATCH**2)
"""The ε added to the tensor, in squared gray levels: flat patches keep the motion handed down."""
_DEPARTURE_COST = f32(1.5 * PATCH**2)
"""What a pixel of disagreement with the neighbours costs, in squared gray levels."""
_UNSEEN_COST = f32(8.0**2 * PATCH**2)
"""The mismatch that a patch is taken to have where it leaves the picture."""
_SAME, _ANOTHER_SURFACE = f32(0.4), f32(4)
"""In pixels: motions nearer than the first need one try; beyond the second the cost stops."""
_STEPS = 3
_SETTLED = f32(0.03**2)
"""A step shorter than this, in squared pixels, ends a patch's search."""
_NOISE = f32(2.0**2)
"""Differences below this, in squared gray levels, count as a perfect match."""


class Pair(NamedTuple):
    """Two bordered pictures of one size."""

    first: Floats
    second: Floats


@inlined
def _corner(picture: Floats, row: int, column: int) -> tuple[int, int]:
    """Where a patch of the grid starts. The last ones are moved back into the picture."""
    height, width = picture.shape
    x = max(min(column * STRIDE, width - 2 * BORDER - PATCH), 0)
    y = max(min(row * STRIDE, height - 2 * BORDER - PATCH), 0)
    return x + BORDER, y + BORDER


@inlined
def _landing(picture: Floats, x: Any, y: Any) -> tuple[int, Any, Any]:
    """The flat index and the bilinear fractions of a patch at a real position."""
    height, width = picture.shape
    x = min(max(f32(x), f32(0)), f32(width - PATCH - 1))
    y = min(max(f32(y), f32(0)), f32(height - PATCH - 1))
    return np.intp(y) * width + np.intp(x), x - f32(np.intp(x)), y - f32(np.intp(y))


@inlined
def _leaves(picture: Floats, x: Any, y: Any) -> Any:
    """Whether a patch at a real position sticks far enough out of the picture to mislead."""
    height, width = picture.shape
    overhang = max(BORDER - min(x, y), max(x - width, y - height) + BORDER + PATCH)
    return overhang > 2


@inlined
def _row_between(picture: Floats, index: int, fraction: Any) -> Any:
    left = load(picture, index)
    return left + (load(picture, index + 1) - left) * fraction


@inlined
def _mismatch(pair: Pair, x: int, y: int, u: Any, v: Any) -> Any:
    """The sum of squared differences between a patch and where (u, v) takes it."""
    width = pair.first.shape[1]
    target, across, down = _landing(pair.second, f32(x) + u, f32(y) + v)
    above = _row_between(pair.second, target, across)
    sums = squares = splat(0)
    for row in range(PATCH):
        below = _row_between(pair.second, target + (row + 1) * width, across)
        change = above + (below - above) * down - load(pair.first, (y + row) * width + x)
        sums, squares, above = sums + change, squares + change * change, below
    return total(squares) - _MEAN_REMOVED * total(sums) ** 2


@inlined
def _gradient(picture: Floats, index: int) -> tuple[Any, Any]:
    width = picture.shape[1]
    along_x = (load(picture, index + 1) - load(picture, index - 1)) * 0.5
    along_y = (load(picture, index + width) - load(picture, index - width)) * 0.5
    return along_x, along_y


@inlined
def _least_squares(pair: Pair, x: int, y: int, u: Any, v: Any) -> tuple[Any, Any]:
    """Refine (u, v) by steps of −(⟨T⟩ + εI)⁻¹⟨G⟩, warping the second picture before each."""
    width = pair.first.shape[1]
    xx = xy = yy = xs = ys = splat(0)
    for row in range(PATCH):
        gx, gy = _gradient(pair.first, (y + row) * width + x)
        xx, xy, yy, xs, ys = xx + gx * gx, xy + gx * gy, yy + gy * gy, xs + gx, ys + gy
    sum_x, sum_y = total(xs), total(ys)
    txx = total(xx) - _MEAN_REMOVED * sum_x * sum_x + _DAMPING
    txy = total(xy) - _MEAN_REMOVED * sum_x * sum_y
    tyy = total(yy) - _MEAN_REMOVED * sum_y * sum_y + _DAMPING
    inverse = f32(1) / (txx * tyy - txy * txy)

    for _ in range(_STEPS):
        target, across, down = _landing(pair.second, f32(x) + u, f32(y) + v)
        above = _row_between(pair.second, target, across)
        xt = yt = sums = splat(0)
        for row in range(PATCH):
            index = (y + row) * width + x
            below = _row_between(pair.second, target + (row + 1) * width, across)
            change = above + (below - above) * down - load(pair.first, index)
            gx, gy = _gradient(pair.first, index)
            xt, yt, sums, above = xt + gx * change, yt + gy * change, sums + change, below
        light = _MEAN_REMOVED * total(sums)
        gxt, gyt = total(xt) - light * sum_x, total(yt) - light * sum_y
        du, dv = (tyy * gxt - txy * gyt) * inverse, (txx * gyt - txy * gxt) * inverse
        u, v = u - du, v - dv
        if du * du + dv * dv < _SETTLED:
            break
    return u, v


def solve_patches(pair: Pair, coarser: Floats, guesses: Floats, sweeps: int) -> Floats:
    """Each patch's motion, (rows, columns, 2), given that of the level above, at half the size.

    `guesses` are (n, 2, 3) affine displacements, tried on the first sweep. Sweeps run in alternate
    directions, and a patch also tries the motions of the two neighbours before it, so that a good
    match spreads over its whole surface.
    """
    grid = (
        max(side - 2 * BORDER - PATCH + STRIDE - 1, 0) // STRIDE + 1 for side in pair.first.shape
    )
    motion, starts = np.empty((*grid, 2), f32), np.empty((3 + len(guesses), 2), f32)
    _double(coarser, motion)
    _sweep(pair, guesses, sweeps, starts, motion)
    return motion


@kernel
def _sweep(pair: Pair, guesses: Floats, sweeps: int, starts: Floats, motion: Floats) -> None:
    rows, columns, _ = motion.shape
    for sweep in range(sweeps):
        step = -1 if sweep % 2 else 1
        for i in range(rows):
            row = i if step > 0 else rows - 1 - i
            before = min(max(row - step, 0), rows - 1)
            for j in range(columns):
                column = j if step > 0 else columns - 1 - j
                beside = min(max(column - step, 0), columns - 1)
                x, y = _corner(pair.first, row, column)
                centre_x, centre_y = x - BORDER + (PATCH - 1) / 2, y - BORDER + (PATCH - 1) / 2
                for k in range(2):
                    starts[0, k] = motion[row, beside, k]
                    starts[1, k] = motion[before, column, k]
                    starts[2, k] = motion[row, column, k]
                    for g in range(len(guesses)):
                        change = guesses[g, k, 0] * centre_x + guesses[g, k, 1] * centre_y
                        starts[3 + g, k] = change + guesses[g, k, 2]
                u, v = _solve_patch(pair, x, y, starts, 3 if sweep else len(starts))
                motion[row, column, 0], motion[row, column, 1] = u, v


@kernel
def _double(coarser: Floats, motion: Floats) -> None:
    """The level above's motions on this level's grid: unmixed, so that borders stay sharp."""
    rows, columns, _ = motion.shape
    for row in range(rows):
        above = min(max(row - 1, 0) // 2, coarser.shape[0] - 1)
        for column in range(columns):
            left = min(max(column - 1, 0) // 2, coarser.shape[1] - 1)
            for k in range(2):
                motion[row, column, k] = 2 * coarser[above, left, k]


@inlined
def _solve_patch(pair: Pair, x: int, y: int, starts: Floats, count: int) -> tuple[Any, Any]:
    """Refine the best of some starts, of which the first two are the neighbours' motions."""
    best_u, best_v, least = starts[2, 0], starts[2, 1], f32(np.inf)
    for i in range(count):
        u, v = starts[i, 0], starts[i, 1]
        if i and abs(u - best_u) + abs(v - best_v) < _SAME:
            continue
        apart = f32(0)
        for k in range(2):
            apart += min(abs(u - starts[k, 0]) + abs(v - starts[k, 1]), _ANOTHER_SURFACE)
        cost = _UNSEEN_COST if _leaves(pair.second, x + u, y + v) else _mismatch(pair, x, y, u, v)
        cost += _DEPARTURE_COST * apart
        if cost < least:
            best_u, best_v, least = u, v, cost
    if _leaves(pair.second, x + best_u, y + best_v):
        return best_u, best_v
    u, v = _least_squares(pair, x, y, best_u, best_v)
    return (u, v) if abs(u - best_u) + abs(v - best_v) < STRIDE else (best_u, best_v)


@inlined
def _denoised(motion: Floats, row: int, column: int) -> tuple[Any, Any]:
    """A patch's motion, averaged with those of its neighbours that nearly agree."""
    own_u, own_v = motion[row, column, 0], motion[row, column, 1]
    sum_u = sum_v = count = f32(0)
    for r in range(max(row - 1, 0), min(row + 2, motion.shape[0])):
        for c in range(max(column - 1, 0), min(column + 2, motion.shape[1])):
            u, v = motion[np.uintp(r), np.uintp(c), 0], motion[np.uintp(r), np.uintp(c), 1]
            agrees = f32(abs(u - own_u) + abs(v - own_v) < 2 * _SAME)
            sum_u, sum_v, count = sum_u + agrees * u, sum_v + agrees * v, count + agrees
    return sum_u / count, sum_v / count


def spread_to_pixels(pair: Pair, motion: Floats) -> Floats:
    """(height, width, 2): each pixel's mean of its patches' motions, by how well each fits it."""
    height, width = pair.first.shape
    flow = np.empty((height - 2 * BORDER, width - 2 * BORDER, 2), f32)
    _spread(pair, motion, np.zeros((3, height, width), f32), flow.reshape(len(flow), -1))
    return flow


@kernel
def _spread(pair: Pair, motion: Floats, sums: Floats, flow: Floats) -> None:
    height, width = pair.first.shape
    plane = height * width
    for row in range(motion.shape[0]):
        for column in range(motion.shape[1]):
            x, y = _corner(pair.first, row, column)
            u, v = _denoised(motion, row, column)
            target, across, down = _landing(pair.second, f32(x) + u, f32(y) + v)
            above = _row_between(pair.second, target, across)
            for line in range(PATCH):
                index = (y + line) * width + x
                below = _row_between(pair.second, target + (line + 1) * width, across)
                change = above + (below - above) * down - load(pair.first, index)
                weight, above = splat(1) / (change * change + _NOISE), below
                store(sums, index, load(sums, index) + weight * u)
                store(sums, index + plane, load(sums, index + plane) + weight * v)
                store(sums, index + 2 * plane, load(sums, index + 2 * plane) + weight)

    for y in range(len(flow)):
        us, vs, weights = sums[0, y + BORDER], sums[1, y + BORDER], sums[2, y + BORDER]
        pairs = flow[y]
        for x in range(width - 2 * BORDER):
            share = f32(1) / weights[x + BORDER]
            pairs[2 * x], pairs[2 * x + 1] = us[x + BORDER] * share, vs[x + BORDER] * share
