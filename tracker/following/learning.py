"""What a frame teaches about an object."""

from dataclasses import replace

import numpy as np

from tracker.elementary import logistic
from tracker.following.appearance import tally
from tracker.following.evolution import Draft
from tracker.following.target import BODY, LONGEST_TENURE, Target
from tracker.following.window import shift
from tracker.pixelwise import Real, pixelwise
from tracker.results import UNCERTAIN
from tracker.tuning import Tuning

f32 = np.float32
_SHARPNESS = 1.5
"""The log-odds of belief for each nat of level."""
_SURE = 0.5
"""In nats: only pixels this far from the contour's level are learned from."""
_WHOLE = 0.85
"""Below this share of its usual area, an object is taken to be partly hidden."""
_FADING, _FADING_WHEN_HIDDEN = 0.7, 0.96
"""What a frame leaves of a part of the body that is not seen."""
_AREA_RATE = 0.04
"""How fast the usual area follows the present one: slowly, since that may be hidden or leak."""
_CROWD = 3
"""So many objects learn half as often and twice as much, which saves estimating their densities."""


def remember(draft: Draft, confidence: float, tuning: Tuning) -> Target:
    target, seen, evidence, level = draft
    inside = level > 0
    area = np.count_nonzero(inside) * seen.window.scale**2
    fading = _FADING if area > _WHOLE * target.area else _FADING_WHEN_HIDDEN
    belief, body, tenure = _remembered(level, seen.body, seen.tenure, fading)
    not_background = seen.taken | evidence.moving_along
    appearance = target.appearance
    turns = 2 if target.crowd >= _CROWD else 1
    if confidence >= UNCERTAIN and target.age % (turns * tuning.learning_interval) == 0:
        counts = tally(evidence.appearance, level > _SURE, (level < -_SURE) & ~not_background)
        appearance = appearance.taught(
            counts, [1 - (1 - rate) ** turns for rate in tuning.learning_rates]
        )
    backdrop = evidence.backdrop.taught(seen.colors, inside | not_background, tuning.backdrop_rate)

    # A sliver of an object says little about how the whole is moving or growing.
    in_sight = min(2 * area / target.area, 1)
    (a, b, _), (c, d, _), _ = seen.own_motion.tolist()
    usual = target.area / min(max(a * d - b * c, 0.9), 1.1) ** in_sight
    from_frame = seen.window.from_frame
    x0, y0, x1, y1 = seen.window.extent_of(inside).tolist()
    middle = np.array([(x0 + x1) / 2, (y0 + y1) / 2, 1])
    velocity = (middle - seen.before.to_frame @ seen.own_motion @ from_frame @ middle)[:2]
    return replace(
        target,
        window=seen.window,
        belief=belief,
        body=body,
        tenure=tenure,
        extent=seen.window.extent_of(body > BODY),
        area=usual + (area - usual) * _AREA_RATE * in_sight**2,
        velocity=target.velocity + (velocity - target.velocity) * in_sight,
        camera=seen.background_before.to_frame @ from_frame,
        exposure=seen.next_exposure,
        appearance=appearance,
        backdrop=backdrop,
        confidence=confidence,
        age=target.age + 1,
        frames_lost=0,
    )


@pixelwise(f32, f32, f32)
def _remembered(level: Real, body: Real, tenure: Real, fading: Real) -> tuple[Real, Real, Real]:
    """A pixel's belief, and its share in the body and its tenure after this frame."""
    belief = logistic(f32(_SHARPNESS) * level)
    if level > 0:
        return belief, f32(1), min(tenure + f32(1), f32(LONGEST_TENURE))
    return belief, max(body * fading - f32(1e-4), f32(0)), f32(0)


def coast(target: Target) -> Target:
    """An object that was not seen keeps to its course, and fades."""
    return replace(
        target,
        window=target.window.moved(shift(*target.velocity)),
        belief=np.zeros_like(target.belief),
        body=target.body * f32(_FADING_WHEN_HIDDEN),
        extent=target.extent + np.tile(target.velocity, 2),
        confidence=min(target.confidence, UNCERTAIN),
        frames_lost=target.frames_lost + 1,
    )
