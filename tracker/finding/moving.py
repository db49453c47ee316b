"""The main moving objects of a video, and the frames on which each shows best."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.finding.moments import overlap
from tracker.finding.saliency import Burst

_LEAST_AREA = 12
"""In pixels of a burst's stills."""
_LEAST_PROOF = 0.014
"""Of a trail: its `Still.proof` above a half, times its clarity. Noise and flicker have less."""
_INSIDE = 0.55
"""The saliency above which a pixel is part of a patch."""
_STRICT, _LAX, _LAX_REACH = 0.7, 0.3, 6
"""Two other thresholds for a patch, and how many pixels beyond it the lower one may reach."""
_FRINGE = 0.25
"""A patch with more of its border on a stronger one is a piece of that."""
_HALO = 3
"""In pixels: how much about a patch is taken out with it."""
_LINKED = 0.3
"""The overlap with a patch on the frame before that makes a patch the same thing."""
_LEAST_FRAMES = 4
"""A thing that is seen on fewer frames in a row leaves no trail."""
_ALIKE = 0.75
"""The Bhattacharyya coefficient of colours above which two trails may be of one object."""
_LOOKS, _RIVALS = 8, 10
"""How many trails say what an object looks like, and how many objects vie for each id."""
_MINOR = 0.03
"""An object with less than this share of the main one's weight is not worth following."""
_WORTH_A_KEYFRAME = 0.6
"""The share of an object's best clarity that a further keyframe needs."""


class Patch(NamedTuple):
    """What stands out on one frame."""

    saliency: Floats
    mask: Mask


class Trail(NamedTuple):
    """One thing through some frames of a burst, kept as its clearest frame."""

    frames: set[int]
    weight: float
    """How much it moves, over all its pixels and frames."""
    colors: Array
    proof: float
    clarity: float
    frame: int
    level: Floats
    """Positive inside it on that frame."""


class Mover:
    """One object: its trails, the weightiest first."""

    def __init__(self, trail: Trail) -> None:
        self.trails, self.frames = [trail], set(trail.frames)

    @property
    def weight(self) -> float:
        return sum(trail.weight for trail in self.trails)

    def resembles(self, trail: Trail) -> bool:
        looks = self.trails[:_LOOKS]
        return any(np.sqrt(own.colors * trail.colors).sum() > _ALIKE for own in looks)

    def keyframes(self) -> dict[int, Floats]:
        bar = _WORTH_A_KEYFRAME * max(trail.clarity for trail in self.trails)
        return {trail.frame: trail.level for trail in self.trails if trail.clarity >= bar}


def trails_in(burst: Burst, frames: Sequence[int], count: int) -> list[Trail]:
    """The trails of up to `count` things a frame. `frames` numbers the burst's pictures."""
    chains: list[dict[int, Patch]] = []
    for i, patches in enumerate(_patches(burst, count)):
        for patch in patches:
            fits = [
                (_fit(burst, chain, i, patch), n)
                for n, chain in enumerate(chains)
                if i not in chain
            ]
            fit, best = max(fits, default=(0, 0))
            if fit > _LINKED:
                chains[best][i] = patch
            else:
                chains.append({i: patch})
    lasting = (chain for chain in chains if len(chain) >= min(_LEAST_FRAMES, len(frames)))
    trails = (_trail(burst, frames, chain) for chain in lasting)
    return [trail for trail in trails if (trail.proof - 0.5) * trail.clarity > _LEAST_PROOF]


def main_movers(trails: Iterable[Trail], count: int) -> list[Mover]:
    """Up to `count` objects, the one that moves most first."""
    movers: list[Mover] = []
    for trail in sorted(trails, key=lambda trail: -trail.weight):
        alike = [mover for mover in movers if mover.resembles(trail)]
        free = [mover for mover in alike if mover.frames.isdisjoint(trail.frames)]
        if not free and len(movers) < _RIVALS * count:
            movers.append(Mover(trail))
        elif free and (len(alike) == 1 or count == 1):  # twins are left to the tracker
            free[0].trails.append(trail)
            free[0].frames |= trail.frames
    movers.sort(key=lambda mover: -mover.weight)
    return [mover for mover in movers[:count] if mover.weight > _MINOR * movers[0].weight]


def _patches(burst: Burst, count: int) -> list[list[Patch]]:
    """Each frame's patches. Taking each out lets a slower or fainter one stand out next."""
    taken = [np.zeros(still.speed.shape, bool) for still in burst.stills]
    found: list[list[Patch]] = [[] for _ in taken]
    for _ in range(count):
        for i, saliency in enumerate(burst.saliency(taken)):
            _, labels = cv2.connectedComponents((saliency > _INSIDE).view(np.uint8))
            masses = np.bincount(labels.ravel(), saliency.ravel() * (labels.ravel() > 0))
            mask = labels == masses.argmax()
            if masses.max() >= _LEAST_AREA:
                if taken[i][_grown(mask, 1) & ~mask].mean() < _FRINGE:
                    found[i].append(Patch(saliency, mask))
                taken[i] |= _grown(mask, _HALO)
    return found


def _fit(burst: Burst, chain: dict[int, Patch], i: int, patch: Patch) -> float:
    """How well a patch on frame `i` overlaps the chain's patch of the frame before."""
    if i - 1 not in chain:
        return 0.0
    carried = burst.stills[i].behind.carry(chain[i - 1].mask.astype(np.float32))
    return overlap(carried > 0.5, patch.mask)


def _trail(burst: Burst, frames: Sequence[int], chain: dict[int, Patch]) -> Trail:
    """A frame is clear if its outline is sharp, of the usual size and like its neighbours'."""
    steps = [_fit(burst, chain, i, patch) for i, patch in chain.items()][1:]
    steady = np.convolve(np.pad(steps, 2, mode="edge"), np.ones(4) / 4, mode="valid")
    areas = np.array([np.count_nonzero(patch.mask) for patch in chain.values()])
    usual = np.minimum(areas / np.median(areas), 1)
    sharp = [_sharpness(patch) for patch in chain.values()]
    clarity = steady * np.sqrt(usual) * sharp
    best = list(chain)[clarity.argmax()]
    cells = np.concatenate([burst.color_cells[i][patch.mask] for i, patch in chain.items()])
    speed = np.mean([burst.stills[i].speed[patch.mask].mean() for i, patch in chain.items()])
    saliency, mask = chain[best]
    return Trail(
        frames={frames[i] for i in chain},
        weight=float(areas.sum() * np.sqrt(speed) * clarity.mean()),
        colors=np.bincount(cells, minlength=Burst.COLORS) / len(cells),
        proof=float(np.mean([burst.stills[i].proof[p.mask].mean() for i, p in chain.items()])),
        clarity=float(clarity.max()),
        frame=frames[best],
        level=np.where(mask, saliency - _INSIDE, -np.abs(saliency - _INSIDE)),
    )


def _sharpness(patch: Patch) -> float:
    """How little the outline depends on the threshold."""
    near = _grown(patch.mask, _LAX_REACH)
    return overlap(patch.mask & (patch.saliency > _STRICT), near & (patch.saliency > _LAX))


def _grown(mask: Mask, pixels: int) -> Mask:
    square = np.ones((2 * pixels + 1,) * 2, np.uint8)
    return np.asarray(cv2.dilate(mask.view(np.uint8), square) > 0)
