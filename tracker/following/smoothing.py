"""The edge term: speeds are averaged over each surface, and not across its edges.

This is the recursive domain transform of Gastal and Oliveira. Unlike curvature it does not shrink
thin parts, and its cost does not grow with its reach.
"""

import cv2
import numpy as np

from tracker.arrays import Array, Floats
from tracker.compiled import kernel
from tracker.elementary import exp
from tracker.following.colors import squared_distance
from tracker.pixelwise import Color, Real, pixelwise

f32 = np.float32


def smooth_within_edges(speed: Floats, colors: Array, reach: float, contrast: float) -> Floats:
    """A speed's weight falls by e over `reach` pixels, or over edges that sum to `contrast`."""
    down, across = (
        _link(picture[1:], picture[:-1], 1 / reach, 1 / contrast)
        for picture in (colors, cv2.transpose(colors))
    )
    smooth: Array = speed.copy()
    for sharper in (False, True):
        for links in (down, across):
            _sweep(smooth, links, sharper)
            smooth = cv2.transpose(smooth)
    return smooth


@pixelwise(f32)
def _link(first: Color, second: Color, per_pixel: Real, per_level: Real) -> Real:
    """How much passes between two neighbours."""
    return exp(-per_pixel - per_level * np.sqrt(squared_distance(first, second)))


@kernel
def _sweep(speed: Floats, links: Floats, sharper: bool) -> None:
    """Filter down and back up. Whole rows move at once, so that the loops vectorise."""
    for step in range(2 * len(links)):
        down = step < len(links)
        y = step if down else 2 * len(links) - 1 - step
        row, beside, link = speed[y + down], speed[y + 1 - down], links[y]
        for x in range(row.size):
            row[x] += (link[x] * link[x] if sharper else link[x]) * (beside[x] - row[x])
