"""The video with each object tinted, outlined and named."""

from collections.abc import Mapping
from functools import lru_cache

import cv2
import numpy as np

from pipelines.formats.colors import color_of
from pipelines.formats.writing import Writer, visible
from pipelines.video import VideoWriter, to_display
from tracker.arrays import Array, Image
from tracker.prompts import Box
from tracker.results import FrameResult, ObjectResult, Status

Color = tuple[int, int, int]

_TINT = 0.28
"""The share of an object's colour in its pixels."""
_SMOOTHING_PX = 0.8
"""Enough to draw a slanted edge as one line, not as stairs."""
_REFERENCE_SIDE_PX = 480
"""Lines and letters have their stated size on a frame of this height, and grow with it."""
_LINE_PX = 2
_LETTER_PX = 13
_LEAST_LETTER_ZOOM = 0.7
"""Letters shrink no further than this, so that they can still be read."""
_TAG_LETTERS = 24
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_INK = (28, 24, 24)


def draw_overlay(
    image: Image, result: FrameResult, names: Mapping[int, str] | None = None
) -> Image:
    """A new 8-bit BGR picture with the objects drawn in. An uncertain one has no tint, and a "?".

    Only pixels in and around the objects' boxes are touched.
    """
    canvas = to_display(image)
    if np.may_share_memory(canvas, image):
        canvas = canvas.copy()
    zoom = min(result.shape) / _REFERENCE_SIDE_PX
    line_px = max(round(_LINE_PX * zoom), 1)
    letter_px = round(_LETTER_PX * max(zoom, _LEAST_LETTER_ZOOM))
    for object_id, found, box in visible(result):
        if found.status != Status.UNCERTAIN:
            _tint(canvas[box.slices], found.patch, _bgr(object_id))
        _outline(canvas, found, _bgr(object_id), line_px)
    for object_id, found, box in visible(result):
        text = (names or {}).get(object_id) or str(object_id)
        text = text[:_TAG_LETTERS] + (" ?" if found.status == Status.UNCERTAIN else "")
        _pin(canvas, *_tag(text, _bgr(object_id), letter_px), box)
    return canvas


def _bgr(object_id: int) -> Color:
    return color_of(object_id)[::-1]


def _tint(pixels: Image, inside: Array, color: Color) -> None:
    swatch = np.empty_like(pixels)
    swatch[:] = np.tile(np.array(color, np.uint8), (pixels.shape[1], 1))  # whole rows copy fastest
    tinted = cv2.addWeighted(pixels, 1 - _TINT, swatch, _TINT, 0)
    cv2.copyTo(tinted, inside.view(np.uint8), pixels)


def _outline(canvas: Image, found: ObjectResult, color: Color, thickness: int) -> None:
    lines = [cv2.approxPolyDP(contour, _SMOOTHING_PX, True) for contour in found.contours]
    cv2.polylines(canvas, lines, True, color, thickness, cv2.LINE_AA)


@lru_cache(maxsize=512)
def _tag(text: str, color: Color, letter_px: int) -> tuple[Image, Array]:
    """A rounded name tag: its pixels, and its mask."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    scale = cv2.getFontScaleFromHeight(_FONT, letter_px)
    (text_width, text_height), _ = cv2.getTextSize(text, _FONT, scale, 1)
    radius = round(0.7 * letter_px)
    height, width = 2 * radius + 1, max(text_width + radius + 3, 2 * radius + 1)
    pixels = np.full((height, width, 3), color, np.uint8)
    origin = ((width - text_width) // 2, radius + round(0.36 * text_height) + 1)
    cv2.putText(pixels, text, origin, _FONT, scale, _INK, 1, cv2.LINE_AA)
    mask = np.zeros((height, width), np.uint8)
    cv2.line(mask, (radius, radius), (width - 1 - radius, radius), 1, 2 * radius)
    return pixels, mask


def _pin(canvas: Image, tag: Image, mask: Array, box: Box) -> None:
    """Centre a tag over the box, which moves more calmly than the outline's highest point."""
    height, width = mask.shape
    if height > canvas.shape[0] or width > canvas.shape[1]:
        return
    x = min(max((box.x0 + box.x1 - width) // 2, 0), canvas.shape[1] - width)
    y = max(box.y0 - height - height // 4, 0)
    cv2.copyTo(tag, mask, canvas[y : y + height, x : x + width])


class OverlayWriter(Writer):
    def start(self) -> None:
        video, frames = self.clip.playable, self.clip.frames
        partial = self.stack.enter_context(self.out.stream())
        movie = VideoWriter(partial, video.shape, video.fps / frames.step, self.options.threads)
        self._movie = self.stack.enter_context(movie)

    def write(self, result: FrameResult, image: Image | None = None) -> None:
        assert image is not None
        time = float(self.clip.playable.times[result.index])
        self._movie.write(draw_overlay(image, result, self.clip.names), time)
