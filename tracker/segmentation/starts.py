"""Outlines from a box or a rough mask."""

import numpy as np

from tracker.arrays import Mask
from tracker.picture import View
from tracker.prompts import Box
from tracker.region import Region
from tracker.segmentation.fitting import fit, seek
from tracker.segmentation.job import SURE, Job
from tracker.segmentation.masks import (
    bounds,
    fill_box,
    pieces_touching,
    rim,
    size_of,
    without_specks,
)
from tracker.solvers.base import signed_distance

_WORKING_SIZE = 128
"""An object is sought on a copy in which it is about this many pixels across."""
LEAST_SIZE = 24
"""A smaller object is still given the surroundings of one this many pixels across."""

_BOX_MARGIN = 0.14
"""The background about a box that it is compared with, as a share of the box's size."""
_WHOLE_PICTURE = 0.95
"""A box that fills more of its view leaves only the border to stand for the background."""
_CORE = 0.95
"""In a photograph the contour starts as an ellipse that reaches this far to the box's sides."""
_CENTRE_PRIOR, _SIDE_PRIOR = 0.15, -0.55
"""The log odds of the object at a box's centre and at the middle of a side."""
_BOX_SMOOTHNESS = 37.0
"""α in nats a pixel. It is this high since it falls tenfold on edges."""
_SPECK = 0.03
"""Pieces smaller than this share of the largest are dropped from a photograph's outline."""

_MASK_MARGIN = 0.3
_MASK_PRIOR = 0.2
"""The log odds of the object on a mask's border."""
_MASK_PULL = 12.0
"""How far they fall a whole size away from it."""
_MASK_SMOOTHNESS = 15.0
_CUT_OFF = 0.2
"""An object is cut off by its view if it covers this share of the view's height plus width."""
_LARGEST_SEED = 0.02
"""As a share of the picture."""
_FAINT = 2.0
"""A contour with less than this many times the contrast about it does not lie on edges."""


def from_box(job: Job, box: Box) -> Mask:
    """The object that a box encloses."""
    size, filled = size_of(box), fill_box(box, job.picture.shape)
    around = box.grown(round(_BOX_MARGIN * size) + 2, job.picture.shape)
    scene = job.scene(around, _WORKING_SIZE / size)
    y, x = scene.view.centres()
    down = np.abs(2 * y - box.y0 - box.y1) / box.shape[0]
    across = np.abs(2 * x - box.x0 - box.x1) / box.shape[1]
    within, squared_radius = (down <= 1) & (across <= 1), down**2 + across**2
    outside = ~within | (rim(scene.view.shape) & (within.mean() > _WHOLE_PICTURE))
    start = ~outside & (squared_radius < _CORE**2) if job.is_photograph else ~outside
    if not start.any():
        return filled
    prior = np.where(within, _CENTRE_PRIOR + (_SIDE_PRIOR - _CENTRE_PRIOR) * squared_radius, -SURE)
    found = seek(scene, Region(scene.features, start, outside), prior, _BOX_SMOOTHNESS)
    if job.is_photograph:
        found = without_specks(found, _SPECK)
    return fit(scene, scene.enlarge(found)) & filled


def from_mask(job: Job, start: Mask) -> Mask:
    """The object that a rough mask lies on. The view widens for as long as it cuts that off."""
    box, whole = bounds(start), job.picture.whole
    size = max(size_of(box), LEAST_SIZE)
    around = box.grown(round(_MASK_MARGIN * size), job.picture.shape)
    scene = job.scene(around if job.is_photograph else whole, _WORKING_SIZE / size)
    inside = scene.view.mask(start)
    if not inside.any():
        return start
    prior = _MASK_PRIOR - _MASK_PULL * signed_distance(inside) / (size * scene.view.scale)
    found = seek(scene, Region(scene.features, inside), prior, _MASK_SMOOTHNESS)
    found = pieces_touching(found, inside)
    if not found.any():
        return start
    moved = scene.enlarge(found)
    is_cut_off = (found & _open_border(scene.view, whole)).sum() > _CUT_OFF * sum(found.shape)
    if is_cut_off and size_of(bounds(moved)) > size_of(box):
        return from_mask(job, moved)
    return fit(scene, moved)


def is_seed(job: Job, start: Mask, evolved: Mask) -> bool:
    """Whether a mask was only a dab within its object: it is small, and found no edges nearby."""
    if not job.is_photograph or start.mean() > _LARGEST_SEED or not evolved.any():
        return False
    box = bounds(evolved)
    scene = job.scene(box.grown(LEAST_SIZE // 4, job.picture.shape), _WORKING_SIZE / size_of(box))
    return scene.contrast_across(scene.view.mask(evolved)) < _FAINT


def _open_border(view: View, whole: Box) -> Mask:
    """The part of a view's border beyond which the picture goes on."""
    border = np.zeros(view.shape, bool)
    border[0] |= view.box.y0 > 0
    border[-1] |= view.box.y1 < whole.y1
    border[:, 0] |= view.box.x0 > 0
    border[:, -1] |= view.box.x1 < whole.x1
    return border
