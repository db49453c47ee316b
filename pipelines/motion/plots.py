"""The geometry of the page's plots, as SVG path data whose size the screen bounds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.motion.figures import Hand
from pipelines.motion.sightings import runs
from pipelines.motion.trajectory import TICK_SECONDS
from tracker.arrays import Array, Shape

COLUMNS = 1000
"""The width of the plots over time."""
SPEED_HEIGHT = 120
MAP_WIDTH = 500
_MAP_TOLERANCE = 0.4
"""In the map's units: how far a drawn path may stray from the true one to save vertices."""


def round_step(span: float, at_most: int) -> float:
    """The least of 1, 2, 5, 10, 20, … that cuts `span` into no more than `at_most` steps."""
    least = (span or 1.0) / at_most
    decade = 10.0 ** math.floor(math.log10(least))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 2), 60)
    return f"{minutes:.0f}:{'0' * (rest < 10)}{rest:g}"


@dataclass(frozen=True)
class Timeline:
    """The time axis, from `start` to `end` seconds, and what is drawn along it."""

    start: float
    end: float

    def x(self, time: Array) -> Array:
        return (time - self.start) / (self.end - self.start or 1.0) * COLUMNS

    def marks(self) -> list[tuple[float, str]]:
        span = self.end - self.start
        whole_parts_of_an_hour = (15, 30, 60, 120, 300, 600, 1200, 1800, 3600)
        longer = (step for step in whole_parts_of_an_hour if span > 100 and 10 * step >= span)
        step = next(longer, None) or round_step(span, 10)
        times = step * np.arange(math.ceil(self.start / step), math.floor(self.end / step) + 1)
        return list(zip(self.x(times).round(1), map(clock_text, times.tolist()), strict=True))

    def speed(self, hand: Hand, top: float) -> str:
        """A filled curve of the highest speed in each column. `top` is in pixels a second."""
        highest = np.full(COLUMNS + 1, np.nan)
        for stretch in hand.stretches:
            times = stretch.ticks * TICK_SECONDS
            columns = self._columns(times)
            # A short recording has more columns than ticks, and a long one more ticks.
            every = np.arange(columns[0], columns[-1] + 1)
            highest[every] = np.fmax(highest[every], np.interp(every, self.x(times), stretch.speed))
            if columns.size > every.size:
                np.fmax.at(highest, columns, stretch.speed)
        heights = SPEED_HEIGHT * (1 - np.minimum(highest / top, 1))
        return "".join(
            _line([(run.start, SPEED_HEIGHT), *enumerate(heights[run], run.start)])
            + f"V{SPEED_HEIGHT}"
            for run in runs(np.isfinite(highest))
        )

    def states(self, hand: Hand) -> dict[str, str]:
        """Level lines over the times when the hand is in each state, later ones on top."""
        seen = hand.seen
        frames = np.column_stack([seen.time, seen.time + seen.duration])
        movements = [s.ticks[m][[0, -1]] for s in hand.stretches for m in s.movements]
        return {
            "still": self._bars(frames),
            "moving": self._bars(np.reshape(movements, (-1, 2)) * TICK_SECONDS),
            "hidden": self._bars(frames[seen.partly_hidden]),
        }

    def _columns(self, times: Array) -> Array:
        return np.clip(np.rint(self.x(times)), 0, COLUMNS).astype(int)

    def _bars(self, spans: Array) -> str:
        starts, stops = (
            np.bincount(ends, minlength=COLUMNS + 1) for ends in self._columns(spans).T
        )
        return "".join(f"M{run.start} 0H{run.stop}" for run in runs(np.cumsum(starts - stops) > 0))


@dataclass(frozen=True)
class Map:
    """The picture's plane, drawn `MAP_WIDTH` wide."""

    shape: Shape

    @property
    def zoom(self) -> float:
        return MAP_WIDTH / self.shape[1]

    @property
    def height(self) -> int:
        return round(self.shape[0] * self.zoom)

    def path(self, hand: Hand) -> str:
        lines = []
        for stretch in hand.stretches:
            points = self.zoom * stretch.waypoints
            curve = np.column_stack([points.real, points.imag]).astype(np.float32)
            lines.append(_line(cv2.approxPolyDP(curve, _MAP_TOLERANCE, closed=False)[:, 0]))
        # A last step of no length makes a dot of a hand that never moved.
        return "".join(f"{line}h0" for line in lines)

    def hull(self, hand: Hand) -> str:
        return _line(self.zoom * hand.hull) + "Z" if hand.hull.size else ""


def _line(points: Iterable[Iterable[float]]) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
