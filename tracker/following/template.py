"""Finding an object's pixels again by their colours, slid all together."""

import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import kernel
from tracker.following.colors import CHROMA_WEIGHT

f32 = np.float32
_WORST_MATCH = f32(60)
"""In summed gray levels: a pixel that differs more, such as a hidden one, costs no more."""


def slide(template: Array, own: Mask, picture: Array) -> Floats:
    """The mismatch, from 0 to 1, of a template's own colours at each place in a larger picture."""
    rows, columns = (picture.shape[axis] - own.shape[axis] + 1 for axis in (0, 1))
    costs = np.zeros((rows, picture.shape[1]), f32)
    planes = picture.reshape(-1, picture.shape[2]).T.astype(f32, order="C")
    places = costs.size - own.shape[1] + 1
    _add_costs(template, own, planes, picture.shape[1], costs.ravel()[:places])
    costs /= _WORST_MATCH * f32(np.count_nonzero(own) or 1)
    return costs[:, :columns]


@kernel
def _add_costs(template: Array, own: Mask, planes: Floats, width: int, costs: Floats) -> None:
    """On flat pictures, so that each of the template's pixels is one long loop."""
    for y in range(own.shape[0]):
        for x in range(own.shape[1]):
            if own[y, x]:
                start, color = y * width + x, template[y, x]
                lumas, reds, blues = planes[0, start:], planes[1, start:], planes[2, start:]
                luma, red, blue = f32(color[0]), f32(color[1]), f32(color[2])
                for i in range(costs.size):
                    chroma = abs(reds[i] - red) + abs(blues[i] - blue)
                    cost = abs(lumas[i] - luma) + f32(CHROMA_WEIGHT) * chroma
                    costs[i] += cost if cost < _WORST_MATCH else _WORST_MATCH
