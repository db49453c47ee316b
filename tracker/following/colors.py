"""The colours of windows, and distances between them.

Colours are (height, width, 4) uint8: luma, red and blue chroma, and a channel to spare.
"""

import numpy as np

from tracker.arrays import Array, Floats
from tracker.compiled import inlined, kernel
from tracker.elementary import clipped, log
from tracker.pixelwise import COLOR, Color, Real, pixelwise

f32 = np.float32
CHROMA_WEIGHT = 2
"""Chroma varies less than luma, and shading does not change it, so it counts for more."""
NOISE = 12.0
"""A squared distance that sensor noise and compression give between equal colours."""


@pixelwise(COLOR)
def colors_of(bgra: Color, exposure: Real) -> tuple[Real, Real, Real, int]:
    """A picture brightened by `exposure`, in the luma and chroma of BT.601."""
    blue = clipped(bgra[0] * exposure, 0, 255)
    green = clipped(bgra[1] * exposure, 0, 255)
    red = clipped(bgra[2] * exposure, 0, 255)
    luma = f32(0.299) * red + f32(0.587) * green + f32(0.114) * blue
    reddish, bluish = (red - luma) * f32(0.713), (blue - luma) * f32(0.564)
    return luma + f32(0.5), reddish + f32(128.5), bluish + f32(128.5), 0


@inlined
def squared_distance(first: Color, second: Color) -> Real:
    luma, red, blue = first[0] - second[0], first[1] - second[1], first[2] - second[2]
    return luma * luma + f32(CHROMA_WEIGHT**2) * (red * red + blue * blue)


_squared_distances = pixelwise(f32)(squared_distance)


def mismatch(first: Array, second: Array) -> Floats:
    """(height, width): the log of the squared distance about each pixel, 0 for noise alone."""
    distances = _squared_distances(first, second)
    logs = np.empty_like(distances)
    _log_of_means(distances, np.empty(distances.shape[1] + 2, f32), logs)
    return logs


@kernel
def _log_of_means(distances: Floats, columns: Floats, logs: Floats) -> None:
    """Over three by three pixels. `columns` has room for a row, and one more at each end."""
    height, width = distances.shape
    for y in range(height):
        above, below = distances[max(y - 1, 0)], distances[min(y + 1, height - 1)]
        for x in range(width):
            columns[x + 1] = above[x] + distances[y, x] + below[x]
        columns[0], columns[width + 1] = columns[1], columns[width]
        for x in range(width):
            total = columns[x] + columns[x + 1] + columns[x + 2]
            logs[y, x] = log(f32(1) + total * f32(1 / 9 / NOISE))
