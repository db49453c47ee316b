"""Which pixels of a burst of frames move against their background."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.compiled import kernel
from tracker.finding.moments import colors_in, exposed_like, length, positions, resized
from tracker.flow import optical_flow
from tracker.following.motion import Flow
from tracker.following.smoothing import smooth_within_edges

f32 = np.float32
_LOOKS = 0.8
"""How much of a pixel's saliency depends on its colours being cut off from the picture's edge."""
_PERSISTENCE = 0.65
"""What a frame leaves of the saliency that the flow carries along."""
_PROOF_GAIN = 4.0
_REACH, _CONTRAST = 6.0, 20.0
_NOISE = 2
"""In gray levels, summed over the channels."""
_COLOR_BINS, _PLACE_BINS = (12, 10, 10), 7
_COLOR_ORIGIN, _COLOR_CELL = np.array([[0, 93, 93], [22, 7, 7]], np.int16)
"""In luma and chroma: where the colour bins start, and their size."""
_PLACE_CELL = 0.5
"""In sizes of the object: the side of the cells within which like colours vote together."""


class Still(NamedTuple):
    """One frame of a burst, at half the size that its flow was solved at."""

    colors: Array
    ahead: Flow
    behind: Flow
    speed: Floats
    """In pixels a frame, against the camera."""
    enclosed: Floats
    """How much the flow changes on any way to the picture's edge. Parallax changes it little."""
    distinct: Floats
    """The same for the colours."""
    proof: Floats
    """From 0 to 1, and above a half where the flow explains a pixel better than the camera does."""


class Burst:
    """At least two frames in a row, from `shrink`."""

    COLORS = int(np.prod(_COLOR_BINS))

    def __init__(self, pictures: Sequence[Array]) -> None:
        others = [pictures[1], *pictures, pictures[-2]]
        self.stills = [_still(each, others[i + 2], others[i]) for i, each in enumerate(pictures)]

    def saliency(self, taken: Sequence[Mask]) -> list[Floats]:
        """Above a half on what stands out most on each frame, apart from what is `taken`."""
        own = [_own_saliency(still, ~gone) for still, gone in zip(self.stills, taken, strict=True)]
        before = _carried(own, [still.behind for still in self.stills])
        after = _carried(own[::-1], [still.ahead for still in self.stills[::-1]])[::-1]
        steady = [_stretched(a + b) for a, b in zip(before, after, strict=True)]
        return [
            _stretched(smooth_within_edges(moving + votes, still.colors, _REACH, _CONTRAST) * ~gone)
            for moving, votes, still, gone in zip(
                steady, self._votes(np.array(steady)), self.stills, taken, strict=True
            )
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
        weights = np.square(np.maximum(saliency - f32(0.3), 0)) + f32(1e-9)
        side = _PLACE_CELL * np.sqrt(np.count_nonzero(saliency > 0.4) / len(saliency) + 20)
        cells = self.color_cells
        for across in (1, 2):
            profile = weights.sum(axis=across, keepdims=True)
            places = np.indices(profile.shape)[3 - across]
            middle = np.average(places, axis=(1, 2), weights=profile, keepdims=True)
            bins = ((places - middle) / side + _PLACE_BINS / 2).clip(0, _PLACE_BINS - 1)
            cells = cells * _PLACE_BINS + bins.astype(int)
        means = np.bincount(cells.ravel(), saliency.ravel()) / (np.bincount(cells.ravel()) + 3)
        return np.asarray(means.astype(f32)[cells])


def _still(picture: Array, following: Array, previous: Array) -> Still:
    """Each cue is the lesser of two, since what is covered or uncovered shows one way only."""
    shape = (picture.shape[0] + 1) // 2, (picture.shape[1] + 1) // 2
    colors = colors_in(resized(picture, shape))
    flows, cues = [], []
    for other in (exposed_like(picture, following), exposed_like(picture, previous)):
        flow = Flow(resized(optical_flow(picture, other), shape) * f32(0.5))
        camera = Flow(_camera_flow(flow.vectors))
        own = cv2.medianBlur(flow.vectors - camera.vectors, 3)
        theirs = colors_in(resized(other, shape))
        by_camera, by_flow = (
            cv2.transform(
                cv2.absdiff(colors, each.carry(theirs, cv2.BORDER_REPLICATE)), np.ones((1, 4))
            )
            + f32(_NOISE)
            for each in (camera, flow)
        )
        flows.append(flow)
        cues.append([length(own), _barrier(own), by_camera / (by_camera + by_flow)])
    speed, enclosed, proof = np.min(cues, axis=0)
    distinct = _barrier(cv2.medianBlur(colors, 3)[..., :3] * np.array([1, 2, 2], f32))
    proof = smooth_within_edges(proof, colors, 4.0, _CONTRAST)
    return Still(colors, flows[0], flows[1], speed, enclosed, distinct, proof)


def _camera_flow(flow: Floats) -> Floats:
    """The smooth flow that most pixels follow, those near the edge above all.

    It is quadratic, which is how a plane such as the ground moves past a travelling camera.
    """
    size = np.array(flow.shape[1::-1], f32)
    x, y = ((2 * positions(flow.shape) + 1) / size - 1).transpose(2, 0, 1)
    terms = np.dstack([np.ones_like(x), x, y, x * x, x * y, y * y])
    rows, seen = terms[::4, ::4].reshape(-1, 6).astype(float), flow[::4, ::4].reshape(-1, 2)
    outward = np.abs(rows[:, 1:3]).max(axis=1) ** 2 + 0.1
    misses = seen - np.median(seen[outward > 0.7], axis=0)
    for count in (3, 3, 3, 3, 6, 6, 6, 6):
        errors, used = np.square(misses).sum(axis=1), rows[:, :count]
        weighted = used.T * (outward / (1 + errors / (2 * np.median(errors) + 0.001)) ** 2)
        fit = np.linalg.solve(weighted @ used + 1e-3 * np.eye(count), weighted @ seen)
        misses = seen - used @ fit
    return np.asarray(terms @ fit.astype(f32))


def _own_saliency(still: Still, free: Mask) -> Floats:
    moving = (_stretched(still.speed * free) + _stretched(still.enclosed * free)) / 2
    looks = 1 - _LOOKS + _LOOKS * _stretched(still.distinct * free)
    return np.asarray(moving * looks * np.clip(1 + _PROOF_GAIN * (still.proof - 0.55), 0, 1))


def _carried(maps: Sequence[Floats], flows: Sequence[Flow]) -> list[Floats]:
    """A running mean that follows the flows, each of which leads back to the map before."""
    means = [maps[0]]
    for new, flow in zip(maps[1:], flows[1:], strict=True):
        old = flow.carry(means[-1], cv2.BORDER_REPLICATE)
        means.append(_PERSISTENCE * old + (1 - _PERSISTENCE) * new)
    return means


def _stretched(values: Floats) -> Floats:
    """0 at the median, and 1 from two thirds of the way to the highest patch."""
    low, high = np.median(values[::3, ::3]), cv2.blur(values, (7, 7)).max()
    return np.asarray(np.clip((values - low) * (1.5 / (high - low + 1e-3)), 0, 1), f32)


def _barrier(image: Array) -> Floats:
    """The minimum barrier distance: the least range of values on a way to the picture's edge."""
    squares = np.zeros(image.shape[:2], f32)
    squares[1:-1, 1:-1] = np.inf
    _lower_barriers(image, image.copy(), image.copy(), squares)
    return np.sqrt(squares)


@kernel
def _lower_barriers(image: Array, lowest: Array, highest: Array, squares: Floats) -> None:
    """Scan to and fro, keeping each pixel's best way so far and the extremes along it."""
    height, width, depth = image.shape
    for step in (1, -1, 1, -1):
        for row in range(1, height - 1):
            for column in range(1, width - 1):
                y, x = (row, column) if step > 0 else (height - 1 - row, width - 1 - column)
                for v, u in ((y - step, x), (y, x - step)):
                    square = f32(0)
                    for k in range(depth):
                        here = image[y, x, k]
                        square += (max(highest[v, u, k], here) - min(lowest[v, u, k], here)) ** 2
                    if square < squares[y, x]:
                        squares[y, x] = square
                        for k in range(depth):
                            highest[y, x, k] = max(highest[v, u, k], image[y, x, k])
                            lowest[y, x, k] = min(lowest[v, u, k], image[y, x, k])
