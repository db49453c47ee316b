"""Mending outlines with those of other moments, whose mistakes lie elsewhere."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.finding.moments import colors_in, exposed_like, overlap
from tracker.flow import optical_flow
from tracker.following.motion import Flow
from tracker.following.smoothing import smooth_within_edges

f32 = np.float32
_SAME_OBJECT = 0.5
"""The least overlap of a carried outline with the one that it may vote on."""
_MISMATCH = 12.0
"""In gray levels: where a carried picture is this far off, its vote counts half."""
_MAJORITY = 0.45
_REACH, _CONTRAST = 4.0, 20.0


class Agreement(NamedTuple):
    levels: list[Floats]
    """For each mask: positive where most pictures put the object."""
    support: float
    """The masks' mean overlaps with the witnesses', summed."""


def agreement(
    picture: Array, masks: Sequence[Mask], witnesses: Sequence[tuple[Array, Sequence[Mask]]]
) -> Agreement:
    """Let the masks of other pictures, carried over by the flow, vote on those of this one."""
    votes = [mask.astype(f32) for mask in masks]
    voters = [np.ones(mask.shape, f32) for mask in masks]
    support = 0.0
    for other, theirs in witnesses:
        exposed = exposed_like(picture, other)
        flow = Flow(optical_flow(picture, exposed))
        miss = cv2.absdiff(picture, flow.carry(exposed, cv2.BORDER_REPLICATE)).max(axis=2)
        trust = 1 / (1 + np.square(cv2.blur(miss, (5, 5)) / f32(_MISMATCH)))
        for carried in (flow.carry(mask.astype(f32)) for mask in theirs):
            for i, mask in enumerate(masks):
                if (fit := overlap(mask, carried > 0.5)) > _SAME_OBJECT:
                    support += fit / len(witnesses)
                    votes[i] += trust * carried
                    voters[i] += trust
    colors = colors_in(picture)
    levels = [
        smooth_within_edges(yes / everyone - f32(_MAJORITY), colors, _REACH, _CONTRAST)
        for yes, everyone in zip(votes, voters, strict=True)
    ]
    return Agreement(levels, support)
