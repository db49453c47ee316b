"""What a person can say about an object on one frame. Geometry is (x, y) in pixels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tracker.arrays import Array, Mask, Shape
from tracker.errors import TrackerError

MAX_ID = 254


@dataclass(frozen=True)
class Box:
    """Encloses its object. Half-open, like a slice: x0 <= x < x1 and y0 <= y < y1."""

    x0: int
    y0: int
    x1: int
    y1: int

    def __iter__(self) -> Iterator[int]:
        return iter((self.x0, self.y0, self.x1, self.y1))

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, for indexing an image."""
        return slice(self.y0, self.y1), slice(self.x0, self.x1)

    @property
    def shape(self) -> Shape:
        return self.y1 - self.y0, self.x1 - self.x0

    def meets(self, other: "Box") -> bool:
        """Whether the two boxes share a pixel."""
        share_columns = max(self.x0, other.x0) < min(self.x1, other.x1)
        return share_columns and max(self.y0, other.y0) < min(self.y1, other.y1)

    def grown(self, margin: int, within: Shape) -> "Box":
        """This box with a margin on every side, cut to a picture of the given shape."""
        return Box(
            max(self.x0 - margin, 0),
            max(self.y0 - margin, 0),
            min(self.x1 + margin, within[1]),
            min(self.y1 + margin, within[0]),
        )


@dataclass(frozen=True)
class Point:
    """A pixel inside the object or, if negative, outside it."""

    x: int
    y: int
    negative: bool = False


@dataclass(frozen=True)
class Polygon:
    """The object's exact outline. Pixel (x, y) has its centre at (x + 0.5, y + 0.5)."""

    vertices: Sequence[tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Scribbles:
    """Masks of pixels that are surely inside and surely outside the object."""

    inside: Mask
    outside: Mask | None = None


@dataclass(frozen=True)
class Absent:
    """The object is not in this frame. An empty mask says the same."""


Mark: TypeAlias = Array | Box | Point | Polygon | Scribbles | Absent
"""An array is the object's exact mask, non-zero inside."""
Prompt: TypeAlias = Mark | Sequence[Mark]
Prompts: TypeAlias = Mapping[int, Prompt]
"""One frame's prompts, by object id."""


def marks_of(prompt: Prompt) -> tuple[Mark, ...]:
    """A prompt's marks, whether it was given as one or as several."""
    return tuple(prompt) if isinstance(prompt, Sequence) else (prompt,)


def is_exact(prompt: Prompt) -> bool:
    """Whether a prompt gives the outline itself, so that nothing has to be segmented."""
    return all(isinstance(mark, np.ndarray | Polygon | Absent) for mark in marks_of(prompt))


def check_prompts(prompts: Prompts, shape: Shape) -> None:
    """Raise `TrackerError` unless every id is valid and every mark fits a picture of `shape`."""
    if not isinstance(prompts, Mapping):
        raise TrackerError("Prompts go by object id, as in {1: mask}.")
    for object_id, prompt in prompts.items():
        if not isinstance(object_id, int | np.integer) or not 1 <= object_id <= MAX_ID:
            raise TrackerError(f"Object ids go from 1 to {MAX_ID}, not {object_id!r}.")
        if not marks_of(prompt):
            raise TrackerError(f"The prompt of object {object_id} is empty: give it a mark.")
        for mark in marks_of(prompt):
            _check_mark(mark, shape)


def _check_mark(mark: Mark, shape: Shape) -> None:
    height, width = shape
    picture = f"the {width}x{height} picture"
    match mark:
        case np.ndarray() if mark.shape != shape:
            size = "x".join(map(str, mark.shape[1::-1] + mark.shape[2:]))
            raise TrackerError(f"The mask is {size}: give one of the same size as {picture}.")
        case Box(x0, y0, x1, y1) if x1 <= x0 or y1 <= y0:
            raise TrackerError(
                f"The box {x0},{y0},{x1},{y1} is empty: give X0,Y0,X1,Y1, not a size."
            )
        case Box(x0, y0, x1, y1) if x1 <= 0 or y1 <= 0 or x0 >= width or y0 >= height:
            raise TrackerError(f"The box {x0},{y0},{x1},{y1} lies outside {picture}.")
        case Point(x, y) if not (0 <= x < width and 0 <= y < height):
            raise TrackerError(f"The point {x},{y} lies outside {picture}.")
        case Polygon(vertices) if len(vertices) < 3 or not np.isfinite(vertices).all():
            raise TrackerError("A polygon needs three or more vertices, each a pair of numbers.")
        case Scribbles(inside, outside):
            _check_mark(inside, shape)
            if outside is not None:
                _check_mark(outside, shape)
        case np.ndarray() | Box() | Point() | Polygon() | Absent():
            pass
        case _:
            raise TrackerError(
                f"A {type(mark).__name__} is not a prompt: "
                "give a mask, Box, Point, Polygon, Scribbles or Absent."
            )
