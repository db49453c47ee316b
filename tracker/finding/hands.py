"""Which of a surgeon's hands is which, and the keyframes on which they show best."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats
from tracker.finding.arms import Arm, left_comes_first
from tracker.finding.consensus import Agreement, agreement
from tracker.finding.moments import Moment
from tracker.finding.sightings import Sighting, Spotter

_AXIS_WEIGHTS = (2, 1)
"""Of x and y: arms are told apart by x unless they enter much further apart in y."""
_CLEAR = 1.0
"""The nats more that a hand needs for a keyframe; twice that without its fellow."""
_NEARER = 0.7
"""An arm is known by lying this much nearer to one of the usual two than to the other."""
_WITNESSES = 6
"""On how many other moments the hands are compared with a keyframe's."""
_FINALISTS, _SUPPORT = 3, 4.0
"""How many moments are compared so, and the nats that full agreement earns a hand."""
_LEAST_SUPPORT = 0.25
"""The mean overlap with the witnesses below which a stretch is better left to the tracker."""
_CREASE, _THINNEST = 0.15, 0.06
"""In sizes of the hand: narrower gaps are shadows, and thinner parts instruments or thread."""


class Keyframe(NamedTuple):
    index: int  # type: ignore[assignment]  # hides tuple.index
    levels: dict[int, Floats]
    """By id, at the size of the moments: positive inside the object."""


class HandFinder:
    """Learns how many hands there are, and their arms' sides, from moments all over a video."""

    def __init__(self, moments: Sequence[Moment]) -> None:
        self._spotter = Spotter(moments)
        self.count = max(len(seen.hands) for seen in self._spotter.survey)
        """How many hands the video has: 0, 1 or 2."""
        complete = [seen for seen in self._spotter.survey if len(seen.hands) == self.count]
        self._axis = _parting_axis(complete)
        self._clearest = max(complete, key=lambda seen: (not self._is_crossed(seen), seen.score))
        self._usual_arms: Array = np.array(self._arms_in_order(self._clearest))
        self.names = dict(enumerate(self._names(complete), start=1))
        """By id. Hand 1 is the one whose arm enters further left, or else further up."""

    def keyframe(self, frames: range, moments: Sequence[Moment] = ()) -> Keyframe | None:
        """The hands where they show best in some frames: on these moments, or the first ones."""
        fresh = [self._spotter.sighting(moment) for moment in moments]
        sightings = [seen for seen in self._spotter.survey + fresh if seen.hands]
        fit = [seen for seen in sightings if seen.view.index in frames and self._is_fit(seen)]
        if not fit:
            return None
        best, (levels, support) = max(
            ((seen, _agreement(seen, sightings)) for seen in _finalists(fit)),
            key=lambda pair: pair[0].score + _SUPPORT * pair[1].support,
        )
        is_doubtful = len(best.hands) == self.count and support < _LEAST_SUPPORT * self.count
        if is_doubtful and self._clearest.view.index not in frames:
            return None
        return Keyframe(
            best.view.index, dict(zip(self._ids(best), map(_trimmed, levels), strict=True))
        )

    def _names(self, complete: Sequence[Sighting]) -> list[str]:
        """In the order of the ids, by a vote of the sightings whose ids are sure."""
        if self.count < 2:
            return ["hand"] * self.count
        votes = [
            left_comes_first(*self._arms_in_order(seen)) for seen in complete if self._ids(seen)
        ]
        names = ["left hand", "right hand"]
        return names[::-1] if np.mean(votes) < 0.5 else names

    def _arms_in_order(self, seen: Sighting) -> list[Arm]:
        return sorted(seen.arms, key=lambda arm: float(arm.entry[self._axis]))

    def _is_crossed(self, seen: Sighting) -> bool:
        places = [arm.hand[self._axis] for arm in self._arms_in_order(seen)]
        return places != sorted(places)

    def _is_fit(self, seen: Sighting) -> bool:
        bar = self._spotter.bar + _CLEAR * (1 + self.count - len(seen.hands))
        clear = min(hand.score for hand in seen.hands) > bar
        return seen is self._clearest or (clear and bool(self._ids(seen)))

    def _ids(self, seen: Sighting) -> list[int]:
        """Each hand's id, by whose arm on the clearest moment is like its own; none if in doubt.

        A keyframe with the wrong ids does far more harm than a missing one.
        """
        gaps = np.linalg.norm(np.array(seen.arms)[:, None] - self._usual_arms, axis=3)
        alone = len(seen.arms) < self.count
        gaps = gaps[..., 1] if alone else gaps.sum(axis=2)  # a hand that is alone roams
        nearest = gaps.argmin(axis=1).tolist()
        sure = self.count == 1 or (gaps.min(axis=1) < _NEARER * gaps.max(axis=1)).all()
        if alone and seen.has_arm_to(self._usual_arms[1 - nearest[0], 1]):
            return []  # both hands, touching
        return [i + 1 for i in nearest] if sure and len(set(nearest)) == len(nearest) else []


def _parting_axis(sightings: Sequence[Sighting]) -> int:
    """0 if the arms enter side by side, and 1 if one enters above the other."""
    entries = ([arm.entry for arm in seen.arms] for seen in sightings if seen.arms)
    apart = sum(np.ptp(places, axis=0) for places in entries)
    return int(np.argmax(np.multiply(apart, _AXIS_WEIGHTS)))


def _finalists(sightings: Sequence[Sighting]) -> list[Sighting]:
    """The best few of the sightings that have the most hands."""
    most = max(len(seen.hands) for seen in sightings)
    fullest = [seen for seen in sightings if len(seen.hands) == most]
    return sorted(fullest, key=lambda seen: -seen.score)[:_FINALISTS]


def _agreement(seen: Sighting, sightings: Sequence[Sighting]) -> Agreement:
    others = [other for other in sightings if other is not seen]
    others.sort(key=lambda other: abs(other.view.index - seen.view.index))
    witnesses = [(other.view.picture, other.masks) for other in others[:_WITNESSES]]
    return agreement(seen.view.picture, seen.masks, witnesses)


def _trimmed(level: Floats) -> Floats:
    """Close the creases, erode, keep the largest patch, and grow it back."""
    inside: Array = (level > 0).view(np.uint8)
    sides = (round(share * np.count_nonzero(inside) ** 0.5) | 1 for share in (_CREASE, _THINNEST))
    crease, thin = (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)) for side in sides)
    inside = cv2.morphologyEx(inside, cv2.MORPH_CLOSE, crease)
    count, patches = cv2.connectedComponents(cv2.erode(inside, thin))
    if count == 1:
        return level
    largest: Array = patches == 1 + np.bincount(patches.ravel())[1:].argmax()
    kept = cv2.dilate(cv2.dilate(largest.view(np.uint8), thin), np.ones((3, 3), np.uint8))
    return np.where(np.logical_and(kept, inside), np.abs(level), -np.abs(level))
