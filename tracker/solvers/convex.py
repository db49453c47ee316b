"""The best contour for given speeds, wherever it lies, by the convex form of the same energy.

With u between 0 and 1 for a level set, Σ −F·u + α·Σ g·|∇u| is convex, and cutting its minimiser at
½ gives the best mask. It is minimised by primal-dual steps on the links between 8-neighbours.
"""

import math

import cv2
import numpy as np

from tracker.arrays import Floats, Mask
from tracker.compiled import kernel
from tracker.edges import LINKS
from tracker.forces import Force
from tracker.region import Region
from tracker.solvers.base import Solver

f32 = np.float32
_LINK_LENGTHS = np.array([math.pi / 8 / math.hypot(*link) for link in LINKS], f32)
"""The length of contour that a cut link stands for, by the Cauchy-Crofton formula."""
_PRIMAL_STEP = 0.65
"""Times the mean cost of the contour. The dual step follows from it."""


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
        self._links = np.zeros_like(limits).reshape(4, -1), limits.reshape(4, -1)
        self._step = f32(_PRIMAL_STEP / max(float(costs.mean()), 0.01))
        self._level = self._pooled(inside.astype(f32))

    def advance(self, region: Region, force: Force) -> Mask:
        speed = self._pooled(force.everywhere(region))
        scratch = np.stack([self._level, speed]).reshape(2, -1)
        level, speed, width = self._level.ravel(), speed.ravel(), self._size[0]
        _primal_dual(level, self._links, speed, width, self._step, self._steps, scratch)
        return cv2.resize(self._level, region.shape[::-1]) > 0.5

    def _pooled(self, image: Floats) -> Floats:
        if image.shape[::-1] == self._size:
            return np.ascontiguousarray(image)
        return cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)  # type: ignore[return-value]


@kernel
def _primal_dual(
    u: Floats,
    links: tuple[Floats, Floats],
    speeds: Floats,
    width: int,
    step: f32,
    steps: int,
    scratch: Floats,
) -> None:
    """On flat images. `links` are flows and their limits; `scratch` starts as u and speeds."""
    (flows, limits), ahead, push = links, scratch[0], scratch[1]
    dual_step = f32(1 / 12) / step  # 12 bounds the squared norm of the differences over the links
    for _ in range(steps):
        for link, (dy, dx) in enumerate(LINKS):
            offset = dy * width + dx
            flow, limit, there, received = flows[link], limits[link], ahead[offset:], push[offset:]
            for i in range(there.size):
                flow[i] = min(max(flow[i] + dual_step * (there[i] - ahead[i]), -limit[i]), limit[i])
                push[i] += flow[i]
            for i in range(there.size):
                received[i] -= flow[i]
        for i in range(u.size):
            moved = min(max(u[i] + step * push[i], f32(0)), f32(1))
            ahead[i], u[i], push[i] = moved + moved - u[i], moved, speeds[i]
