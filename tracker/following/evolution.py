"""Moving each contour from its warm start, and dividing the pixels that several claim.

A *level* is the result: the speed, signed so that it is positive exactly inside the contour.
"""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.following.evidence import Evidence
from tracker.following.prediction import Prediction
from tracker.following.recipe import Recipe
from tracker.following.smoothing import smooth_within_edges
from tracker.following.target import BODY, Target
from tracker.forces import Fixed
from tracker.pixelwise import Real, pixelwise
from tracker.region import Region
from tracker.solvers.convex import Convex
from tracker.solvers.narrow_band import NarrowBand
from tracker.solvers.two_cycle import two_cycles
from tracker.tuning import Tuning

f32 = np.float32
_SWEEPS = 20
"""The most pixels of its window that a contour moves in a frame."""
_SLOW_ROUNDS = 5
"""The rounds in which the other solvers move it about as far."""
_HOLE, _SEED = -0.5, 0.3
"""Speeds, in nats, at which a hole opens in the outline and a hidden part comes back into it."""
_BARELY_INSIDE, _UNREACHED = 0.1, -0.5
_FARTHEST = 8
"""In spreads of the object: a pixel further from its middle is no less its own."""
_CLAIM_OFFSET = 100
"""Added to claims so that 0 can stand for none."""


class Draft(NamedTuple):
    """An object's contour on this frame, and what it was made from."""

    target: Target
    seen: Prediction
    evidence: Evidence
    level: Floats


def evolve(target: Target, seen: Prediction, evidence: Evidence, recipe: Recipe) -> Draft:
    speed = evidence.speed
    if recipe.settings.max_rounds == 0:
        return Draft(target, seen, evidence, 8 * (seen.belief - f32(0.5)))
    start = (seen.inside & (speed > _HOLE)) | ((seen.body > BODY) & (speed > _SEED))
    return Draft(target, seen, evidence, _level(speed, _solve(start, speed, recipe)))


@pixelwise(f32)
def _level(speed: Real, inside: bool) -> Real:
    if inside:
        return max(speed, f32(_BARELY_INSIDE))
    return f32(_UNREACHED) if speed > 0 else speed


def _solve(start: Mask, speed: Floats, recipe: Recipe) -> Mask:
    settings = recipe.settings
    alpha = recipe.tuning.smoothness if settings.smoothness is None else settings.smoothness
    if settings.solver in ("auto", "fast"):
        size = settings.smoothing_size
        return two_cycles(start, speed, sweeps=_SWEEPS, smoothness=alpha, smoothing_size=size)
    solver = {"narrow-band": NarrowBand, "convex": Convex}[settings.solver]
    region, costs = Region([], start), np.full((4, *start.shape), alpha, f32)
    for _ in solver(start, costs).evolve(region, Fixed(speed), _SLOW_ROUNDS):
        pass
    return region.inside & (speed > 4 * _HOLE)  # these solvers stop short of an empty mask


def compete(drafts: Mapping[int, Draft], tuning: Tuning) -> dict[int, Draft]:
    """Give each pixel that is inside several contours to the strongest claim (Darolti, eq. 9).

    Rivals are left out of each other's background, so objects that look alike agree on what is
    foreground. How a pixel moves, whose it was and whose middle is nearer then decide.
    """
    boxes = {i: draft.seen.window.box_of(draft.level > 0) for i, draft in drafts.items()}
    rivals = {i: [j for j in drafts if j != i and boxes[i].meets(boxes[j])] for i in drafts}
    claims = {i: _claim(draft, tuning) for i, draft in drafts.items() if rivals[i]}
    settled = dict(drafts)
    for i, own in claims.items():
        window, level = drafts[i].seen.window, drafts[i].level
        for j in rivals[i]:
            cover = window.take((claims[j] > 0).astype(f32), drafts[j].seen.window)
            theirs = window.take(claims[j], drafts[j].seen.window) / np.maximum(cover, f32(0.5))
            level = np.where((cover > 0.5) & (level > 0), np.minimum(level, own - theirs), level)
        settled[i] = drafts[i]._replace(level=level)
    return settled


def _claim(draft: Draft, tuning: Tuning) -> Floats:
    seen, inside = draft.seen, draft.level > 0
    lead: Array = seen.belief - seen.taken - seen.remoteness / 2
    owned = smooth_within_edges(lead, seen.colors, tuning.reach or 1, tuning.contrast)
    claim = draft.level + f32(tuning.rivalry) * (owned - _eccentricity(draft)) + _CLAIM_OFFSET
    return np.where(inside, claim, f32(0))


def _eccentricity(draft: Draft) -> Floats:
    """How far each pixel is from the middle of the main piece, in the object's usual spreads."""
    _, _, stats, middles = cv2.connectedComponentsWithStats((draft.level > 0).view(np.uint8))
    x, y = middles[1 + stats[1:, cv2.CC_STAT_AREA].argmax()]
    window = draft.seen.window
    across, down = draft.target.build * draft.target.area / window.scale**2
    squared = (np.arange(window.height)[:, None] - y) ** 2 / down
    squared = squared + (np.arange(window.width) - x) ** 2 / across
    return np.asarray(np.minimum(np.sqrt(squared), _FARTHEST), f32)
