"""Cuts. An object belongs to its shot: it waits while the video shows another, or a flash."""

from dataclasses import replace

import cv2
import numpy as np

from tracker.arrays import Array
from tracker.flow import gray_flow
from tracker.following.frame import Frame
from tracker.following.motion import Flow
from tracker.following.target import NOTHING, Target
from tracker.following.window import warp

FIRST_UNREST = 15.0
"""In gray levels: until frames show otherwise, the camera may be moving fast."""
_JUMP, _QUIET = 2.0, 3.0
"""A cut changes the picture this many times more than recent frames did, plus so many levels."""
_CALMING = 0.8
"""What a frame leaves of the largest recent change."""
_UNRELATED, _RELATED = 0.18, 0.35
"""Agreements below which two pictures are of different shots, and above which of the same."""
_DETAIL_NOISE = 0.5
"""In gray levels: detail weaker than this neither matches nor differs."""
_PLAIN_DETAIL = 6.0
"""In gray levels: stronger detail counts no more, so that a changing caption is no cut."""
_BLINK = 3
"""After more frames away than this, an object is not taken to be where it was."""


def find_cut(previous: Frame, frame: Frame, unrest: float) -> tuple[bool, float]:
    """Whether a cut lies between two frames, and the `unrest` to pass with the next pair."""
    change = cv2.norm(previous.thumbnail, frame.thumbnail, cv2.NORM_L1) / frame.thumbnail.size
    sudden = change > _JUMP * unrest + _QUIET
    if sudden and _agreement(frame.thumbnail, previous.thumbnail) < _UNRELATED:
        return True, unrest
    return False, max(change, _CALMING * unrest)


def in_view(target: Target, previous: Frame, frame: Frame, *, cut: bool) -> Target:
    """The target with its `shot` set if this frame is of another one, and cleared if not."""
    if not target.shot.size:
        return replace(target, shot=previous.thumbnail, frames_lost=1) if cut else target
    if _agreement(frame.thumbnail, target.shot) < _RELATED:
        return replace(target, frames_lost=target.frames_lost + 1)
    target = replace(target, shot=NOTHING, velocity=np.zeros(2))
    if target.frames_lost <= _BLINK:
        return target
    nobody = np.zeros((1, 1), bool)  # it may be anywhere by now, so nothing is ruled out
    return replace(target, belief=np.zeros_like(target.belief), bystanders=nobody)


def _agreement(first: Array, second: Array) -> float:
    """The correlation of two thumbnails' detail, without the light's or the camera's change."""
    second = cv2.convertScaleAbs(second, alpha=(first.mean() + 1) / (second.mean() + 1))
    motion = Flow(gray_flow(first, second)).fit(np.ones(first.shape, bool), 0.5)
    a, b = _detail(first), _detail(warp(second, motion, first.shape, cv2.BORDER_REPLICATE))
    floor = _DETAIL_NOISE**2
    spreads = ((a * a).mean() + floor) * ((b * b).mean() + floor)
    return float(((a * b).mean() + floor) / np.sqrt(spreads))


def _detail(thumbnail: Array) -> Array:
    levels = thumbnail.astype(np.float32)
    detail: Array = levels - cv2.blur(levels, (11, 11))
    return detail.clip(-_PLAIN_DETAIL, _PLAIN_DETAIL, out=detail)
