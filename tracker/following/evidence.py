"""The speed of the contour at each pixel of a window: the method's force, memory and a prior."""

from dataclasses import dataclass

import cv2
import numpy as np

from tracker.arrays import Floats, Mask
from tracker.densities import FeatureImage
from tracker.elementary import clipped
from tracker.features import feature_images
from tracker.following.appearance import appearance_features
from tracker.following.backdrop import Backdrop
from tracker.following.frame import Frame
from tracker.following.motion_cues import motion_cues
from tracker.following.prediction import Prediction
from tracker.following.recipe import Recipe
from tracker.following.smoothing import smooth_within_edges
from tracker.following.target import Target
from tracker.pixelwise import Real, pixelwise
from tracker.region import Region

f32 = np.float32
_NEWCOMER = 1.5
"""The tenure, in frames, up to which a pixel is left out of the object's fresh densities."""
_KEYFRAME_FADING = 0.8
"""What each frame leaves of a keyframe's hold."""


@dataclass(frozen=True)
class Evidence:
    speed: Floats
    appearance: list[FeatureImage]
    backdrop: Backdrop
    moving_along: Mask
    """Pixels that move with the object. If outside, they may be parts that it has missed."""


def weigh(target: Target, seen: Prediction, previous: Frame, recipe: Recipe) -> Evidence:
    tuning = recipe.tuning
    appearance = appearance_features(seen.colors, target.appearance.palette, seen.inside)
    region = _joint_region(target, seen, appearance, recipe)
    backdrop = target.backdrop.carried(seen.background_before, seen.window)
    motion = motion_cues(target, seen, previous, region, recipe)

    speed = f32(tuning.force) * recipe.force.everywhere(region) + motion.speed
    if recipe.motion and tuning.backdrop:
        speed += f32(tuning.backdrop) * backdrop.speed(seen.colors, seen.inside, region.outside)
    speed += f32(tuning.inertia * motion.stillness**2) * motion.believable * seen.belief
    speed -= f32(tuning.distance) * seen.remoteness + f32(tuning.bias)
    if tuning.reach:
        speed = smooth_within_edges(speed, seen.colors, tuning.reach, tuning.contrast)

    # Added after the smoothing, so that thin parts of a trusted outline survive it.
    hold = tuning.keyframe_hold * _KEYFRAME_FADING**target.age
    hold += tuning.rest_hold * motion.stillness**8
    speed = _held(speed, seen.belief, motion.believable, round(hold, 3))
    return Evidence(speed, appearance, backdrop, motion.moving_along)


@pixelwise(f32)
def _held(speed: Real, belief: Real, believable: Real, hold: Real) -> Real:
    return speed + hold * believable * clipped(f32(6) * belief - f32(3), -1, 1)


def _joint_region(
    target: Target, seen: Prediction, appearance: list[FeatureImage], recipe: Recipe
) -> Region:
    """The carried outline over the joint features, of which motion is the last."""
    outside = ~(seen.inside | seen.taken)
    fresh: list[FeatureImage] = []
    if recipe.other_features:
        picture = cv2.cvtColor(seen.colors[..., :3], cv2.COLOR_YCrCb2BGR).astype(f32)
        joint = recipe.settings.densities == "joint"
        fresh += feature_images(picture, recipe.other_features, -seen.flow.vectors, joint=joint)
    if recipe.motion:
        fresh.append(seen.flow.relative_to(seen.background_motion))
    # Pixels that have only just come in would vouch for themselves.
    features, densities = (
        fresh,
        Region(fresh, seen.inside & (seen.tenure > _NEWCOMER), outside).densities,
    )
    if recipe.looks:
        features = appearance + features
        densities = target.appearance.densities(appearance, recipe.tuning.recent_shares) + densities
    region = Region(features, seen.inside, outside)
    region.densities = densities
    return region
