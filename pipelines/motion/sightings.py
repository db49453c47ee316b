"""The few numbers a frame that the report needs of each hand's mask, and which to believe."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tracker.arrays import Array
from tracker.results import FrameResult, ObjectResult, Status

LONGEST_STEP_SECONDS = 0.3
"""Frames further apart than this have a gap between them."""

# Shares of a hand's area.
_HIDDEN_ANYWHERE = 0.5
_HIDDEN_IN_CONTACT = 0.8
_WHOLE = 0.97

_CONTACT_PX = 2
"""A mask this near to the picture's edge or to another mask is in contact with it."""


@dataclass(frozen=True, eq=False)
class Sightings:
    """One hand on the frames where it has a mask. Each field has one entry a frame."""

    frame: Array
    time: Array
    duration: Array
    """How long the frame is shown, in seconds."""
    centre: Array
    """The centroid, as x + iy."""
    area: Array
    in_contact: Array
    """Whether the mask meets the picture's edge or another mask, either of which may hide some."""
    uncertain: Array

    @cached_property
    def size(self) -> float:
        """The side, in pixels, of a square of the hand's usual area."""
        return float(np.sqrt(np.median(self.area))) if self.area.size else 0.0

    @cached_property
    def partly_hidden(self) -> Array:
        """Where so much of the hand is missing that its centroid no longer follows it."""
        hidden = self.area < _HIDDEN_ANYWHERE * self.size**2
        clear = ~self.in_contact & ~hidden
        if clear.any():
            shown = self.area / np.interp(self.time, self.time[clear], self.area[clear])
            # The centroid strays from the moment the mask starts to shrink, so take the whole dip.
            for dip in runs(~clear & (shown < _WHOLE)):
                hidden[dip] |= shown[dip].min() < _HIDDEN_IN_CONTACT
        return hidden

    def stretches(self, chosen: Array) -> list[Array]:
        """The indices of the chosen sightings, split wherever a frame or some time is missing."""
        indices = np.flatnonzero(chosen)
        breaks = np.diff(self.frame[indices]) > 1
        breaks |= np.diff(self.time[indices]) > LONGEST_STEP_SECONDS
        return np.split(indices, np.flatnonzero(breaks) + 1) if indices.size else []


def runs(flags: Array) -> list[slice]:
    """Each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def frame_durations(times: Array) -> Array:
    """How long each frame is shown. The last, and one before a gap, get the usual length."""
    steps = np.diff(times)
    usual = np.median(steps) if steps.size else 0.0
    return np.append(np.where(steps > LONGEST_STEP_SECONDS, usual, steps), usual)


def collect(results: Iterable[FrameResult], times: Sequence[float] | Array) -> dict[int, Sightings]:
    """Reduce a stream of results to sightings by id. `times` is indexed by frame."""
    rows: dict[int, array[float]] = defaultdict(lambda: array("d"))
    for result in results:
        for hand_id, hand in result.objects.items():
            row = rows[hand_id]
            if centroid := hand.centroid:
                flags = _in_contact(hand, result), hand.status is Status.UNCERTAIN
                row.extend((result.index, *centroid, hand.area, *flags))
    clock = np.asarray(times, float)
    return {hand_id: _sightings(rows[hand_id], clock) for hand_id in sorted(rows)}


def _sightings(row: Sequence[float], times: Array) -> Sightings:
    frame, x, y, area, in_contact, uncertain = np.reshape(row, (-1, 6)).T
    frame = frame.astype(int)
    duration = frame_durations(times)[frame]
    return Sightings(frame, times[frame], duration, x + 1j * y, area, in_contact > 0, uncertain > 0)


def _in_contact(hand: ObjectResult, result: FrameResult) -> bool:
    assert hand.box is not None
    around = hand.box.grown(_CONTACT_PX, result.shape)
    is_cut_by_edge = sum(around.shape) < sum(hand.box.shape) + 4 * _CONTACT_PX
    if is_cut_by_edge:
        return True
    others = (other.mask_within(around) for other in result.objects.values() if other is not hand)
    near = [mask for mask in others if mask.any()]
    if not near:
        return False
    reach = np.ones((2 * _CONTACT_PX + 1,) * 2, np.uint8)
    halo = cv2.dilate(hand.mask_within(around).view(np.uint8), reach)
    return any(halo[mask].any() for mask in near)
