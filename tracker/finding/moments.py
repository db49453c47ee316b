"""What one moment of a video shows: what moves in it, and what is not usually there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Image, Mask, Shape
from tracker.flow import optical_flow
from tracker.following.colors import colors_of
from tracker.following.frame import eight_bits, tonal_range
from tracker.following.motion import Flow
from tracker.following.window import inverse, warp
from tracker.picture import checked_image

f32 = np.float32
_BLACK = 20
"""In gray levels: added before taking logarithms, so that noise in the dark stays small."""
_OPPONENTS = np.array([[0.2, 0.5, 0.3], [-1, 0.5, 0.5], [0, -1.5, 1.5]], f32)
"""From log BGR to lightness, yellowness and redness. Shading changes only the first."""
_SAME_COLOR = 0.15
"""In those units: the distance at which a pixel is half unlike another."""
_SLOWEST = 0.8
"""In pixels over the root of seconds: slower motion is mostly the flow's own error."""
_CAMERA_TOLERANCE = 0.5
"""In pixels: how closely the background follows one affine map."""


class Moment(NamedTuple):
    """A frame and a few frames near it, all of them from `shrink`."""

    index: int  # type: ignore[assignment]  # hides tuple.index
    picture: Array
    nearby: Sequence[tuple[float, Array]]
    """How many seconds away each is, and its picture."""


@dataclass(frozen=True)
class Motion:
    """How a moment's pixels move against the camera."""

    vectors: Floats
    """(height, width, 2 for each nearby frame)."""
    speed: Floats
    """On a log scale, from 0."""
    proof: Floats
    """In gray levels: how much better the flow explains a pixel than the camera's motion does."""

    @classmethod
    def of(cls, moment: Moment) -> "Motion":
        gray = cv2.cvtColor(moment.picture, cv2.COLOR_BGR2GRAY)
        vectors, proofs = [], []
        for seconds, picture in moment.nearby:
            other = cv2.cvtColor(exposed_like(moment.picture, picture), cv2.COLOR_BGR2GRAY)
            flow = Flow(optical_flow(gray, other))
            shifts = (_camera(flow) - np.eye(3))[:2]
            camera = Flow(np.asarray(cv2.transform(positions(gray.shape), shifts), f32))
            # Hands turn back all the time, so they stray as the root of time, like a random walk.
            vectors.append((flow.vectors - camera.vectors) / f32(abs(seconds) ** 0.5))
            by_camera, by_flow = (
                cv2.absdiff(gray, f.carry(other, cv2.BORDER_REPLICATE)) for f in (camera, flow)
            )
            proofs.append(by_camera.astype(f32) - by_flow)
        speeds = [np.log1p(length(each) / f32(_SLOWEST)) for each in vectors]
        return cls(np.dstack(vectors), np.mean(speeds, axis=0), np.max(proofs, axis=0))


class Background:
    """The background model: what each place looked like on every one of some moments.

    A median would take in a hand that mostly rests. Comparing with all the moments does not.
    """

    def __init__(self, pictures: Sequence[Array]) -> None:
        self._reference = pictures[len(pictures) // 2]
        self._views = [self._aligned(picture)[0] for picture in pictures]

    def colors(self, picture: Array) -> Floats:
        """(height, width, 3): lightness, yellowness and redness, at one exposure for all."""
        levels = exposed_like(self._reference, picture).astype(f32)
        return np.asarray(cv2.transform(cv2.log(levels + _BLACK), _OPPONENTS))

    def rarity(self, picture: Array) -> Floats:
        """(height, width): the share of the moments on which a pixel's place looked different."""
        colors, camera = self._aligned(picture)
        unlike: Floats = np.zeros(colors.shape[:2], f32)
        for view in self._views:
            distance = cv2.transform(np.square(view - colors), np.ones((1, 3)))
            unlike += distance / (distance + f32(_SAME_COLOR**2))
        unlike /= max(len(self._views) - 1, 1)
        return warp(unlike, inverse(camera), colors.shape[:2], cv2.BORDER_REPLICATE)

    def _aligned(self, picture: Array) -> tuple[Floats, Array]:
        flow = optical_flow(self._reference, exposed_like(self._reference, picture), finest=1)
        camera = _camera(Flow(flow))
        return warp(self.colors(picture), camera, flow.shape[:2], cv2.BORDER_REPLICATE), camera


def shrink(image: Image, pixels: int) -> Array:
    """Any frame as 8-bit BGR of about so many pixels, so that no constant depends on its size."""
    height, width = image.shape[:2]
    scale = (pixels / (height * width)) ** 0.5
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    small = checked_image(resized(image, size[::-1]))
    levels = eight_bits(small, tonal_range(small))
    return np.ascontiguousarray(np.broadcast_to(levels, (*levels.shape[:2], 3)))


def colors_in(picture: Array) -> Array:
    """The luma and chroma of a picture from `shrink`."""
    return colors_of(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), 1.0)


def resized(image: Array, shape: Shape) -> Array:
    method = cv2.INTER_AREA if shape[0] < image.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(image, shape[::-1], interpolation=method)


def exposed_like(model: Array, picture: Array) -> Array:
    """A picture brightened to match another, since cameras adjust whenever a hand comes close."""
    ours, theirs = (each[::6, ::6, 1] + 1.0 for each in (picture, model))
    return cv2.convertScaleAbs(picture, alpha=float(np.median(theirs / ours)))


def positions(shape: Sequence[int]) -> Floats:
    """(height, width, 2): every pixel's x and y."""
    return np.dstack(np.meshgrid(np.arange(shape[1], dtype=f32), np.arange(shape[0], dtype=f32)))


def length(vectors: Array) -> Floats:
    return np.asarray(cv2.magnitude(vectors[..., 0], vectors[..., 1]))


def overlap(first: Mask, second: Mask) -> float:
    """Intersection over union; 0 if both are empty."""
    return float(np.count_nonzero(first & second) / (np.count_nonzero(first | second) or 1))


def _camera(flow: Flow) -> Array:
    return flow.fit(np.ones(flow.vectors.shape[:2], bool), _CAMERA_TOLERANCE)
