"""The fast level set of Shi and Karl: two lists of border pixels, and no differential equation."""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import inlined, kernel
from tracker.forces import Force
from tracker.region import Region
from tracker.solvers.base import Solver, band_about

_INTERIOR, _INNER, _WALL, _OUTER, _EXTERIOR = -3, -1, 0, 1, 3
_SMOOTHING_SWEEPS = 3
_NATS_PER_MAJORITY = 10.0
"""What G ∗ 1[φ < 0] − ½ is multiplied by, at a smoothness of 1, to be weighed against a speed."""


class _Front(NamedTuple):
    """φ, flat and walled in, with the lists of its inner (row 0) and outer (row 1) border."""

    phi: Array
    lists: Array
    lengths: Array
    stride: int


class TwoCycle(Solver):
    """Each round asks the force about a band of `reach` pixels, and sweeps across it."""

    def __init__(self, costs: Floats, *, smoothing_size: int = 5, reach: int = 3) -> None:
        self._smoothness = costs.min(axis=0)
        self._smoothing_size, self._reach = smoothing_size, reach

    def advance(self, region: Region, force: Force) -> Mask:
        band = band_about(region.inside, self._reach)
        speed = np.zeros(region.shape, np.float32)
        speed.ravel()[band] = force.speed(region, band)
        return two_cycles(
            region.inside, speed, smoothness=self._smoothness, smoothing_size=self._smoothing_size
        )


def two_cycles(
    inside: Mask,
    speed: Floats,
    *,
    sweeps: int = 10,
    smoothness: float | Floats = 1.0,
    smoothing_size: int = 5,
) -> Mask:
    """The mask after one round on a (height, width) image of speeds.

    The first cycle moves the contour by the speed's sign, a pixel a sweep; a speed of 0 stops it.
    The second gives border pixels to the Gaussian-weighted majority about them, unless their speed
    outweighs it. `smoothness` is that majority's weight: as an image, it can be low on edges.
    """
    if not isinstance(smoothness, np.ndarray):
        smoothness = np.full(inside.shape, smoothness, np.float32)
    speed, smoothness = (np.ascontiguousarray(a, np.float32) for a in (speed, smoothness))
    wall = max(smoothing_size // 2, 1)
    phi = np.zeros((inside.shape[0] + 2 * wall, inside.shape[1] + 2 * wall), np.int8)
    within = phi[wall:-wall, wall:-wall]
    within[:] = inside.view(np.int8) * np.int8(_INTERIOR - _EXTERIOR) + np.int8(_EXTERIOR)
    lists, wanted = np.empty((2, inside.size), np.int32), np.empty(inside.size, bool)
    front = _Front(phi.ravel(), lists, np.zeros(2, np.intp), phi.shape[1])
    _list_border(front)
    _two_cycles(front, speed, smoothness, _gaussian(smoothing_size), sweeps, wanted)
    return within < 0


@cache
def _gaussian(size: int) -> Floats:
    """The smoothing filter; σ is the paper's 1.5 at its size of 5."""
    row = cv2.getGaussianKernel(size, 0.3 * size)
    return (row @ row.T).astype(np.float32)


@kernel
def _two_cycles(
    front: _Front, speed: Floats, smoothness: Floats, weights: Floats, sweeps: int, wanted: Mask
) -> None:
    wall = (front.stride - speed.shape[1]) // 2
    for smoothing in range(2):
        for _ in range(_SMOOTHING_SWEEPS if smoothing else sweeps):
            switched = 0
            for side in (_OUTER, _INNER):
                row = (side + 1) // 2
                for i in range(front.lengths[row]):
                    pixel: Any = np.intp(front.lists[row, i])
                    y = np.intp((pixel + 0.5) / front.stride)
                    y, x = y - wall, pixel - y * front.stride - wall
                    push = speed[y, x] * side
                    if smoothing:
                        majority = _majority(front.phi, front.stride, pixel, weights) * side
                        pull = majority * smoothness[y, x] * _NATS_PER_MAJORITY
                        push = min(majority, pull + push)
                    wanted[i] = push > 0
                switched += _switch(front, side, wanted)
            if switched == 0:
                break


@kernel
def _list_border(front: _Front) -> None:
    phi, lists, lengths, stride = front
    for pixel in range(stride, phi.size - stride):
        if _on_border(phi, stride, pixel):
            row = np.intp(phi[pixel] > 0)
            phi[pixel] = 2 * row - 1
            lists[row, lengths[row]] = pixel
            lengths[row] += 1


@inlined
def _on_border(phi: Array, stride: int, pixel: int | np.intp) -> bool:
    own = phi[np.uintp(pixel)]
    across = min(own * phi[np.uintp(pixel - 1)], own * phi[np.uintp(pixel + 1)])
    down = min(own * phi[np.uintp(pixel - stride)], own * phi[np.uintp(pixel + stride)])
    return min(across, down) < 0  # type: ignore[no-any-return]


@inlined
def _majority(phi: Array, stride: int, pixel: int, weights: Floats) -> float:
    """G ∗ 1[φ < 0] − ½. Pixels beyond the picture have no say."""
    size = len(weights)
    corner = pixel - size // 2 * (stride + 1)
    total = np.float32(0)
    for y in range(size):
        for x in range(size):
            value = phi[np.uintp(corner + y * stride + x)]
            total += weights[y, x] * np.float32(np.intp(value < 0) - np.intp(value > 0))
    return 0.5 * total  # type: ignore[return-value]


@inlined
def _switch(front: _Front, side: int, wanted: Mask) -> int:
    """Move the wanted pixels of one list across the contour, and tidy both lists."""
    phi, lists, lengths, stride = front
    own, other = (side + 1) // 2, (1 - side) // 2
    before, kept = lengths[other], 0
    for i in range(lengths[own]):
        pixel = lists[own, i]
        if wanted[i]:
            phi[pixel] = -side
            lists[other, lengths[other]] = pixel
            lengths[other] += 1
        else:
            lists[own, kept] = pixel
            kept += 1
    switched = lengths[other] - before
    for i in range(before, lengths[other]):
        for step in (-1, 1, -stride, stride):
            neighbour = lists[other, i] + step
            if phi[neighbour] == side * _EXTERIOR:
                phi[neighbour] = side
                lists[own, kept] = neighbour
                kept += 1
    lengths[own], kept = kept, 0
    for i in range(lengths[other]):
        pixel = lists[other, i]
        if _on_border(phi, stride, np.intp(pixel)):
            lists[other, kept] = pixel
            kept += 1
        else:
            phi[pixel] = side * _INTERIOR
    lengths[other] = kept
    return switched  # type: ignore[no-any-return]
