"""A frame as the tracker reads it: 8-bit colour, at whatever scale a window asks for."""

import math
from functools import cache, cached_property

import cv2
import numpy as np

from tracker.arrays import Array, Image, Shape
from tracker.following.colors import colors_of
from tracker.following.window import Window, warp

_HEADROOM = 0.1
"""The share of a deep video's first range that is added at each end, for later frames."""
_THUMBNAIL = (64, 96)
_SUDDEN = 0.12
"""A change of light in one frame, as a log ratio, that would mislead the optical flow."""
_ALIASING = 0.3
"""In octaves: a level is read if it is at most this much coarser than the window."""


def tonal_range(image: Image) -> Array:
    """The values that stand for black and white throughout a video that starts with `image`."""
    if image.dtype == np.uint8:
        return np.array([0.0, 255.0])
    low, high = np.quantile(image[::3, ::3].astype(float), [0.001, 0.999])
    if high == low:
        low, high = float(image.min()), max(float(image.max()), float(image.min()) + 1)
    spare = _HEADROOM * (high - low)
    return np.array([low - spare, high + spare])


def eight_bits(image: Image, tones: Array) -> Array:
    """An image in gray levels from 0 to 255, given its `tonal_range`."""
    black, white = tones.tolist()
    if image.dtype == np.uint8 and (black, white) == (0, 255):
        return image
    levels: Array = (image - black) * (255 / (white - black)) + 0.5
    return levels.clip(0, 255).astype(np.uint8)


class Frame:
    """A picture and its halvings, which are made when first needed and shared by all objects.

    They have a fourth channel, since OpenCV resamples four much faster than three.
    """

    def __init__(self, picture: Array) -> None:
        self._levels = [picture]
        self.shape: Shape = picture.shape[0], picture.shape[1]

    @classmethod
    def of(cls, image: Array, *, color: bool = True) -> "Frame":
        """From a (height, width, 1 or 3) uint8 image, which the caller may then reuse."""
        if image.shape[2] == 1:
            return cls(cv2.cvtColor(image, cv2.COLOR_GRAY2BGRA))
        if not color:
            return cls(cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGRA))
        return cls(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA))

    @property
    def picture(self) -> Array:
        """(height, width, 4) BGRA."""
        return self._levels[0]

    @cached_property
    def thumbnail(self) -> Array:
        """A small gray picture of the whole frame, of one size for all."""
        down, across = (side / small for side, small in zip(self.shape, _THUMBNAIL, strict=True))
        to_frame = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        return cv2.cvtColor(self.bgra(Window(to_frame, *_THUMBNAIL)), cv2.COLOR_BGRA2GRAY)

    def bgra(self, window: Window) -> Array:
        """What a window shows."""
        coarsest = int(math.log2(min(self.shape)))
        level = min(max(math.floor(math.log2(window.scale) + _ALIASING), 0), coarsest)
        while len(self._levels) <= level:
            self._levels.append(_halved(self._levels[-1]))
        matrix = _to_level(level).dot(window.to_frame)
        return warp(self._levels[level], matrix, window.shape, cv2.BORDER_REPLICATE)

    def colors(self, window: Window, exposure: float = 1.0) -> Array:
        """What a window shows, as `colors_of` gives it."""
        return colors_of(self.bgra(window), exposure)


@cache
def _to_level(halvings: int) -> Array:
    size = 0.5**halvings
    return np.array([[size, 0, (size - 1) / 2], [0, size, (size - 1) / 2]])


def _halved(picture: Array) -> Array:
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    even = picture[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def switched_light(previous: Frame, frame: Frame) -> float:
    """The gain that undoes a sudden change of light over the whole picture, or else 1."""
    before, now = previous.thumbnail, frame.thumbnail
    if abs(math.log((cv2.mean(before)[0] + 1) / (cv2.mean(now)[0] + 1))) < _SUDDEN:
        return 1.0
    low, middle, high = np.percentile(np.log((before + 1.0) / (now + 1.0)), [25, 50, 75])
    return math.exp(middle) if high - low < abs(middle) else 1.0
