"""Which explains each pixel best: the object's motion, the background's, or only the flow."""

from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Floats, Mask
from tracker.elementary import clipped, logistic
from tracker.following.colors import mismatch
from tracker.following.frame import Frame
from tracker.following.odds import log_odds, log_ratio
from tracker.following.prediction import Prediction
from tracker.following.recipe import Recipe
from tracker.following.target import SETTLED, Target
from tracker.following.window import warp
from tracker.forces.bhattacharyya import coefficient
from tracker.pixelwise import Real, pixelwise
from tracker.region import Region
from tracker.tuning import Tuning

f32 = np.float32
_CLEAREST = 3.0
"""In nats: the most that one cue of motion can say."""
_POOR_MATCH = f32(2.2)
"""The mismatch at which the flow is half believed."""
_SUPPLE, _STIFF = 0.3, 0.5
"""The shares of settled pixels between which an object comes to count as keeping its shape."""
_HUNCH = 0.6
"""In nats: weaker evidence of moving with one side or the other is ignored."""


class MotionCues(NamedTuple):
    speed: Floats
    believable: Floats
    """From 0 to 1: how far the flow can be trusted at each pixel."""
    moving_along: Mask
    stillness: float
    """From 0 to 1: how much the object moves as its background does."""


def motion_cues(
    target: Target, seen: Prediction, previous: Frame, region: Region, recipe: Recipe
) -> MotionCues:
    """If motion is a feature, it is the region's last."""
    by_flow = mismatch(seen.colors, seen.colors_carried)
    believable = _believable(by_flow)
    if not recipe.motion:
        return MotionCues(np.zeros_like(by_flow), believable, np.zeros_like(seen.inside), 1.0)

    moved = warp(seen.colors_before, seen.own_motion, seen.window.shape, cv2.BORDER_REPLICATE)
    by_object = mismatch(seen.colors, moved)
    by_background = mismatch(seen.colors, previous.colors(seen.background_before, target.exposure))
    foreignness = _foreignness(seen, region, recipe.tuning)
    speed, rigid = _explained(
        by_object, by_background, by_flow, foreignness, recipe.tuning.rigidity
    )

    inside, outside = region.densities[-1]
    alike = region.features[-1].paint(log_ratio(inside.mass, outside.mass, _CLEAREST))
    moving_along = cv2.blur(alike * believable + rigid, (5, 5)) > _HUNCH
    return MotionCues(speed, believable, moving_along, coefficient(inside, outside))


@pixelwise(f32)
def _believable(by_flow: Real) -> Real:
    return logistic(_POOR_MATCH - by_flow)


@pixelwise(f32, f32)
def _explained(
    by_object: Real, by_background: Real, by_flow: Real, foreignness: Real, rigidity: Real
) -> tuple[Real, Real]:
    """From the three mismatches: the speed, and how much better the object's motion fits."""
    rigid = clipped(by_background - by_object, -_CLEAREST, _CLEAREST)
    unexplained = clipped(min(by_background, by_object) - by_flow, 0, _CLEAREST)
    return rigidity * rigid - foreignness * unexplained, rigid


def _foreignness(seen: Prediction, region: Region, tuning: Tuning) -> Floats:
    """How much it counts against a pixel that it follows neither the object nor the background.

    It may be a limb, or another object. It counts if the pixel was outside; and, in an object that
    keeps its shape, if the pixel is new and moves as something outside does.
    """
    foreignness = f32(tuning.passer_by) * (1 - seen.belief)
    settled = seen.tenure > SETTLED
    stiffness = np.count_nonzero(settled) / (np.count_nonzero(seen.inside) + 1)
    if weight := tuning.intruder * min(max((stiffness - _SUPPLE) / (_STIFF - _SUPPLE), 0), 1):
        odds = log_odds(region.features[-1], settled & seen.inside, seen.clear)
        foreignness += _intruding(odds, settled, weight)
    return foreignness


@pixelwise(f32)
def _intruding(odds: Real, settled: bool, weight: Real) -> Real:
    return f32(0) if settled else weight * max(f32(-1) - odds, f32(0))
