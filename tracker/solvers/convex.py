"""The best contour for given speeds, wherever it lies, by the convex form of the same energy.

With u between 0 and 1 for a level set, Σ −F·u + α·Σ g·|∇u| is convex, and cutting its minimiser at
½ gives the best mask. It is minimised by primal-dual steps on the links between 8-neighbours.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import kernel
from tracker.edges import LINKS
from tracker.elementary import clipped
from tracker.forces import Force
from tracker.region import Region
from tracker.solvers.base import Solver

f32 = np.float32
_LINK_LENGTHS = np.array([math.pi / 8 / math.hypot(*link) for link in LINKS], f32)
"""The length of contour that a cut link stands for, by the Cauchy-Crofton formula."""
_PRIMAL_STEP = 0.65
"""Times the mean cost of the contour. The dual step follows from it."""


class _Links(NamedTuple):
    """One row for each of `LINKS`, along a flat image."""

    flows: Floats
    """After a margin of zeros, so that every pixel can look back along each link."""
    limits: Floats
    offsets: Array


class Convex(Solver):
    """Each round takes `steps` steps from where the last one stopped.

    With `pool` above 1 it solves for squares of that many pixels a side, which is much quicker.
    """

    is_local = False

    def __init__(self, inside: Mask, costs: Floats, *, steps: int = 40, pool: int = 1) -> None:
        self._steps = steps
        self._size = max(inside.shape[1] // pool, 1), max(inside.shape[0] // pool, 1)
        if pool > 1:  # speeds are averaged, and a contour's length falls as its area's root
            costs = np.stack([self._pooled(cost) / pool for cost in costs])
        limits = np.multiply(costs, _LINK_LENGTHS[:, None, None], order="C")
        limits[1:, -1] = limits[(0, 2), :, -1] = limits[3, :, 0] = 0
        offsets = np.array(LINKS) @ (self._size[0], 1)
        flows = np.zeros((4, offsets.max() + limits[0].size), f32)
        self._links = _Links(flows, limits.reshape(4, -1), offsets)
        self._step = f32(_PRIMAL_STEP / max(float(costs.mean()), 0.01))
        self._level = self._pooled(inside.astype(f32))

    def advance(self, region: Region, force: Force) -> Mask:
        speed = self._pooled(force.everywhere(region))
        level = self._level.ravel()
        ahead = np.pad(level, (0, self._links.offsets.max()))
        _primal_dual(level, ahead, speed.ravel(), self._links, self._step, self._steps)
        return cv2.resize(self._level, region.shape[::-1]) > 0.5

    def _pooled(self, image: Floats) -> Floats:
        if image.shape[::-1] == self._size:
            return np.ascontiguousarray(image)
        return cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


@kernel
def _primal_dual(
    u: Floats, ahead: Floats, speed: Floats, links: _Links, step: f32, steps: int
) -> None:
    """On flat images. `ahead` starts as u, and runs on for a margin."""
    flows, limits, offsets = links
    dual_step = f32(1 / 12) / step  # 12 bounds the squared norm of the differences over the links
    margin = flows.shape[1] - u.size
    out = flows[0, margin:], flows[1, margin:], flows[2, margin:], flows[3, margin:]
    first, second = flows[0, margin - offsets[0] :], flows[1, margin - offsets[1] :]
    third, fourth = flows[2, margin - offsets[2] :], flows[3, margin - offsets[3] :]
    for _ in range(steps):
        for link in range(len(LINKS)):
            flow, limit, there = flows[link, margin:], limits[link], ahead[offsets[link] :]
            for i in range(u.size):
                flow[i] = clipped(flow[i] + dual_step * (there[i] - ahead[i]), -limit[i], limit[i])
        for i in range(u.size):
            sent = out[0][i] + out[1][i] + out[2][i] + out[3][i]
            received = first[i] + second[i] + third[i] + fourth[i]
            moved = clipped(u[i] + step * (speed[i] + sent - received), 0, 1)
            ahead[i], u[i] = moved + moved - u[i], moved
