"""From a window's level set to a mask at the frame's full resolution."""

from typing import Any

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import inlined, kernel
from tracker.following.frame import Frame
from tracker.following.window import Window
from tracker.lanes import load, splat, total
from tracker.prompts import Box

f32 = np.float32
_COLOR_SPREAD = 20.0
"""In gray levels: how unlike a pixel a sample of the window may be and still speak for it."""
_AROUND = np.array([(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]).T.astype(
    f32, order="C"
)
"""The rows, and the columns, of a sample's eight neighbours."""
_REACH = f32(1.5**2)
"""In squared pixels of the window: where a sample's say ends, along each axis."""


def full_resolution(
    level: Floats, samples: Array, window: Window, frame: Frame
) -> tuple[Mask, Box]:
    """The mask where `level` is positive, within a box of the frame. The window shows `samples`.

    Pixels on the border side with the nearby samples of the window that have their colour, which
    puts the outline on the frame's own edges (joint bilateral upsampling).
    """
    inside = (level > 0).view(np.uint8)
    box = window.box_of(inside).grown(int(window.scale) + 2, frame.shape)
    mask = window.within(inside, box)
    if window.scale == 1:
        return mask.view(bool), box
    near = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    (scale, _, x), (_, _, y), _ = window.to_frame.tolist()
    grid = scale, x - box.x0, y - box.y0
    _refine(
        mask, frame.picture, (box.x0, box.y0), samples, level, near, grid, np.empty((4, 8), f32)
    )
    return mask.view(bool), box


@kernel
def _refine(
    mask: Array,
    picture: Array,
    corner: tuple[int, int],
    samples: Array,
    level: Floats,
    near: Array,
    grid: tuple[float, float, float],
    around: Floats,
) -> None:
    """Decide anew the pixels under each `near` sample. `grid` is their spacing and first place."""
    scale, first_x, first_y = grid
    for row in range(near.shape[0]):
        for column in range(near.shape[1]):
            if not near[row, column]:
                continue
            _gather(samples, level, row, column, around)
            own = samples[row, column, 0], samples[row, column, 1], samples[row, column, 2]
            middle_x, middle_y = first_x + column * scale, first_y + row * scale
            for y in _under(middle_y, scale, mask.shape[0]):
                dy = f32((y - middle_y) / scale)
                for x in _under(middle_x, scale, mask.shape[1]):
                    dx, color = f32((x - middle_x) / scale), picture[y + corner[1], x + corner[0]]
                    pixel = f32(color[0]), f32(color[1]), f32(color[2])
                    mask[y, x] = _vote(pixel, dx, dy, around, own, level[row, column]) > 0


@inlined
def _under(middle: float, scale: float, length: int) -> range:
    return range(
        max(int(np.ceil(middle - scale / 2)), 0),
        min(int(np.ceil(middle + scale / 2)), length),
    )


@inlined
def _gather(samples: Array, level: Floats, row: int, column: int, around: Floats) -> None:
    """Write the three channels and the level of a sample's eight neighbours."""
    for i in range(8):
        r = min(max(row + int(_AROUND[0, i]), 0), level.shape[0] - 1)
        c = min(max(column + int(_AROUND[1, i]), 0), level.shape[1] - 1)
        for channel in range(3):
            around[channel, i] = samples[r, c, channel]
        around[3, i] = level[r, c]


@inlined
def _vote(pixel: Any, dx: Any, dy: Any, around: Floats, own: Any, own_level: Any) -> Any:
    """The levels, weighted by nearness and likeness to a pixel (dx, dy) from the middle."""
    others, middle = splat(1), f32(1)
    for channel in range(3):
        change = (load(around, 8 * channel) - pixel[channel]) * (1 / _COLOR_SPREAD)
        others = others + change * change
        middle += ((f32(own[channel]) - pixel[channel]) * f32(1 / _COLOR_SPREAD)) ** 2
    down, across = load(_AROUND, 0) - dy, load(_AROUND, 8) - dx
    nearness = (_REACH - down * down) * (_REACH - across * across)
    ratio, own_ratio = nearness / others, (_REACH - dy * dy) * (_REACH - dx * dx) / middle
    return total(ratio * ratio * load(around, 24)) + own_ratio * own_ratio * own_level
