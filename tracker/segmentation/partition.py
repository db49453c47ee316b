"""A whole picture divided into M regions (Michailovich, section V)."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Labels, Mask, Shape
from tracker.densities import Density, FeatureImage, diffuse
from tracker.forces import Bhattacharyya, Fixed
from tracker.picture import View
from tracker.region import Region
from tracker.segmentation.fitting import NOISE_SMOOTHNESS, Amplified
from tracker.segmentation.job import Job, Scene
from tracker.segmentation.masks import size_of
from tracker.solvers.base import Repeats

MAX_REGIONS = 16
_CIRCLES = 16
"""The grid has about this many circles a side."""
_CIRCLE_RADIUS = 0.45
"""As a share of the distance between two centres."""
_DEALS, _ROUNDS_PER_DEAL = 8, 10
"""How often k-means starts afresh on the circles, and how long it runs each time."""
_ROUNDS, _STEPS = 12, 30
_LARGEST_SIDE = 768
"""Larger photographs are divided on a copy of this size."""
_SOLVED_SIDE = 300
"""And the solver pools pixels until the picture is at most this size."""
_NOBODY = 255


def grid_of_circles(shape: Shape) -> Array:
    """(height, width): the number of each pixel's circle, or −1 between them."""
    pitch = max(round(math.sqrt(math.prod(shape)) / _CIRCLES), 2)
    (row, y), (column, x) = (np.divmod(np.arange(side), pitch) for side in shape)
    centre = (pitch - 1) / 2
    within = np.hypot(y[:, None] - centre, x - centre) <= _CIRCLE_RADIUS * pitch
    return np.where(within, row[:, None] * (column[-1] + 1) + column, -1)


def claims(densities: Sequence[Density]) -> list[Array]:
    """Each region's claim on each cell: −2·log K ∗ Σ_j √(P_j/P_i), which is about log P_i.

    The sum is the part of eq. 35's derivative that depends on the pixel. The rest, −Σ_j B_ij, is
    left out: it makes a region that overlaps all the others swallow a narrower neighbour.
    """
    roots = [np.sqrt(density.mass) for density in densities]
    total = np.sum(roots, axis=0)
    return [
        -2 * np.log(diffuse(total / root, density.bins, density.bandwidths))
        for root, density in zip(roots, densities, strict=True)
    ]


def divide(job: Job, count: int, starts: Sequence[Mask] = ()) -> Labels:
    """Regions numbered from 0. They start from `starts` and the rest, or else a grid of circles."""
    whole = job.picture.whole
    view = View.of(whole, _LARGEST_SIDE / size_of(whole) if job.is_photograph else 1)
    pool = math.ceil(size_of(whole) * view.scale / _SOLVED_SIDE)
    scene = Scene(job, view, job.features, pool)
    if starts:
        labels = np.full(scene.view.shape, _NOBODY if len(starts) == count else count - 1, np.uint8)
        for i, start in enumerate(starts):
            labels[scene.view.shrink(start) > 0] = i
    else:
        labels = _deal_circles(scene.features, count)
    blur = math.sqrt(labels.size) / _CIRCLES / 4
    labels = _best(_evidence(scene, labels, count), blur)
    solvers = [scene.solver(labels == i, NOISE_SMOOTHNESS, _STEPS, edge=None) for i in range(count)]
    limit, seen = job.settings.max_rounds, Repeats()
    for _ in range(limit if solvers[0].is_local else min(limit, _ROUNDS)):
        evidence = _evidence(scene, labels, count)
        blurred = np.stack([cv2.GaussianBlur(image, (0, 0), blur / 2) for image in evidence])
        for i, solver in enumerate(solvers[: 1 if count == 2 else count]):
            region = Region(scene.features, labels == i)
            others = np.delete(np.arange(count, dtype=np.uint8), i)
            rival = np.where(region.inside, others[blurred[others].argmax(axis=0)], labels)
            lead = evidence[i] - np.take_along_axis(evidence, rival[None], 0)[0]
            inside = solver.advance(region, Amplified(Fixed(lead)))
            labels = np.where(inside, np.uint8(i), rival)
        scene.report(Region(scene.features, labels == 0))
        if seen.again(labels):
            break
    return cv2.resize(labels, whole.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)  # type: ignore[return-value]


def _best(evidence: Floats, blur: float) -> Labels:
    blurred = [cv2.GaussianBlur(image, (0, 0), blur) for image in evidence]
    return np.argmax(blurred, axis=0).astype(np.uint8)  # type: ignore[no-any-return]


def _evidence(scene: Scene, labels: Labels, count: int) -> Floats:
    """(count, height, width) in nats: region i advances on region k at the difference of theirs."""
    members = [labels == i for i in range(count)]
    evidence = np.zeros((count, *labels.shape), np.float32)
    pixels = np.arange(labels.size)
    for weight, force in scene.job.far_sighted_force.terms:
        if force != Bhattacharyya():
            regions = (Region(scene.features, own, labels != _NOBODY) for own in members)
            evidence += [weight / 2 * force.everywhere(region) for region in regions]
            continue
        for feature in scene.features:
            densities = [Density.estimate(feature, feature.count(own)) for own in members]
            for image, claim in zip(evidence, claims(densities), strict=True):
                table = claim * (weight / len(scene.features))
                image += feature.look_up(table, pixels).reshape(labels.shape)
    return evidence


def _deal_circles(features: Sequence[FeatureImage], count: int) -> Labels:
    """A grid of circles, dealt to the regions so that circles of like densities go together.

    Dealt in turn, they would give every region the same density, where the flow stands still.
    """
    circles = grid_of_circles(features[0].cells.shape)
    within = circles >= 0
    numbers = np.unique(circles[within], return_inverse=True)[1]
    roots = np.hstack([_root_densities(f, f.cells[within], numbers) for f in features])
    labels = np.full(circles.shape, _NOBODY, np.uint8)
    labels[within] = _cluster(roots @ roots.T, count)[numbers]
    return labels


def _root_densities(feature: FeatureImage, cells: Array, circles: Array) -> Array:
    """Each circle's √P. The product of two is their Bhattacharyya coefficient."""
    total = int(circles.max()) + 1
    counts = np.bincount(circles * feature.size + cells, minlength=total * feature.size)
    bandwidths = feature.bandwidths(len(cells) / total)
    rows = counts.reshape(total, -1).astype(np.float32)
    return np.sqrt([diffuse(row / row.sum(), feature.bins, bandwidths) for row in rows])


def _cluster(likeness: Array, count: int) -> Array:
    """k-means on a matrix of inner products: the best of a few seeded deals."""
    random, best, most = np.random.default_rng(0), np.zeros(len(likeness), int), -math.inf
    own = likeness.diagonal()
    apart = np.maximum(own[:, None] + own - 2 * likeness, 0).astype(np.float64) + 1e-12
    for _ in range(_DEALS):
        centres = [int(random.integers(len(own)))]
        while len(centres) < count:
            gaps = apart[centres].min(axis=0)
            centres.append(random.choice(len(own), p=gaps / gaps.sum()))
        groups = apart[centres].argmin(axis=0)
        for _ in range(_ROUNDS_PER_DEAL):
            shares = np.eye(count)[groups]
            shares /= np.maximum(shares.sum(axis=0), 1)
            products = likeness @ shares
            scores = 2 * products - (shares * products).sum(axis=0)
            groups = scores.argmax(axis=1)
        if (total := scores.max(axis=1).sum()) > most:
            best, most = groups, total
    return best
