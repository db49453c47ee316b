"""The warm start: an object's last outline, carried to this frame by the flow."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.flow import gray_flow
from tracker.following.colors import colors_of
from tracker.following.frame import Frame, switched_light
from tracker.following.motion import Flow
from tracker.following.target import Target, window_for
from tracker.following.template import slide
from tracker.following.window import Window, shift
from tracker.tuning import Tuning

_TEMPLATE_PIXELS = 400
_SEARCH_SHARE = 0.07
"""How far from its course an object is looked for, as a share of the frame's longer side."""
_SWERVE_COST = 0.1
"""What the largest departure from the course adds to a mismatch that runs from 0 to 1."""
_CLEARANCE = 3
"""In pixels of the window: nearer to an object than this, flow is not the background's."""
_FLICKER = 0.004
"""A smaller change of light in a frame is ignored, so that errors cannot add up."""
_MOST_EXPOSURE = 8
_NEAR, _FARTHEST = 0.15, 3.0
"""A step of remoteness as a share of the object's size, and the most steps that count."""
_BACKGROUND_TOLERANCE, _OBJECT_TOLERANCE = 0.5, 1.0
"""In pixels of the window: how far flow may depart from an affine motion and still follow it."""
_STANDSTILL = np.eye(2, 3)


@dataclass(frozen=True)
class Prediction:
    """An object's window on this frame, and the frame before as seen from there."""

    window: Window
    picture: Array
    """The window's pixels as the frame has them."""
    exposure: float
    colors: Array
    flow: Flow
    before: Window
    """The window that the flow points into, on the frame before."""
    colors_before: Array
    colors_carried: Array
    belief: Floats
    """The last belief, carried by the flow."""
    inside: Mask
    remoteness: Floats
    """The distance from `inside`, in steps that suit the object's size, up to a few."""
    clear: Mask
    """Pixels well away from every object."""
    body: Floats
    """The object with its hidden parts, moved as one."""
    taken: Mask
    """Other objects' pixels."""
    tenure: Floats
    """The shorter of a pixel's tenures, as carried by the flow and by the object as one body."""
    own_motion: Array
    """3x3, from `window` to `before`."""
    background_motion: Array

    @cached_property
    def background_before(self) -> Window:
        """Where the background behind the window lay on the frame before."""
        return self.before.through(self.background_motion)

    @cached_property
    def next_exposure(self) -> float:
        """The exposure that undoes a change of light which the object and its background share."""
        changes, pictures = [0.0], (self.colors[::2], self.colors_carried[::2])
        for side in (self.inside[::2], self.clear[::2]):
            now, before = (cv2.mean(picture, side.view(np.uint8))[0] for picture in pictures)
            changes.append(math.log((before + 1) / (now + 1)))
        shared = sorted(changes)[1]
        exposure = self.exposure * math.exp(shared) if abs(shared) > _FLICKER else self.exposure
        return min(max(exposure, 1 / _MOST_EXPOSURE), _MOST_EXPOSURE)


def predict(
    target: Target, rivals: list[Target], previous: Frame, frame: Frame, tuning: Tuning
) -> Prediction:
    exposure = target.exposure * switched_light(previous, frame)
    step = _likeliest_step(target, previous, frame, exposure)
    window = window_for(
        target.extent + np.concatenate([step, step]), frame, tuning, target.crowd, target.area
    )
    before = window.moved(shift(*-step))
    picture = frame.bgra(window)
    colors, colors_before = colors_of(picture, exposure), previous.colors(before, target.exposure)
    camera = before.from_frame.dot(target.camera).dot(window.to_frame)
    lumas = cv2.extractChannel(colors, 0), cv2.extractChannel(colors_before, 0)
    flow = Flow(gray_flow(*lumas, guesses=[_STANDSTILL, camera[:2]]))

    def carried(image: Floats, source: Window) -> Floats:
        return flow.carry(image, onto=before.onto(source))

    belief = carried(target.belief, target.window)
    inside, taken = belief > 0.5, np.zeros(window.shape, bool)
    for rival in rivals:
        if before.overlaps(rival.extent):
            taken |= carried(rival.belief, rival.window) > 0.5
    distance = cv2.distanceTransform((~inside).view(np.uint8), cv2.DIST_L2, 3)
    clear = (distance > _CLEARANCE) & ~taken
    own_motion = flow.fit(inside, _OBJECT_TOLERANCE)
    as_one = before.through(own_motion)
    return Prediction(
        window=window,
        picture=picture,
        exposure=exposure,
        colors=colors,
        flow=flow,
        before=before,
        colors_before=colors_before,
        colors_carried=flow.carry(colors_before, cv2.BORDER_REPLICATE),
        belief=belief,
        inside=inside,
        remoteness=np.minimum(
            distance / (_NEAR * math.sqrt(np.count_nonzero(inside)) + 2), _FARTHEST
        ),
        clear=clear,
        body=as_one.take(target.body, target.window),
        taken=taken & ~inside,
        tenure=np.minimum(
            carried(target.tenure, target.window), as_one.take(target.tenure, target.window)
        ),
        own_motion=own_motion,
        background_motion=flow.fit(clear, _BACKGROUND_TOLERANCE),
    )


@cache
def _swerve(reach: int) -> Array:
    offsets = np.arange(-reach, reach + 1)
    costs: Array = np.hypot(offsets[:, None], offsets) * (_SWERVE_COST / reach)
    return costs


def _likeliest_step(target: Target, previous: Frame, frame: Frame, exposure: float) -> Array:
    """(dx, dy): where the object's pixels, slid together, match best. It may outrun the flow."""
    size = target.extent[2:] - target.extent[:2]
    window = Window.over(target.extent, max(np.sqrt(size.prod() / _TEMPLATE_PIXELS), 2))
    own = window.take(target.belief, target.window) > 0.6
    reach = min(max(int(_SEARCH_SHARE * max(frame.shape) / window.scale), 6), 15)
    ahead = window.moved(shift(*target.velocity)).padded(reach)
    template = previous.colors(window, target.exposure)
    costs = slide(template, own, frame.colors(ahead, exposure)) + _swerve(reach)
    row, column = divmod(int(costs.argmin()), len(costs))
    step: Array = target.velocity + np.array([column - reach, row - reach]) * window.scale
    return step.round()
