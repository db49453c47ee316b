"""What one frame of a burst and its two neighbours say about each pixel's motion."""

from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats
from tracker.compiled import kernel
from tracker.finding.moments import colors_in, exposed_like, length, positions, resized
from tracker.flow import optical_flow
from tracker.following.motion import Flow
from tracker.following.smoothing import smooth_within_edges

f32 = np.float32
EDGE_CONTRAST = 20.0
"""In gray levels: the edges that smoothing respects."""
_PROOF_REACH = 4.0
"""In pixels: how far the proof is smoothed."""
_NOISE = 2
"""In gray levels, summed over the channels."""
_CHANNEL_WEIGHTS = np.array([1, 2, 2], f32)
"""Of luma and chroma, in how distinct a colour is."""

_CAMERA_STRIDE = 4
"""In pixels: how far apart the flow is sampled for the camera's."""
_CAMERA_TERMS = (3, 3, 3, 3, 6, 6, 6, 6)
"""How many terms each round of its fit has: affine at first, then quadratic."""
_CENTRE_WEIGHT, _RIM_WEIGHT = 0.1, 0.7
"""What a sample counts at the picture's centre, and the weight above which it is on the rim."""
_LEAST_ERROR = 0.001
"""In square pixels: keeps the weights finite where the fit is perfect."""
_RIDGE = 1e-3
"""Keeps the fit solvable on a picture of very few samples."""


class Still(NamedTuple):
    """One frame of a burst, at half the size that its flow was solved at."""

    colors: Array
    ahead: Flow
    behind: Flow
    speed: Floats
    """In pixels a frame, against the camera."""
    enclosed: Floats
    """How much the flow changes on any way to the picture's edge. Parallax changes it little."""
    distinct: Floats
    """The same for the colours."""
    proof: Floats
    """From 0 to 1, and above a half where the flow explains a pixel better than the camera does."""


def still_of(picture: Array, following: Array, previous: Array) -> Still:
    """Each cue is the lesser of two, since what is covered or uncovered shows one way only."""
    shape = (picture.shape[0] + 1) // 2, (picture.shape[1] + 1) // 2
    colors = colors_in(resized(picture, shape))
    flows, cues = [], []
    for other in (exposed_like(picture, following), exposed_like(picture, previous)):
        flow = Flow(resized(optical_flow(picture, other), shape) * f32(0.5))
        camera = Flow(_camera_flow(flow.vectors))
        own = cv2.medianBlur(flow.vectors - camera.vectors, 3)
        theirs = colors_in(resized(other, shape))
        by_camera, by_flow = (_mismatch(colors, theirs, each) for each in (camera, flow))
        flows.append(flow)
        cues.append([length(own), _barrier(own), by_camera / (by_camera + by_flow)])
    speed, enclosed, proof = np.min(cues, axis=0)
    distinct = _barrier(cv2.medianBlur(colors, 3)[..., :3] * _CHANNEL_WEIGHTS)
    proof = smooth_within_edges(proof, colors, _PROOF_REACH, EDGE_CONTRAST)
    return Still(colors, flows[0], flows[1], speed, enclosed, distinct, proof)


def _mismatch(ours: Array, theirs: Array, flow: Flow) -> Array:
    """How far each pixel's colour is from the one that a flow leads to, plus the noise."""
    differences = cv2.absdiff(ours, flow.carry(theirs, cv2.BORDER_REPLICATE))
    return cv2.transform(differences, np.ones((1, 4))) + f32(_NOISE)


def _camera_flow(flow: Floats) -> Floats:
    """The smooth flow that most pixels follow, those near the edge above all.

    It is quadratic, which is how a plane such as the ground moves past a travelling camera.
    """
    size = np.array(flow.shape[1::-1], f32)
    x, y = ((2 * positions(flow.shape) + 1) / size - 1).transpose(2, 0, 1)
    terms = np.dstack([np.ones_like(x), x, y, x * x, x * y, y * y])
    samples = np.s_[::_CAMERA_STRIDE, ::_CAMERA_STRIDE]
    rows, seen = terms[samples].reshape(-1, 6).astype(float), flow[samples].reshape(-1, 2)
    outward = np.abs(rows[:, 1:3]).max(axis=1) ** 2 + _CENTRE_WEIGHT
    misses = seen - np.median(seen[outward > _RIM_WEIGHT], axis=0)
    for count in _CAMERA_TERMS:
        errors, used = np.square(misses).sum(axis=1), rows[:, :count]
        weighted = used.T * (outward / (1 + errors / (2 * np.median(errors) + _LEAST_ERROR)) ** 2)
        fit = np.linalg.solve(weighted @ used + _RIDGE * np.eye(count), weighted @ seen)
        misses = seen - used @ fit
    return np.asarray(terms @ fit.astype(f32))


def _barrier(image: Array) -> Floats:
    """The minimum barrier distance: the least range of values on a way to the picture's edge."""
    squares = np.zeros(image.shape[:2], f32)
    squares[1:-1, 1:-1] = np.inf
    _lower_barriers(image, image.copy(), image.copy(), squares)
    return np.sqrt(squares)


@kernel
def _lower_barriers(image: Array, lowest: Array, highest: Array, squares: Floats) -> None:
    """Scan to and fro, keeping each pixel's best way so far and the extremes along it."""
    height, width, depth = image.shape
    for step in (1, -1, 1, -1):
        for row in range(1, height - 1):
            for column in range(1, width - 1):
                y, x = (row, column) if step > 0 else (height - 1 - row, width - 1 - column)
                for v, u in ((y - step, x), (y, x - step)):
                    square = f32(0)
                    for k in range(depth):
                        here = image[y, x, k]
                        square += (max(highest[v, u, k], here) - min(lowest[v, u, k], here)) ** 2
                    if square < squares[y, x]:
                        squares[y, x] = square
                        for k in range(depth):
                            highest[y, x, k] = max(highest[v, u, k], image[y, x, k])
                            lowest[y, x, k] = min(lowest[v, u, k], image[y, x, k])
