"""The ever larger regions that superpixels merge into."""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Array, Mask
from tracker.compiled import inlined, kernel
from tracker.finding.superpixels import Superpixels

_STRENGTH, _LENGTH, _OTHERS = 0, 1, 2
"""The columns of a link, which sums all the borders between two regions."""


class Sums(NamedTuple):
    """One row a region."""

    patches: Array
    inner: Array
    """Over the borders inside it."""
    outer: Array
    """Over the borders around it."""


class Regions:
    """Every region that appears as patches merge, across the weakest mean border first.

    `strengths` has a value for each border. The columns of `patches` and `borders` are summed.
    """

    def __init__(
        self, graph: Superpixels, strengths: Array, patches: Array, borders: Array
    ) -> None:
        self._count = count = graph.count
        links = np.column_stack([strengths * graph.lengths, graph.lengths, borders]).copy()
        parts, shared = np.empty((count - 1, 2), int), np.empty((count - 1, borders.shape[1]))
        ends, means = graph.borders.T.copy(), np.array(strengths, float)
        _merge(ends, links, means, np.full(2 * count, -1), parts, shared)

        # In this order of the patches each region is one run, so its sums are differences.
        sizes, self._starts = np.ones(2 * count - 1, int), np.zeros(2 * count - 1, int)
        _line_up(parts, sizes, self._starts)
        self._stops = self._starts + sizes
        around = np.zeros((count, borders.shape[1]))
        np.add.at(around, graph.borders, borders)
        healed = np.zeros_like(around)
        healed[self._starts[parts[:, 1]]] = shared  # at the patch where its second part begins
        order, starts, stops = np.argsort(self._starts[:count]), *self._runs(slice(count, None))
        inner = _summed(healed, starts + 1, stops)
        outer = _summed(around[order], starts, stops) - 2 * inner
        self.sums = Sums(_summed(patches[order], starts, stops), inner, outer)

    def members(self, region: int) -> Mask:
        """(patches,): which of them make up the region in this row of `sums`."""
        places, (start, stop) = self._starts[: self._count], self._runs(self._count + region)
        return np.asarray((start <= places) & (places < stop))

    def _runs(self, regions: int | slice) -> tuple[Array, Array]:
        return self._starts[regions], self._stops[regions]


def _summed(rows: Array, starts: Array, stops: Array) -> Array:
    running = np.cumsum(np.pad(rows, ((1, 0), (0, 0))), axis=0)
    return np.asarray(running[stops] - running[starts])


@kernel
def _merge(
    ends: Array, links: Array, means: Array, link_to: Array, parts: Array, shared: Array
) -> None:
    """Write each new region's two `parts`, and the sums over the border that they `shared`.

    Regions are numbered on from the patches. `link_to` is room for a link's number, by region.
    """
    live = len(ends)
    for step in range(len(parts)):
        weakest = 0
        for link in range(live):
            weakest = link if means[link] < means[weakest] else weakest
        first, second, merged = ends[weakest, 0], ends[weakest, 1], len(parts) + 1 + step
        parts[step, 0], parts[step, 1] = first, second
        for column in range(shared.shape[1]):
            shared[step, column] = links[weakest, _OTHERS + column]
        live, link = _without(weakest, live, ends, links, means), 0
        while link < live:
            near, far = ends[link, 0], ends[link, 1]
            if far == first or far == second:  # noqa: SIM109, as a tuple is slow here
                near, far = far, near
            if near == first or near == second:  # noqa: SIM109
                twin = link_to[far]
                if 0 <= twin < link and ends[twin, 0] == merged and ends[twin, 1] == far:
                    for column in range(links.shape[1]):
                        links[twin, column] += links[link, column]
                    means[twin] = links[twin, _STRENGTH] / links[twin, _LENGTH]
                    live = _without(link, live, ends, links, means)
                    continue
                ends[link, 0], ends[link, 1], link_to[far] = merged, far, link
            link += 1


@inlined
def _without(link: int, live: int, ends: Array, links: Array, means: Array) -> int:
    """Put the last live link in the place of one, and return how many are left."""
    last = live - 1
    ends[link, 0], ends[link, 1], means[link] = ends[last, 0], ends[last, 1], means[last]
    for column in range(links.shape[1]):
        links[link, column] = links[last, column]
    return last


@kernel
def _line_up(parts: Array, sizes: Array, starts: Array) -> None:
    """Give each region a start, with its second part right after its first."""
    patches = len(parts) + 1
    for step in range(len(parts)):
        sizes[patches + step] = sizes[parts[step, 0]] + sizes[parts[step, 1]]
    for step in range(len(parts) - 1, -1, -1):
        first, second, start = parts[step, 0], parts[step, 1], starts[patches + step]
        starts[first], starts[second] = start, start + sizes[first]
