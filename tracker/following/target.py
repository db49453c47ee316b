"""All that the tracker knows about one object. Plain data: arrays and numbers."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.following.appearance import Appearance, appearance_features, palette_for, tally
from tracker.following.backdrop import Backdrop
from tracker.following.frame import Frame
from tracker.following.window import Window, shift
from tracker.results import ObjectResult
from tracker.tuning import Tuning

BODY = 0.25
"""A hidden part counts as the object's until it has faded to this."""
SETTLED, LONGEST_TENURE = 4.5, 6.5
"""In frames: the tenure after which a pixel is surely the object's, and the most that is kept."""
NOTHING = np.zeros((0, 0), bool)
_BRIGHT, _MOST_GAIN = 200, 4
"""A dim keyframe is brightened until its highlights reach this level, by at most this much."""
_CROWD_BUDGET, _MOST_THINNING, _ENOUGH_PIXELS = 1.2, 4.0, 2000
"""A crowd shares the pixels of so many lone objects. None gets fewer by more than this factor,
which refining the border makes up for, or fewer than are enough to outline it."""
_LARGE_AREA, _LARGE_IN_A_CROWD = 9_000, 9_000
"""An object of more pixels than the first gets a window of the second, unless it is alone."""
_LEAST_MARGIN = 16
"""In pixels of the frame."""


@dataclass(frozen=True)
class Target:
    window: Window
    belief: Floats
    """How likely each pixel of the window was to be the object's, on the last frame."""
    body: Floats
    """The same, with the parts that have lately been hidden."""
    tenure: Floats
    """For how many frames each pixel has been the object's, up to `LONGEST_TENURE`."""
    extent: Array
    """(x0, y0, x1, y1) of the object in the frame, hidden parts included."""
    area: float
    """Its usual area, in pixels of the frame."""
    build: Array
    """The variances of its pixels' x and y on the keyframe, over its area there."""
    velocity: Array
    """(dx, dy) a frame."""
    camera: Array
    """3x3: from a place in the frame to where the background there was a frame earlier."""
    exposure: float
    """The gain that keeps the object's light as it was made on the keyframe."""
    appearance: Appearance
    backdrop: Backdrop
    bystanders: Mask
    """What `search` has ruled out, over the whole frame; empty while the object is in sight."""
    shot: Array
    """A thumbnail of the shot that the object is in, while the video has cut away from it."""
    crowd: int
    """How many objects there were on its keyframe."""
    confidence: float = 1.0
    age: int = 0
    """Frames followed since the keyframe."""
    frames_lost: int = 0

    @classmethod
    def marked(
        cls, own: ObjectResult, others: list[ObjectResult], frame: Frame, tuning: Tuning
    ) -> "Target":
        """An object as a keyframe shows it."""
        assert own.box is not None
        extent = np.array([*own.box], float)
        crowd = len(others) + 1
        window = window_for(extent, frame, tuning, crowd, own.area)
        belief = coverage([own], window)
        inside = belief >= min(0.5, belief.max())
        covered = inside | (coverage(others, window) > 0.5)
        exposure = float(
            np.clip(_BRIGHT / (np.percentile(frame.bgra(window)[..., :3], 99) + 1), 1, _MOST_GAIN)
        )
        colors = frame.colors(window, exposure)
        palette = palette_for(colors, inside)
        counts = tally(appearance_features(colors, palette, inside), inside, ~covered)
        moments = cv2.moments(own.patch.view(np.uint8), binaryImage=True)
        return cls(
            window=window,
            belief=belief,
            body=belief,
            tenure=belief * LONGEST_TENURE,
            extent=extent,
            area=own.area,
            build=np.array([moments["mu20"], moments["mu02"]]) / own.area**2 + 1 / own.area,
            velocity=np.zeros(2),
            camera=np.eye(3),
            exposure=exposure,
            appearance=Appearance(palette, counts, counts),
            backdrop=Backdrop.unknown(window).taught(colors, covered, 1.0),
            bystanders=NOTHING,
            shot=NOTHING,
            crowd=crowd,
        )


def window_for(extent: Array, frame: Frame, tuning: Tuning, crowd: int, area: float) -> Window:
    """The window in which an object of this extent is worked on."""
    x0, y0, x1, y1 = extent.tolist()
    margin = _LEAST_MARGIN + tuning.margin * math.sqrt((x1 - x0) * (y1 - y0))
    thinning = min(crowd / _CROWD_BUDGET, _MOST_THINNING, area / _ENOUGH_PIXELS)
    pixels = tuning.pixels
    if crowd > 1 and area > _LARGE_AREA:
        pixels = min(pixels, _LARGE_IN_A_CROWD)
    return Window.around(extent, margin, frame.shape, pixels, math.sqrt(max(thinning, 1)))


def coverage(objects: list[ObjectResult], window: Window) -> Floats:
    """The share of each of a window's pixels that some objects cover."""
    total = np.zeros(window.shape, np.float32)
    for result in objects:
        if box := result.box:
            side = int(window.scale) | 1
            patch = np.pad(result.patch, side).astype(np.float32)
            source = Window(shift(box.x0 - side, box.y0 - side), *patch.shape)
            total += window.take(cv2.blur(patch, (side, side)), source)
    return total
