"""What a picture's edges say: where a contour is cheap, and how far apart pixels really are."""

import numpy as np

from tracker.arrays import Floats, Mask
from tracker.compiled import inlined, kernel
from tracker.pixelwise import Real, pixelwise

f32 = np.float32
LINKS = ((0, 1), (1, 0), (1, 1), (1, -1))
"""(dy, dx) from a pixel to the neighbours that it is linked with."""
_FAR = f32(1e9)


def contrasts(picture: Floats) -> Floats:
    """(4, height, width): the change of colour a pixel along each of `LINKS`; 0 past the border."""
    changes = np.zeros((4, *picture.shape[:2]), f32)
    _contrasts(picture.ravel(), picture.shape[2], changes)
    return changes


@kernel
def _contrasts(flat: Floats, channels: int, changes: Floats) -> None:
    _, height, width = changes.shape
    for link, (dy, dx) in enumerate(LINKS):
        there = flat[(dy * width + dx) * channels :]
        for y in range(height - dy):
            for x in range(max(-dx, 0), width - max(dx, 0)):
                total = f32(0)
                for channel in range(channels):
                    i = np.uintp((y * width + x) * channels + channel)
                    total += (flat[i] - there[i]) ** 2
                changes[link, y, x] = np.sqrt(total / f32(dy * dy + dx * dx))


def edge_weights(contrast: Floats, typical: float, floor: float) -> Floats:
    """g: near 1 where the picture is flat, and falling to `floor` on contrasts above `typical`."""
    return _weight(contrast.ravel(), float(typical), floor).reshape(contrast.shape)


@pixelwise(f32)
def _weight(contrast: Real, typical: Real, floor: Real) -> Real:
    flatness = f32(1) / (f32(1) + (contrast / typical) ** 2)
    return floor + flatness * np.sqrt(flatness)


def geodesic_distance(seeds: Mask, tolls: Floats) -> Floats:
    """The least sum of the links' tolls on a way from the seeds, by two scans in each direction."""
    distance = np.where(seeds, f32(0), _FAR)
    _scan(tolls, distance)
    return distance


@kernel
def _scan(tolls: Floats, distance: Floats) -> None:
    height, width = distance.shape
    for _ in range(2):
        for y in range(height):
            row = distance[y]
            if y:
                above = distance[y - 1]
                _relax(row, above, tolls[1, y - 1])
                _relax(row[1:], above, tolls[2, y - 1])
                _relax(row[:-1], above[1:], tolls[3, y - 1, 1:])
            _relax(row[1:], row, tolls[0, y])
        for y in range(height - 1, -1, -1):
            row = distance[y]
            if y < height - 1:
                below = distance[y + 1]
                _relax(row, below, tolls[1, y])
                _relax(row[:-1], below[1:], tolls[2, y])
                _relax(row[1:], below, tolls[3, y, 1:])
            across = tolls[0, y]
            for x in range(width - 2, -1, -1):
                row[x] = min(row[x], row[x + 1] + across[x])


@inlined
def _relax(targets: Floats, sources: Floats, tolls: Floats) -> None:
    for i in range(targets.size):
        targets[i] = min(targets[i], sources[i] + tolls[i])
