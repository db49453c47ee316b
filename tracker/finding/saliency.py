"""Which pixels of a burst of frames move against their background."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.finding.stills import EDGE_CONTRAST, Still, still_of
from tracker.following.motion import Flow
from tracker.following.smoothing import smooth_within_edges

f32 = np.float32
_LOOKS = 0.8
"""How much of a pixel's saliency depends on its colours being cut off from the picture's edge."""
_PERSISTENCE = 0.65
"""What a frame leaves of the saliency that the flow carries along."""
_FULL_PROOF, _PROOF_GAIN = 0.55, 4.0
"""The `Still.proof` below which saliency fades, and how steeply."""
_REACH = 6.0
"""In pixels: how far saliency is smoothed."""
_PEAK_SIDE = 7
"""In pixels: a peak is the mean of a square this wide, so that no speck sets the scale."""
_STRETCH = 1.5
"""What a peak would be stretched to, were it not cut off at 1."""

_COLOR_BINS, _PLACE_BINS = (12, 10, 10), 7
_COLOR_ORIGIN, _COLOR_CELL = np.array([[0, 93, 93], [22, 7, 7]], np.int16)
"""In luma and chroma: where the colour bins start, and their size."""
_PLACE_CELL = 0.5
"""In sizes of the object: the side of the cells within which like colours vote together."""
_LOCATING, _SIZING = 0.3, 0.4
"""The saliencies above which a pixel counts towards the object's middle, and towards its size."""
_SPARE_AREA = 20
"""In pixels: added to the object's area, so that cells have a size where nothing stands out."""
_BLANK_VOTES = 3
"""Every cell starts with so many votes of 0, so that a few pixels cannot carry it."""


class Burst:
    """At least two frames in a row, from `shrink`."""

    COLORS = int(np.prod(_COLOR_BINS))

    def __init__(self, pictures: Sequence[Array]) -> None:
        others = [pictures[1], *pictures, pictures[-2]]
        self.stills = [still_of(each, others[i + 2], others[i]) for i, each in enumerate(pictures)]

    def saliency(self, taken: Sequence[Mask]) -> list[Floats]:
        """Above a half on what stands out most on each frame, apart from what is `taken`."""
        own = [_own_saliency(still, ~gone) for still, gone in zip(self.stills, taken, strict=True)]
        before = _carried(own, [still.behind for still in self.stills])
        after = _carried(own[::-1], [still.ahead for still in self.stills[::-1]])[::-1]
        steady = [_stretched(a + b) for a, b in zip(before, after, strict=True)]
        voted = (a + b for a, b in zip(steady, self._votes(np.array(steady)), strict=True))
        return [
            _stretched(smooth_within_edges(each, still.colors, _REACH, EDGE_CONTRAST) * ~gone)
            for each, still, gone in zip(voted, self.stills, taken, strict=True)
        ]

    @cached_property
    def color_cells(self) -> Array:
        """(frames, height, width)."""
        colors = np.array([still.colors[..., :3] for still in self.stills], np.int16)
        bins = ((colors - _COLOR_ORIGIN) // _COLOR_CELL).transpose(3, 0, 1, 2)
        return np.asarray(np.ravel_multi_index(tuple(bins), _COLOR_BINS, mode="clip"))

    def _votes(self, saliency: Floats) -> Floats:
        """The mean saliency of each colour at each place in the object, over the whole burst.

        A leg that stands still on this frame has moved on another.
        """
        weights = np.square(np.maximum(saliency - f32(_LOCATING), 0)) + f32(1e-9)
        area = np.count_nonzero(saliency > _SIZING) / len(saliency)
        side = _PLACE_CELL * np.sqrt(area + _SPARE_AREA)
        cells = self.color_cells
        for across, along in ((1, 2), (2, 1)):
            profile = weights.sum(axis=across, keepdims=True)
            places = np.indices(profile.shape)[along]
            middle = np.average(places, axis=(1, 2), weights=profile, keepdims=True)
            bins = ((places - middle) / side + _PLACE_BINS / 2).clip(0, _PLACE_BINS - 1)
            cells = cells * _PLACE_BINS + bins.astype(int)
        voters = np.bincount(cells.ravel()) + _BLANK_VOTES
        means = np.bincount(cells.ravel(), saliency.ravel()) / voters
        return np.asarray(means.astype(f32)[cells])


def _own_saliency(still: Still, free: Mask) -> Floats:
    moving = (_stretched(still.speed * free) + _stretched(still.enclosed * free)) / 2
    looks = 1 - _LOOKS + _LOOKS * _stretched(still.distinct * free)
    proven = np.clip(1 + _PROOF_GAIN * (still.proof - _FULL_PROOF), 0, 1)
    return np.asarray(moving * looks * proven)


def _carried(maps: Sequence[Floats], flows: Sequence[Flow]) -> list[Floats]:
    """A running mean that follows the flows, each of which leads back to the map before."""
    means = [maps[0]]
    for new, flow in zip(maps[1:], flows[1:], strict=True):
        old = flow.carry(means[-1], cv2.BORDER_REPLICATE)
        means.append(_PERSISTENCE * old + (1 - _PERSISTENCE) * new)
    return means


def _stretched(values: Floats) -> Floats:
    """0 at the median, and 1 from some way below the highest peak."""
    low, high = np.median(values[::3, ::3]), cv2.blur(values, (_PEAK_SIDE, _PEAK_SIDE)).max()
    return np.asarray(np.clip((values - low) * (_STRETCH / (high - low + 1e-3)), 0, 1), f32)
