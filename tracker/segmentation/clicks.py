"""Outlines from a first click or scribble, and what further ones change."""

import cv2
import numpy as np

from tracker.arrays import Array, Mask
from tracker.edges import geodesic_distance
from tracker.forces import Bhattacharyya
from tracker.region import Region
from tracker.segmentation.fitting import fit, seek
from tracker.segmentation.job import SURE, Job, Scene
from tracker.segmentation.marks import Stroke, seed_of
from tracker.segmentation.masks import bounds, pieces_touching, rim, size_of
from tracker.segmentation.starts import LEAST_SIZE, from_mask

_GRAIN, _FLAT_TOLL = 0.43, 0.13
"""In mean contrasts: what is too faint to lengthen a way, and what every pixel adds to it."""

_GUESS_SIZE = 110
"""A first click's object is guessed on a copy of the picture about this many pixels across."""
_LIKELY_LEAD = 0.28
"""Beyond this lead, on either side, pixels start the object's or the background's density."""
_GUESS_PRIOR, _GUESS_PULL = 0.33, 1.1
"""The log odds of the object at a lead of 0, and their rise to a lead of 1."""
_GUESS_SMOOTHNESS = 20.0
_SPECK = 30
"""A guess of fewer pixels is made again, closer up."""
_ZOOM = 4
"""How many times closer."""
_SEED_RADIUS = 10
"""In noise a click stands for a disc, since a density needs a few hundred pixels."""

_MARGIN = 0.2
"""The surroundings that an outline is refined within, as a share of its size."""
_SIZE = 110
"""An outline is refined on a copy in which it is about this many pixels across."""
_PUSH = 5.0
"""What a click adds to the log odds that the pixel under it should change sides."""
_INERTIA = 1.6
"""The log odds against any pixel's changing sides."""
_GAPS, _LEAST_REACH = 1.8, 0.025
"""The push halves at so many times the click's gap to the outline, plus a share of the size."""
_PATCH = 0.8
"""Pixels within this geodesic distance of a click show what the part under it looks like."""
_PATCH_WEIGHT, _OUTLINE_WEIGHT = 0.55, 0.25
"""Of the evidence from that patch, and from the outline that is being corrected."""
_SMOOTHNESS = 31.0
_NOISE_SMOOTHNESS = 2.0
_STEPS = 120
_DAB = 2.0
"""A click always takes this many pixels of the copy about it."""


def from_stroke(job: Job, stroke: Stroke) -> Mask:
    """The object that a click or scribble lies on."""
    if not job.is_photograph:
        return from_mask(job, seed_of([stroke], job.picture.shape, _SEED_RADIUS))
    box = job.picture.whole
    while True:
        scene = job.scene(box, _GUESS_SIZE / size_of(box))
        found = _about(scene, stroke)
        closer = stroke.box.grown(round(size_of(box) / _ZOOM / 2), job.picture.shape)
        if found.sum() >= _SPECK or scene.view.scale == 1 or size_of(closer) > size_of(box) / 2:
            break
        box = closer
    return from_mask(job, scene.enlarge(found) | seed_of([stroke], job.picture.shape, 1))


def _about(scene: Scene, stroke: Stroke) -> Mask:
    """The piece about a stroke, led by how much nearer it is to that than to the border."""
    seeds, beyond = scene.view.paint(stroke.y, stroke.x), rim(scene.view.shape)
    for other in scene.job.sure:
        if not other.inside:
            beyond |= scene.view.paint(other.y, other.x)
    tolls = _tolls(scene)
    near, far = (geodesic_distance(sources, tolls) for sources in (seeds, beyond & ~seeds))
    lead = (far - near) / (far + near)  # 1 on the stroke, −1 on the border
    region = Region(scene.features, (lead > _LIKELY_LEAD) | seeds, lead < -_LIKELY_LEAD)
    prior = _GUESS_PRIOR + _GUESS_PULL * lead
    found = seek(scene, region, prior, _GUESS_SMOOTHNESS)
    return pieces_touching(found | seeds, seeds)


def refine(job: Job, mask: Mask, stroke: Stroke) -> Mask:
    """A mask changed about a stroke that it disagrees with, and nowhere else."""
    stroke = stroke.against(mask)
    if stroke.y.size == 0:
        return mask
    both = bounds(mask | seed_of([stroke], job.picture.shape, 0))
    size = max(size_of(both), LEAST_SIZE)
    scene = job.scene(both.grown(round(_MARGIN * size), job.picture.shape), _SIZE / size)
    inside, seeds = scene.view.mask(mask), scene.view.paint(stroke.y, stroke.x)
    settled = inside if stroke.inside else ~inside
    urge = _urge(scene, seeds, settled, size * scene.view.scale)
    force = _OUTLINE_WEIGHT * job.far_sighted_force + scene.prior(urge if stroke.inside else -urge)
    solver = scene.solver(inside, _SMOOTHNESS if job.is_photograph else _NOISE_SMOOTHNESS, _STEPS)
    moved = scene.settle(Region(scene.features, inside), force, solver, 1)
    change = pieces_touching((moved ^ inside) | seeds, seeds)
    # The copy's border may be a pixel off the mask's, so the change must overlap it.
    change |= (cv2.dilate(change.view(np.uint8), np.ones((3, 3))) > 0) & settled
    if stroke.inside:
        return mask | fit(scene, mask | scene.enlarge(change), base=mask)
    return mask & fit(scene, mask & ~scene.enlarge(change), base=mask)


def _urge(scene: Scene, seeds: Mask, settled: Mask, size: float) -> Array:
    """The log odds that each pixel belongs on the seeds' side, where the `settled` ones are."""
    distance = cv2.distanceTransform((~seeds).view(np.uint8), cv2.DIST_L2, 3)
    # People click in the middle of a mistake, so a click far from the outline means a large one.
    reach = _GAPS * float(distance[settled].min(initial=size)) + _LEAST_REACH * size
    patch = geodesic_distance(seeds, _tolls(scene)) < _PATCH
    likeness = Bhattacharyya().everywhere(Region(scene.features, patch, ~settled))
    urge = _PUSH / (1 + (distance / reach) ** 2) - _INERTIA + _PATCH_WEIGHT * likeness
    return np.where(settled | (distance <= _DAB), SURE, urge)


def _tolls(scene: Scene) -> Array:
    """What each link adds to a way's length: a little, and any contrast above the grain."""
    tolls: Array = np.maximum(scene.contrast - np.float32(_GRAIN), 0)
    return tolls + np.float32(_FLAT_TOLL)
