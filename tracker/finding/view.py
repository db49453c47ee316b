"""A moment cut into superpixels, and the regions of it that are most like a hand."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Array, Floats, Mask
from tracker.finding.cues import PATCH_SIDE, Edges, Looks, scores, summands
from tracker.finding.moments import Background, Moment, Motion, positions
from tracker.finding.regions import Regions
from tracker.finding.superpixels import Superpixels

_STIFFNESS = 0.012
"""The change of colour that is worth a pixel of distance from a superpixel's middle."""
_CANDIDATES = 3
_SKIN, _SKIN_SPREAD = (0.3, 0.32), 0.2
"""The yellowness and redness that skin of every shade has, as does natural latex."""
_OTHER_HUE = 0.15
"""How far the hues of one person's two hands may lie apart."""
_LEAST_CHANCE = 0.25
"""Of sharing a hue: however rare it is, a piece of the same hand would share it too."""
_COLOR_CELL = np.array([0.2, 0.05, 0.05])
_COLOR_ORIGIN, _COLOR_CELLS = np.array([2.8, -1.6, -1.6]), (16, 64, 64)
"""The grid on which colours are counted."""


class Candidate(NamedTuple):
    score: float
    members: Mask
    """Which of the moment's superpixels it has."""


class View:
    """A moment cut into superpixels, with all that is measured on them."""

    def __init__(self, moment: Moment, background: Background) -> None:
        self.index, self.picture = moment.index, moment.picture
        colors, rarity = background.colors(moment.picture), background.rarity(moment.picture)
        motion = Motion.of(moment)
        self.graph = graph = Superpixels(np.dstack([colors, rarity / 4]), PATCH_SIDE, _STIFFNESS)
        self.colors = graph.means(colors)
        self.cells = _color_cells(self.colors)
        self.places = graph.means(positions(rarity.shape))
        self.speed = _standing_out(speed := graph.means(motion.speed))
        self.rarity = _standing_out(graph.means(rarity))
        self._proof = graph.means(motion.proof)

        # Each kind of contrast across the borders, in units of a clear one.
        slopes = _squared_slopes(colors)
        self._light = graph.along_borders(np.sqrt(slopes[..., 0])) / 0.03
        self._hue = graph.along_borders(np.sqrt(slopes[..., 1] + slopes[..., 2])) / 0.015
        self._light_step = graph.steps(self.colors[:, 0]) / 0.15
        self._hue_step = graph.steps(self.colors[:, 1:]) / 0.06
        self._speed_step = graph.steps(speed) / 0.3
        vectors = graph.means(motion.vectors)
        pace = np.linalg.norm(vectors, axis=1)[graph.borders].sum(axis=0)
        self._flow_step = graph.steps(vectors) / (pace + 5.5) / 0.2

    def candidates(self, glove: Array | None = None) -> list[Candidate]:
        """The likeliest few regions that do not overlap, given `glove_colors` if known."""
        own_color = self._color_speed() if glove is None else glove[self.cells]
        patches = summands(self._looks(own_color), self.graph.areas)
        borders = summands(self._edges(), self.graph.lengths)
        ranked = []
        for strengths in self._strengths(None if glove is None else own_color):
            regions = Regions(self.graph, strengths, patches, borders)
            marks = scores(regions.sums, self.graph.labels.size, knows_glove=glove is not None)
            ranked += [(marks[i], regions, i) for i in np.flatnonzero(np.isfinite(marks))]
        found: list[Candidate] = []
        for score, regions, i in sorted(ranked, key=lambda entry: -entry[0]):
            if len(found) == _CANDIDATES:
                break
            members = regions.members(int(i))
            if not any((members & other.members).any() for other in found):
                found.append(Candidate(score, members))
        return found

    def mask(self, candidate: Candidate) -> Mask:
        return np.asarray(candidate.members[self.graph.labels])

    def kinship(self, first: Candidate, second: Candidate) -> float:
        """In nats: how much nearer the second's hue is to the first's than chance would have it."""
        hues, areas = self.colors[:, 1:], self.graph.areas
        own, other = (np.average(hues, 0, areas * each.members) for each in (first, second))
        chance = np.average(np.exp(-np.square((hues - own) / _OTHER_HUE).sum(axis=1)), 0, areas)
        return float(
            -np.square((other - own) / _OTHER_HUE).sum() - np.log(np.maximum(chance, _LEAST_CHANCE))
        )

    def _strengths(self, glove: Array | None) -> Iterator[Array]:
        """Several opinions on which borders matter, since one often merges what the other keeps."""
        contrasts = np.array([self._light, self._hue, self._light_step, self._hue_step])
        motions = _capped(np.array([self._speed_step, self._flow_step])).mean(axis=0)
        if glove is None:
            yield contrasts.sum(axis=0)
            yield np.array([1, 2, 1, 3]) @ _capped(contrasts) + 2 * motions
        else:
            plain, gloved = _capped(contrasts).sum(axis=0) + motions, self.graph.steps(glove)
            yield plain + gloved
            yield plain + 4 * gloved
            yield plain + 2 * gloved + 5 * self.graph.steps(self.rarity)

    def _color_speed(self) -> Array:
        areas = self.graph.areas
        moving, everything = (_counted(self.cells, each) for each in (areas * self.speed, areas))
        return np.asarray(moving[self.cells] / everything[self.cells])

    def _looks(self, own_color: Array) -> Looks:
        (x, y), (light, yellow, red), hues = self.places.T, self.colors.T, self.colors[:, 1:]
        return Looks(
            *(x, y, x * x, y * y, x * y),
            *(yellow, red, yellow**2 + red**2),
            light=light - light.mean(),
            skin=np.exp(-np.square((hues - _SKIN) / _SKIN_SPREAD).sum(axis=1) / 2),
            own_color=own_color,
            speed=self.speed,
            rarity=self.rarity,
            proof=self._proof,
            rim=self.graph.rims / self.graph.areas,
        )

    def _edges(self) -> Edges:
        contrast = (self._light + self._hue + self._light_step + self._hue_step) / 4
        return Edges(_capped(contrast), _capped(self._flow_step))


def glove_colors(views: Sequence[View], found: Sequence[Sequence[Candidate]]) -> Array:
    """By colour cell, the chance of being the glove's, going by the likeliest hands of all."""
    best = max(hand.score for hands in found for hand in hands)
    cells = np.concatenate([view.cells for view in views])
    on_hands = []
    for view, hands in zip(views, found, strict=True):
        weights = np.zeros(view.graph.count)
        for score, members in hands[:2]:
            areas = view.graph.areas * members
            weights += np.exp((score - best) / 1.5) * areas / areas.sum()
        on_hands.append(weights)
    glove = _counted(cells, np.concatenate(on_hands))
    scene = _counted(cells, np.concatenate([view.graph.areas for view in views]))
    return np.asarray(glove / (glove + scene * (glove.sum() / scene.sum()) + 1e-9))


def _standing_out(values: Array) -> Array:
    """An adaptive, soft threshold: 0 for the picture's ordinary values, and 1 for its highest."""
    low, high = np.quantile(values, [0.3, 0.95])
    return np.asarray(np.clip((values - low) / (high - low + 0.1), 0, 1))


def _capped(contrast: Array) -> Array:
    """From 0 to 1: a border twice as plain as a clear one is hardly more of a border."""
    return np.asarray(contrast / (1 + contrast))


def _squared_slopes(image: Floats) -> Array:
    blurred = cv2.GaussianBlur(image, (0, 0), 0.7)
    across, down = (cv2.Sobel(blurred, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    return np.asarray(across * across + down * down)


def _color_cells(colors: Array) -> Array:
    cells = ((colors - _COLOR_ORIGIN) / _COLOR_CELL).astype(int)
    return np.asarray(np.ravel_multi_index(tuple(cells.T), _COLOR_CELLS, mode="clip"))


def _counted(cells: Array, weights: Array) -> Array:
    """A histogram of colours, blurred by a cell along each axis."""
    counts = np.bincount(cells, weights, np.prod(_COLOR_CELLS)).reshape(_COLOR_CELLS)
    by_hue = np.array([cv2.GaussianBlur(plane, (7, 7), 1) for plane in counts])
    return cv2.GaussianBlur(by_hue.reshape(len(counts), -1), (1, 7), 1).ravel()
