"""Finding the objects in a mask that was painted: by colour, with soft edges or JPEG noise."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from pipelines.formats.colors import PALETTE, VOID
from tracker.arrays import Array, Labels, Mask
from tracker.errors import TrackerError
from tracker.prompts import MAX_ID

_BLACK, _WHITE = 0, 0xFFFFFF
_SAME_INK = 48
"""In a blended picture, colours nearer than this in every channel are one ink."""
_BLEND_REACH_PX = 12
"""How far from solid ink its blend with a neighbour is looked for: over a JPEG block."""
_LEAST_SOLID_SHARE = 0.3
"""A picture with less of its area in flat colour may be a photograph."""
_MOST_PAINTED_COLORS = 100
"""It is one if it also has more colours than this."""
_FAINTEST_EDGE = 32
"""Gray levels below this are taken for ids, even on thin lines."""


def _pack(rgb: Array) -> Array:
    """Each colour as one integer, 0xRRGGBB."""
    wide = rgb.astype(np.int32)
    return np.asarray(wide[..., 0] << 16 | wide[..., 1] << 8 | wide[..., 2])


def _unpack(colors: Array | int) -> Array:
    return np.asarray(np.asarray(colors)[..., None] >> np.array([16, 8, 0]) & 255, np.int32)


_DAVIS_IDS = {int(color): index for index, color in enumerate(_pack(PALETTE))}


@dataclass
class Inks:
    """Object ids by colour: a DAVIS colour has its own, any other the lowest that is free."""

    white: int | None = None
    """The id that white must have."""
    ids: dict[int, int] = field(default_factory=dict)

    def number(self, colors: list[int]) -> list[int]:
        if self.white:
            self.ids[_WHITE] = self.white
        new = [color for color in sorted(colors, reverse=True) if color not in self.ids]
        self.ids |= {color: _DAVIS_IDS[color] for color in new if color in _DAVIS_IDS}
        free = sorted(set(range(1, MAX_ID + 1)) - set(self.ids.values()))
        others = [color for color in new if color not in _DAVIS_IDS]
        if len(others) > len(free):
            raise TrackerError(f"it has over {MAX_ID} colours: paint each object in one.")
        self.ids |= dict(zip(others, free, strict=False))
        return [self.ids[color] for color in colors]


def is_black_and_white(gray: Array) -> bool:
    return bool(np.count_nonzero(gray) == np.count_nonzero(gray == 255))


def is_blended(values: Array) -> bool:
    """Whether most of a picture's values occur only along edges, as anti-aliasing leaves them."""
    if not (_meet(values[1:], values[:-1]) or _meet(values[:, 1:], values[:, :-1])):
        return False  # thin or tiny objects are solid nowhere, yet they blend into nothing
    used = set(np.unique(values[values != 0]).tolist())
    solid = set(np.unique(values[_solid(values) & (values != 0)]).tolist())
    edges = used - solid
    if solid in ({255}, {_WHITE}):
        return max(edges, default=0) >= _FAINTEST_EDGE or len(edges) > 3
    return len(edges) > 2 * len(solid) + 3


def read_painting(pixels: Array, inks: Inks) -> tuple[Labels, bool]:
    """The ids in a gray, RGB or RGBA picture, and whether its colours tell objects apart."""
    if pixels.ndim == 2 and not pixels[0, 0] and is_black_and_white(pixels):
        return (pixels != 0).view(np.uint8), False  # the usual case, with nothing to weigh
    rgb = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels[..., :3]
    colors = _pack(rgb)
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        opaque = pixels[..., 3] > pixels[..., 3].max() // 2
        colors[~opaque] = _BLACK
        # Black paint, or a cut-out of the photograph: only the transparency says anything.
        if not colors.any() or _is_photograph(colors, opaque):
            return opaque.astype(np.uint8), False
    elif _is_photograph(colors, np.ones(colors.shape, bool)):
        raise TrackerError("it looks like a photograph: give a mask, in flat colours on black.")
    else:
        colors = _on_black(colors)
    if is_blended(colors):
        colors = _snap_to_inks(colors)
    painted = colors != _BLACK
    used, which = np.unique(colors[painted], return_inverse=True)
    labels = np.zeros(colors.shape, np.uint8)
    labels[painted] = np.array(inks.number(used.tolist()), np.uint8)[which]
    return labels, len(used) != 1 or int(used[0]) in _DAVIS_IDS


def _meet(first: Array, second: Array) -> bool:
    """Whether two different values, neither of them the background's, lie at any one place."""
    return bool(((first != second) & (first != 0) & (second != 0)).any())


def _solid(values: Array) -> Mask:
    """Pixels that equal all eight of their neighbours."""
    exact, square = values.astype(np.float32), np.ones((3, 3), np.uint8)
    return np.asarray(cv2.erode(exact, square) == cv2.dilate(exact, square))


def _is_photograph(colors: Array, where: Mask) -> bool:
    is_flat = _solid(colors)[where].mean() >= _LEAST_SOLID_SHARE
    return not is_flat and len(np.unique(colors[where])) > _MOST_PAINTED_COLORS


def _on_black(colors: Array) -> Array:
    """The picture with its background black, if it was painted on a canvas of another colour."""
    rim = np.concatenate([colors[0], colors[-1], colors[:, 0], colors[:, -1]])
    canvas = int(np.sort(rim)[len(rim) // 2])  # a colour that fills half the rim is its median
    if canvas in _DAVIS_IDS or np.mean(rim == canvas) < 0.5 or (colors == _WHITE).all():
        return colors
    if not (colors == _BLACK).any():
        if is_blended(colors):
            return _pack(np.abs(_unpack(colors) - _unpack(canvas)))
        return np.where(colors == canvas, _BLACK, colors)
    if (rim == _WHITE).all():
        raise TrackerError(
            "it is black on white, and either could be the object: "
            "make the background black, or save it with ids."
        )
    return colors


def _snap_to_inks(colors: Array) -> Array:
    """Give each pixel the nearest of the picture's solid colours, or black."""
    solid = _solid(colors)
    candidates, counts = np.unique(colors[solid], return_counts=True)
    brightest = colors.flat[np.argmax(_unpack(colors).sum(axis=-1))]
    inks = [_BLACK]
    for color in candidates[np.argsort(-counts)][:VOID]:
        if np.abs(_unpack(np.array(inks)) - _unpack(color)).max(axis=1).min() >= _SAME_INK:
            inks.append(int(color))
    if len(inks) == 1:  # strokes too thin to be solid anywhere
        inks.append(int(brightest))
    unsure = ~(solid & np.isin(colors, inks))
    pixels, reach = _unpack(colors[unsure]), np.ones((2 * _BLEND_REACH_PX + 1,) * 2, np.uint8)
    costs = np.array([np.linalg.norm(pixels - _unpack(ink), axis=1) for ink in inks])
    # Half of bright red is dark red, so where some inks lie near, the others do not compete.
    cores = ((solid & (colors == ink)).view(np.uint8) for ink in inks[1:])
    near = np.array([cv2.dilate(core, reach)[unsure] for core in cores], bool)
    costs[1:][near.any(axis=0) & ~near] = np.inf
    snapped = colors.copy()
    snapped[unsure] = np.array(inks)[np.argmin(costs, axis=0)]
    return snapped
