"""How much a region is like a hand.

No cue is enough alone, and none needs a glove of a certain colour. Scores are in nats: a region
that scores 1 less is e times less likely to be a whole hand and nothing more.
"""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Array
from tracker.finding.regions import Sums

PATCH_SIDE = 8
"""Of a superpixel, in pixels."""
_SHARES = (0.005, 0.1, 0.4)
"""The least, the likeliest and the most of the picture that a hand fills."""
_LEAST_PROOF = 2.0
"""In gray levels: a region with less `Motion.proof` may be just noise."""
_FAINT = 0.45
"""Less contrast around than this counts four times over: a passing shadow has little."""
_MOST_CREASED = 0.45
"""More contrast inside than this is no more like a hand: steel has it."""
_LIGHTEST = 0.2
"""Shadows are darker than the picture, but sleeves and gauze are as light as any hand."""


class Looks(NamedTuple):
    """What is measured on each patch, or its mean over each region."""

    x: Array
    y: Array
    xx: Array
    yy: Array
    xy: Array
    yellow: Array
    red: Array
    squared_hue: Array
    light: Array
    skin: Array
    own_color: Array
    speed: Array
    rarity: Array
    proof: Array
    rim: Array
    """The pixels of the picture's edge for each pixel of area."""


class Edges(NamedTuple):
    """What is measured on each border, or its mean over several. Both run from 0 to 1."""

    contrast: Array
    flow_change: Array


class Cues(NamedTuple):
    """What speaks for or against a hand, with a value for each region."""

    odd_size: Array
    """The log of its size over the likeliest: squared, and linear far out (Huber's loss)."""
    solid: Array
    """The log of its area over that of the ellipse with its moments."""
    elongated: Array
    cut_off: Array
    """How much of the picture's edge it has, in its own widths. Sleeves and bodies have more."""
    outlined: Array
    """The contrast around it."""
    creased: Array
    """The contrast inside it: fingers and knuckles, which sleeves and shadows lack."""
    moves_apart: Array
    """How much more the flow changes around it than inside it."""
    fast: Array
    rare: Array
    """How much it differs from the background model."""
    motley: Array
    """The spread of its hues."""
    light: Array
    skin: Array
    own_color: Array
    """At first, how much its colours move wherever they occur; later, how well they fit a glove."""


_WEIGHTS = {
    "odd_size": (-0.9, -0.8),
    "solid": (4.0, 5.0),
    "elongated": (-1.6, -1.6),
    "cut_off": (-1.4, -0.8),
    "outlined": (3.6, 4.0),
    "creased": (9.0, 7.0),
    "moves_apart": (4.0, 4.8),
    "fast": (0.8, 0.8),
    "rare": (1.4, 1.1),
    "motley": (-4.0, -2.5),
    "light": (2.0, 1.2),
    "skin": (2.0, 2.0),
    "own_color": (3.2, 5.5),
}
"""Of each cue: at first, and once the glove's colours are known."""


def summands(values: Looks | Edges, sizes: Array) -> Array:
    """Rows that add up over a region: an area or length, and each value times that."""
    return np.column_stack([sizes, *(value * sizes for value in values)])


def scores(sums: Sums, pixels: int, knows_glove: bool) -> Array:
    """From sums of `summands`: each region's score, or minus infinity if it cannot be a hand."""
    area = sums.patches[:, 0]
    mean = Looks(*sums.patches.T[1:] / area)
    inner, outer = (Edges(*each.T[1:] / (each[:, 0] + 1)) for each in (sums.inner, sums.outer))
    least, likeliest, most = np.array(_SHARES) * pixels
    cues = _cues(area, np.abs(np.log(area / likeliest)), mean, inner, outer)
    score = sum(_WEIGHTS[name][knows_glove] * cue for name, cue in cues._asdict().items())
    return np.where((least < area) & (area < most) & (mean.proof > _LEAST_PROOF), score, -np.inf)


def _cues(area: Array, off_size: Array, mean: Looks, inner: Edges, outer: Edges) -> Cues:
    xx = mean.xx - mean.x**2 + PATCH_SIDE**2 / 12
    yy = mean.yy - mean.y**2 + PATCH_SIDE**2 / 12
    spread = np.sqrt(xx * yy - (mean.xy - mean.x * mean.y) ** 2)
    cut_off = mean.rim * np.sqrt(area)
    return Cues(
        odd_size=off_size**2 - np.maximum(off_size - 1.2, 0) ** 2,
        solid=np.log(area / (4 * np.pi * spread)),
        elongated=np.log((xx + yy) / (2 * spread)),
        cut_off=cut_off + np.maximum(cut_off - 1.2, 0),
        outlined=outer.contrast - 3 * np.maximum(_FAINT - outer.contrast, 0),
        creased=np.minimum(inner.contrast, _MOST_CREASED),
        moves_apart=outer.flow_change - inner.flow_change,
        fast=np.log(mean.speed + 0.05),
        rare=np.log(mean.rarity + 0.05),
        motley=np.sqrt(np.abs(mean.squared_hue - mean.yellow**2 - mean.red**2) + 0.002),
        light=np.minimum(mean.light, _LIGHTEST),
        skin=mean.skin,
        own_color=mean.own_color,
    )
