"""A picture of the background about an object, as it was last seen uncovered."""

from dataclasses import dataclass

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.densities import FeatureImage
from tracker.elementary import clipped, log
from tracker.following.colors import NOISE, squared_distance
from tracker.following.odds import log_odds
from tracker.following.window import Window
from tracker.pixelwise import COLOR, Color, Real, pixelwise

f32 = np.float32
_BINS = 16
_MOST_INSIDE = np.array([0.005, 0.01, 0.015, 0.02, 0.025] + [1] * (_BINS - 5), f32)
"""Few of an object's pixels match what lies behind them. If many do, the contour has leaked."""
_KNOWN = 0.3
"""Pixels that are trusted less have no say in the threshold."""
_FADING = f32(0.95)
"""What a frame under cover leaves of the trust in a pixel, since errors of alignment add up."""
_FULL_TRUST = f32(255)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Backdrop:
    window: Window
    colors: Array
    """Their spare channel says how far each can be trusted."""

    @classmethod
    def unknown(cls, window: Window) -> "Backdrop":
        return cls(window, np.zeros(window.shape, COLOR))

    def carried(self, source: Window, window: Window) -> "Backdrop":
        """The backdrop in a window whose background lay at `source` on the frame before."""
        return Backdrop(window, source.take(self.colors, self.window))

    def speed(self, colors: Array, inside: Mask, outside: Mask) -> Floats:
        """Background subtraction, with the threshold set by how much each side has changed."""
        cells, trust = _change(self.colors, colors)
        change, known = FeatureImage(None, cells, (_BINS,)), trust > _KNOWN
        return trust * log_odds(change, inside & known, outside & known, _MOST_INSIDE)

    def taught(self, colors: Array, covered: Mask, rate: float) -> "Backdrop":
        near = cv2.dilate(covered.view(np.uint8), _NEIGHBOURS).view(bool)
        return Backdrop(self.window, _blend(self.colors, colors, near, rate))


@pixelwise(np.uint16, f32)
def _change(old: Color, new: Color) -> tuple[Real, Real]:
    """The bin of a pixel's distance from the backdrop, and the trust in that."""
    distance = log(f32(1) + squared_distance(old, new) * f32(1 / NOISE))
    return clipped(f32(2) * distance, 0, _BINS - 1), old[3] / _FULL_TRUST


@pixelwise(COLOR)
def _blend(old: Color, new: Color, covered: bool, rate: Real) -> Color:
    share = f32(0) if covered else f32(1) - old[3] / _FULL_TRUST * (f32(1) - rate)
    return (
        old[0] + share * (new[0] - old[0]) + f32(0.5),
        old[1] + share * (new[1] - old[1]) + f32(0.5),
        old[2] + share * (new[2] - old[2]) + f32(0.5),
        old[3] * _FADING if covered else _FULL_TRUST,
    )
