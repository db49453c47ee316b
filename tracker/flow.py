"""Dense optical flow: `patch_flow` run from coarse to fine."""

from collections.abc import Sequence

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Image
from tracker.errors import TrackerError
from tracker.patch_flow import BORDER, Pair, solve_patches, spread_to_pixels
from tracker.picture import checked_image

_COARSEST_SIDE = 12
"""The pyramid stops before its shorter side falls below this many pixels."""
_STANDSTILL = np.eye(2, 3, dtype=np.float32)


def optical_flow(
    first: Image, second: Image, *, finest: int = 0, guesses: Sequence[Array] = ()
) -> Floats:
    """(height, width, 2): the (dx, dy) that takes each pixel of `first` to its place in `second`.

    `finest` is how many times the pictures are halved for the last solve: each step is about four
    times faster and blurs the flow more. `guesses` are 2x3 affine maps from `first` to `second`
    that patches try too, which finds motions too large for the pyramid.
    """
    first, second = checked_image(first), checked_image(second)
    if first.shape[:2] != second.shape[:2]:
        raise TrackerError("Optical flow needs two pictures of the same size.")
    first, second = _gray_levels(first, second)
    return gray_flow(first, second, finest, guesses)


def gray_flow(
    first: Array, second: Array, finest: int = 0, guesses: Sequence[Array] = ()
) -> Floats:
    """`optical_flow` between two (height, width) pictures of gray levels from 0 to 255."""
    levels = _pyramid(first, second)
    finest = min(finest, len(levels) - 1)
    changes = np.array(guesses, np.float32).reshape(-1, 2, 3) - _STANDSTILL
    changes[..., 2] /= 2 ** len(levels)
    motion = np.zeros((1, 1, 2), np.float32)
    for level in reversed(range(finest, len(levels))):
        changes[..., 2] *= 2
        pair = Pair(_bordered(levels[level][0]), _bordered(levels[level][1]))
        motion = solve_patches(pair, motion, changes, 1 if level == finest else 2)
    flow = spread_to_pixels(pair, motion)
    if finest:
        scale = 2**finest
        flow = np.asarray(cv2.resize(flow * scale, None, fx=scale, fy=scale), np.float32)
    return np.ascontiguousarray(flow[: first.shape[0], : first.shape[1]])


def _gray_levels(first: Image, second: Image) -> list[Array]:
    """Both pictures as gray levels from 0 to 255; deep pictures are stretched alike."""
    grays = [_gray(first), _gray(second)]
    if first.dtype == second.dtype == np.uint8:
        return grays
    low, high = float(min(map(np.min, grays))), float(max(map(np.max, grays)))
    return [((gray - low) * (255 / (high - low or 1))).astype(np.float32) for gray in grays]


def _gray(picture: Image) -> Array:
    picture = picture if picture.dtype == np.uint8 else picture.astype(np.float32)
    if picture.shape[2] > 1:
        return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return picture[..., 0]


def _pyramid(first: Array, second: Array) -> list[tuple[Array, Array]]:
    levels = [(first, second)]
    while min(levels[-1][0].shape) >= 2 * _COARSEST_SIDE:
        levels.append((cv2.pyrDown(levels[-1][0]), cv2.pyrDown(levels[-1][1])))
    return levels


def _bordered(picture: Array) -> Floats:
    bordered = cv2.copyMakeBorder(picture, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_REPLICATE)
    return bordered.astype(np.float32, copy=False)
