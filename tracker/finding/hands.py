"""A surgeon's hands, found on a few moments of a video."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.finding.arms import Arm, arm_of, left_comes_first
from tracker.finding.consensus import Agreement, agreement
from tracker.finding.moments import Background, Moment
from tracker.finding.view import Candidate, View, glove_colors

_MARGIN = 2.9
"""In nats: a region that scores this far below the hands of the three best moments is none."""
_CLEAR = 1.0
"""The nats more that a hand needs for a keyframe; twice that without its fellow."""
_NEARER = 0.7
"""An arm is known by lying this much nearer to one of the usual two than to the other."""
_ONE_ARM = 0.2
"""In sizes of the picture: arms that enter closer are one, with a finger, shadow or sleeve."""
_ARM_SPEED = 0.6
"""The mean `View.speed` from which a way to the edge may be an arm."""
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


class _Sighting(NamedTuple):
    view: View
    hands: list[Candidate]
    arms: list[Arm]

    @property
    def score(self) -> float:
        return sum(hand.score for hand in self.hands)


class HandFinder:
    """Learns the background, the gloves and the arms' sides from moments all over a video."""

    def __init__(self, moments: Sequence[Moment]) -> None:
        self._background = Background([moment.picture for moment in moments])
        views = [View(moment, self._background) for moment in moments]
        guesses = [view.candidates() for view in views]
        self._glove = glove_colors(views, guesses) if any(guesses) else None
        found = [view.candidates(self._glove) for view in views]
        best = sorted(hands[0].score for hands in found if hands)[-3:]
        self._bar = min(best, default=0) - _MARGIN
        self._survey = [self._sighting(*each) for each in zip(views, found, strict=True)]
        self.count = max(len(seen.hands) for seen in self._survey)
        """How many hands the video has: 0, 1 or 2."""
        whole = [seen for seen in self._survey if len(seen.hands) == self.count]
        apart = sum(
            np.ptp([arm.entry for arm in seen.arms] or [np.zeros(2)], axis=0) for seen in whole
        )
        self._axis = int(np.argmax(np.multiply(apart, (2, 1))))
        self._clearest = max(whole, key=lambda seen: (not self._is_crossed(seen), seen.score))
        self._usual = np.array(sorted(self._clearest.arms, key=self._side))
        names = ["hand"] * self.count
        if self.count == 2:
            names = ["left hand", "right hand"]
            arms = (sorted(seen.arms, key=self._side) for seen in whole if self._ids(seen))
            if np.mean([left_comes_first(*pair) for pair in arms]) < 0.5:
                names.reverse()
        self.names = dict(enumerate(names, start=1))
        """By id. Hand 1 is the one whose arm enters further left, or else further up."""

    def keyframe(self, frames: range, moments: Sequence[Moment] = ()) -> Keyframe | None:
        """The hands where they show best in some frames: on these moments, or the first ones."""
        views = (View(moment, self._background) for moment in moments)
        fresh = [self._sighting(view, view.candidates(self._glove)) for view in views]
        sightings = [seen for seen in self._survey + fresh if seen.hands]
        here = [seen for seen in sightings if seen.view.index in frames]
        if not (fit := list(filter(self._is_fit, here))):
            return None
        most = max(len(seen.hands) for seen in fit)
        fit = [seen for seen in fit if len(seen.hands) == most]
        fit.sort(key=lambda seen: -seen.score)
        best, (levels, support) = max(
            ((seen, _agreement(seen, sightings)) for seen in fit[:_FINALISTS]),
            key=lambda pair: pair[0].score + _SUPPORT * pair[1].support,
        )
        if (
            most == self.count
            and support < _LEAST_SUPPORT * most
            and self._clearest.view.index not in frames
        ):
            return None
        return Keyframe(
            best.view.index, dict(zip(self._ids(best), map(_trimmed, levels), strict=True))
        )

    def _sighting(self, view: View, candidates: Sequence[Candidate]) -> _Sighting:
        """The best candidate that is no sleeve, and a second like it, if they score well."""
        stirring = np.maximum(view.speed, view.rarity)[view.graph.labels]
        hands = _without_sleeves(
            view, [c for c in candidates if c.score > self._bar - _MARGIN / 2], stirring
        )
        kin = [c._replace(score=c.score + view.kinship(hands[0], c)) for c in hands[1:]]
        hands = hands[:1] + sorted(kin, key=lambda hand: -hand.score)[:1]
        hands = list(takewhile(lambda hand: hand.score > self._bar, hands))
        for hand in hands:
            stirring[view.mask(hand)] = 0  # an arm does not lead through the other hand
        arms = [arm_of(view.mask(hand), stirring) for hand in hands]
        if (
            len(arms) == 2
            and math.dist(arms[0].entry, arms[1].entry) < _ONE_ARM * stirring.size**0.5
        ):
            return _Sighting(view, hands[:1], arms[:1])
        return _Sighting(view, hands, arms)

    def _side(self, arm: Arm) -> float:
        return float(arm.entry[self._axis])

    def _is_crossed(self, seen: _Sighting) -> bool:
        places = [arm.hand[self._axis] for arm in sorted(seen.arms, key=self._side)]
        return places != sorted(places)

    def _is_fit(self, seen: _Sighting) -> bool:
        bar = self._bar + _CLEAR * (1 + self.count - len(seen.hands))
        clear = min(hand.score for hand in seen.hands) > bar
        return seen is self._clearest or (clear and bool(self._ids(seen)))

    def _ids(self, seen: _Sighting) -> list[int]:
        """Each hand's id, by whose arm on the clearest moment is like its own; none if in doubt.

        A keyframe with the wrong ids does far more harm than a missing one.
        """
        gaps = np.linalg.norm(np.array(seen.arms)[:, None] - self._usual, axis=3)
        alone = len(seen.arms) < self.count
        gaps = gaps[..., 1] if alone else gaps.sum(axis=2)  # a hand that is alone roams
        nearest = gaps.argmin(axis=1).tolist()
        sure = self.count == 1 or (gaps.min(axis=1) < _NEARER * gaps.max(axis=1)).all()
        if alone and _arm_leads(seen, self._usual[1 - nearest[0], 1]):
            return []  # both hands, touching
        return [i + 1 for i in nearest] if sure and len(set(nearest)) == len(nearest) else []


def _arm_leads(seen: _Sighting, entry: Array) -> bool:
    """Whether what lies between the first hand and a place on the edge moves like an arm."""
    x, y = np.linspace(seen.arms[0].hand, entry).astype(int).T
    way = seen.view.graph.labels[y, x]
    way = way[~seen.hands[0].members[way]]
    return bool(seen.view.speed[way].sum() >= _ARM_SPEED * len(way))


def _without_sleeves(view: View, candidates: list[Candidate], stirring: Array) -> list[Candidate]:
    """A sleeve reaches the picture's edge, and lies up the arm of a candidate that does not."""
    arms = [arm_of(view.mask(each), stirring) for each in candidates]
    at_edge = [view.graph.rims[each.members].any() for each in candidates]
    free = [arm for arm, cut in zip(arms, at_edge, strict=True) if not cut]
    return [
        each
        for each, own, cut in zip(candidates, arms, at_edge, strict=True)
        if not (cut and any(arm.passes(own.hand) for arm in free))
    ]


def _agreement(seen: _Sighting, sightings: Sequence[_Sighting]) -> Agreement:
    others = [other for other in sightings if other is not seen and other.hands]
    others.sort(key=lambda other: abs(other.view.index - seen.view.index))
    witnesses = [(other.view.picture, _masks(other)) for other in others[:_WITNESSES]]
    return agreement(seen.view.picture, _masks(seen), witnesses)


def _masks(seen: _Sighting) -> list[Mask]:
    return [seen.view.mask(hand) for hand in seen.hands]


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
