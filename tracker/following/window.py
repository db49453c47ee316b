"""Each object is worked on in a window of its own, at a scale that suits its size."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tracker.arrays import Array, Shape
from tracker.prompts import Box

_SMALLEST_SIDE = 24
"""In pixels of the frame: optical flow needs room for a few patches."""


def shift(x: float, y: float) -> Array:
    """The 3x3 matrix of a translation."""
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def warp(image: Array, matrix: Array, shape: Shape, border: int = cv2.BORDER_CONSTANT) -> Array:
    """An image of `shape` whose pixel p shows `image` at `matrix` @ p."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix[:2], shape[::-1], flags=flags, borderMode=border)


def inverse(matrix: Array) -> Array:
    """The inverse of an affine 3x3 matrix."""
    (a, b, x), (c, d, y), _ = matrix.tolist()
    determinant = a * d - b * c
    a, b, c, d = d / determinant, -b / determinant, -c / determinant, a / determinant
    return np.array([[a, b, -a * x - b * y], [c, d, -c * x - d * y], [0, 0, 1]])


def _span(low: float, high: float, length: int) -> tuple[int, int]:
    start = max(min(math.floor(low), length - _SMALLEST_SIDE), 0)
    return start, min(max(math.ceil(high), start + _SMALLEST_SIDE), length)


@dataclass(frozen=True)
class Window:
    """A grid of pixels laid over a frame."""

    to_frame: Array
    """3x3: from the centre of a pixel of the window to its place in the frame."""
    height: int
    width: int

    @classmethod
    def over(cls, extent: Array, scale: float) -> "Window":
        """The window that covers (x0, y0, x1, y1) with pixels `scale` times the frame's."""
        x0, y0, x1, y1 = extent.tolist()
        centre = (scale - 1) / 2
        to_frame = np.array([[scale, 0, x0 + centre], [0, scale, y0 + centre], [0, 0, 1]], float)
        return cls(to_frame, math.ceil((y1 - y0) / scale), math.ceil((x1 - x0) / scale))

    @classmethod
    def around(
        cls, extent: Array, margin: float, frame: Shape, pixels: int, finest: float = 1.0
    ) -> "Window":
        """A window about an extent and within the frame, of at most about so many pixels."""
        x0, y0, x1, y1 = extent.tolist()
        (x0, x1), (y0, y1) = (
            _span(x0 - margin, x1 + margin, frame[1]),
            _span(y0 - margin, y1 + margin, frame[0]),
        )
        scale = max(math.sqrt((x1 - x0) * (y1 - y0) / pixels), finest)
        return cls.over(np.array([x0, y0, x1, y1]), scale)

    @property
    def shape(self) -> Shape:
        return self.height, self.width

    @cached_property
    def scale(self) -> float:
        """The frame's pixels in the side of one of the window's."""
        (a, b, _), (c, d, _), _ = self.to_frame.tolist()
        return math.sqrt(abs(a * d - b * c))

    @cached_property
    def from_frame(self) -> Array:
        return inverse(self.to_frame)

    def onto(self, other: "Window") -> Array:
        """3x3: from a pixel of this window to the same place in another."""
        matrix: Array = other.from_frame.dot(self.to_frame)
        return matrix

    def moved(self, motion: Array) -> "Window":
        """The window after a motion given in the frame's pixels."""
        return Window(motion.dot(self.to_frame), self.height, self.width)

    def through(self, motion: Array) -> "Window":
        """The window after a motion given in its own pixels."""
        return Window(self.to_frame.dot(motion), self.height, self.width)

    def padded(self, margin: int) -> "Window":
        to_frame = self.to_frame.dot(shift(-margin, -margin))
        return Window(to_frame, self.height + 2 * margin, self.width + 2 * margin)

    def take(self, image: Array, source: "Window", border: int = cv2.BORDER_CONSTANT) -> Array:
        """Another window's image, resampled to this one; by default 0 where it does not reach."""
        return warp(image, self.onto(source), self.shape, border)

    def extent_of(self, mask: Array) -> Array:
        """(x0, y0, x1, y1) in the frame, about a mask of this upright window."""
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        (scale, _, left), (_, _, top), _ = self.to_frame.tolist()
        x0, y0 = (x - 0.5) * scale + left + 0.5, (y - 0.5) * scale + top + 0.5
        return np.array([x0, y0, x0 + width * scale, y0 + height * scale])

    def overlaps(self, extent: Array) -> bool:
        """Whether an upright window shows any of (x0, y0, x1, y1)."""
        (scale, _, x), (_, _, y), _ = self.to_frame.tolist()
        x0, y0, x1, y1 = extent.tolist()
        return bool(
            x - scale < x1
            and y - scale < y1
            and x0 < x + scale * self.width
            and y0 < y + scale * self.height
        )

    def box_of(self, mask: Array) -> Box:
        """The frame's pixels that lie under a mask of this window; an empty box if it is empty."""
        x0, y0, x1, y1 = self.extent_of(mask).tolist()
        return Box(round(x0), round(y0), round(x1), round(y1))

    def within(self, image: Array, box: Box) -> Array:
        """An image of this upright window as blocks of the frame's pixels, within a box."""
        (scale, _, left), (_, _, top), _ = self.to_frame.tolist()
        columns = (np.arange(box.x0, box.x1) - left) / scale + 0.5
        rows = (np.arange(box.y0, box.y1) - top) / scale + 0.5
        widened: Array = image.take(columns.astype(int), 1, mode="clip")
        blocks: Array = widened.take(rows.astype(int), 0, mode="clip")
        return blocks
