"""Which regions of one moment are hands, and where their arms come in."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from tracker.arrays import Array, Mask
from tracker.finding.arms import Arm, arm_of
from tracker.finding.moments import Background, Moment
from tracker.finding.view import Candidate, View, glove_colors

_BEST_MOMENTS = 3
_MARGIN = 2.9
"""In nats: a region that scores this far below the hands of the best moments is none."""
_ONE_ARM = 0.2
"""In sizes of the picture: arms that enter closer are one, with a finger, shadow or sleeve."""
_ARM_SPEED = 0.6
"""The mean `View.speed` from which a way to the edge may be an arm."""


class Sighting(NamedTuple):
    """Up to two hands on one moment, each with its arm."""

    view: View
    hands: list[Candidate]
    arms: list[Arm]

    @property
    def score(self) -> float:
        return sum(hand.score for hand in self.hands)

    @property
    def masks(self) -> list[Mask]:
        return [self.view.mask(hand) for hand in self.hands]

    def has_arm_to(self, entry: Array) -> bool:
        """Whether what lies between the first hand and a place on the edge moves like an arm."""
        x, y = np.linspace(self.arms[0].hand, entry).astype(int).T
        way = self.view.graph.labels[y, x]
        way = way[~self.hands[0].members[way]]
        return bool(self.view.speed[way].sum() >= _ARM_SPEED * len(way))


class Spotter:
    """Learns the background and the gloves from some moments, and then sees hands on any."""

    def __init__(self, moments: Sequence[Moment]) -> None:
        self._background = Background([moment.picture for moment in moments])
        views = [View(moment, self._background) for moment in moments]
        guesses = [view.candidates() for view in views]
        self._glove = glove_colors(views, guesses) if any(guesses) else None
        found = [view.candidates(self._glove) for view in views]
        best = sorted(hands[0].score for hands in found if hands)[-_BEST_MOMENTS:]
        self.bar = min(best, default=0) - _MARGIN
        """The score that a hand must exceed."""
        self.survey = [self._judged(*each) for each in zip(views, found, strict=True)]
        """The sightings on the moments that it learnt from."""

    def sighting(self, moment: Moment) -> Sighting:
        view = View(moment, self._background)
        return self._judged(view, view.candidates(self._glove))

    def _judged(self, view: View, candidates: Sequence[Candidate]) -> Sighting:
        """The best candidate that is no sleeve, and a second like it, if they score well."""
        stirring = np.maximum(view.speed, view.rarity)[view.graph.labels]
        hopefuls = [each for each in candidates if each.score > self.bar - _MARGIN / 2]
        hands = _without_sleeves(view, hopefuls, stirring)
        kin = [each._replace(score=each.score + view.kinship(hands[0], each)) for each in hands[1:]]
        hands = hands[:1] + sorted(kin, key=lambda hand: -hand.score)[:1]
        hands = list(takewhile(lambda hand: hand.score > self.bar, hands))
        for hand in hands:
            stirring[view.mask(hand)] = 0  # an arm does not lead through the other hand
        arms = [arm_of(view.mask(hand), stirring) for hand in hands]
        least_gap = _ONE_ARM * stirring.size**0.5
        if len(arms) == 2 and math.dist(arms[0].entry, arms[1].entry) < least_gap:
            return Sighting(view, hands[:1], arms[:1])
        return Sighting(view, hands, arms)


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
