"""Prompts from CVAT's XML, for video or for images."""

import math
import re
from collections import defaultdict
from functools import partial
from itertools import pairwise
from typing import Annotated
from xml.etree.ElementTree import Element

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt, PositiveInt

from pipelines.formats.polygons import fill_by_centres
from pipelines.formats.prompts.documents import Coordinate, Vertex, located
from pipelines.formats.prompts.drawings import (
    Drawing,
    NoPromptError,
    Picture,
    enclosing_box,
    pasted,
)
from pipelines.formats.rle import mask_from_runs
from tracker.arrays import Array, Shape
from tracker.errors import TrackerError
from tracker.prompts import Mark, Point

_ELLIPSE_VERTICES = 360


class _Size(BaseModel):
    height: int | None = None
    width: int | None = None

    @property
    def shape(self) -> Shape | None:
        return (self.height, self.width) if self.height and self.width else None


class _Image(_Size):
    id: NonNegativeInt
    name: str = ""


class _Task(_Size):
    stop_frame: int | None = None
    step: PositiveInt = 1


class _Labelled(BaseModel):
    label: str = "object"
    group_id: int = 0
    z_order: int = 0
    source: str = "manual"

    @property
    def by_hand(self) -> bool:
        return self.source != "auto"


class _TrackShape(_Labelled):
    frame: NonNegativeInt
    outside: bool = False
    keyframe: bool = True


class _Box(BaseModel):
    xtl: Coordinate
    ytl: Coordinate
    xbr: Coordinate
    ybr: Coordinate
    rotation: Coordinate = 0


class _Ellipse(BaseModel):
    cx: Coordinate
    cy: Coordinate
    rx: Coordinate
    ry: Coordinate
    rotation: Coordinate = 0


class _Points(BaseModel):
    points: Annotated[
        list[Vertex], BeforeValidator(lambda text: [pair.split(",") for pair in text.split(";")])
    ]


class _Mask(BaseModel):
    rle: Annotated[list[int], BeforeValidator(lambda text: text.split(","))]
    left: Coordinate
    top: Coordinate
    width: int = Field(gt=0)
    height: int = Field(gt=0)


def read(root: Element, shape: Shape) -> tuple[list[Picture], list[str]]:
    """The pictures of a file, and lines on what was left out."""
    if root.tag != "annotations":
        raise TrackerError("it is not CVAT's XML: export as CVAT for video or for images 1.1.")
    entries = [entry for entry in root if entry.tag in ("image", "track")]
    # A project holds several tasks, each counting its own frames.
    tasks = [(entry.get("subset"), entry.get("task_id")) for entry in entries]
    kept = [entry for entry, task in zip(entries, tasks, strict=True) if task == tasks[0]]
    skipped = [
        f"Skipped task {task!r} of subset {subset!r}: only a project's first task is read."
        for subset, task in list(dict.fromkeys(tasks))[1:]
    ]
    images = [_image(entry, shape) for entry in kept if entry.tag == "image"]
    return images + _video(root, [e for e in kept if e.tag == "track"], shape), skipped


def _image(element: Element, shape: Shape) -> Picture:
    with located(f"image {element.get('name')}"):
        image = _Image.model_validate(element.attrib)
        picture = Picture(image.name, image.shape, position=image.id)
        for number, child in enumerate(element, 1):
            drawn = _Labelled.model_validate(child.attrib)
            place, marks = f"shape {number} of {image.name}", partial(_marks, child, shape)
            drawing = Drawing(place, drawn.label, marks, drawn.group_id or None, drawn.z_order)
            picture.drawings.append(drawing)
    return picture


def _video(root: Element, tracks: list[Element], shape: Shape) -> list[Picture]:
    task = _task(root)
    drawings: dict[int, list[Drawing]] = defaultdict(list)
    absent: dict[int, list[int | str]] = defaultdict(list)
    keeps_ids = not any(track.get("id") == "0" or track.get("group_id") for track in tracks)
    for element in tracks:
        name = f"track {element.get('id')}"
        with located(name):
            track = _Labelled.model_validate(element.attrib)
            shapes = [
                (_TrackShape.model_validate(c.attrib), c) for c in element if c.tag != "attribute"
            ]
        shapes.sort(key=lambda pair: pair[0].frame)
        states = [state for state, _ in shapes]
        key = track.group_id or _track_key(element, states, task.step, keeps_ids)
        for state, child in shapes:
            # The others are CVAT's straight-line guesses, which tracking is there to better.
            if state.keyframe and not state.outside:
                place, marks = f"{name} on frame {state.frame}", partial(_marks, child, shape)
                drawings[state.frame].append(Drawing(place, track.label, marks, key, state.z_order))
        if key is not None and not (_stands_alone(states, task.step) and track.by_hand):
            for frame in _gap_ends(states, task):
                absent[frame].append(key)
    return [
        Picture(f"frame {frame}", task.shape, drawings[frame], frame, absent=absent[frame])
        for frame in sorted(drawings.keys() | absent.keys())
    ]


def _task(root: Element) -> _Task:
    step = re.search(r"step\s*=\s*(\d+)", root.findtext("meta//frame_filter", ""))
    facts = {
        "height": root.findtext("meta//original_size/height"),
        "width": root.findtext("meta//original_size/width"),
        "stop_frame": root.findtext("meta//stop_frame"),
        "step": step and step[1],
    }
    with located("meta"):
        return _Task.model_validate({name: text for name, text in facts.items() if text})


def _stands_alone(states: list[_TrackShape], step: int) -> bool:
    """CVAT saves a shape that is in no track as a track that ends on the next frame.

    That end does not mean that the object has gone.
    """
    shows_once = [state.outside for state in states] == [False, True]
    return shows_once and states[1].frame - states[0].frame <= step


def _track_key(
    element: Element, states: list[_TrackShape], step: int, keeps_ids: bool
) -> int | str | None:
    if _stands_alone(states, step):
        return None
    track_id = element.get("id", "")
    is_number = re.fullmatch("[0-9]{1,3}", track_id)
    return int(track_id) if is_number and keeps_ids else f"track {track_id}"


def _gap_ends(states: list[_TrackShape], task: _Task) -> list[int]:
    """The first and last frame of each time that a track is outside."""
    frames = [state.frame for state in states if state.outside]
    frames += [
        max(after.frame - task.step, before.frame)
        for before, after in pairwise(states)
        if before.outside and not after.outside
    ]
    return [frame for frame in frames if task.stop_frame is None or frame <= task.stop_frame]


def _marks(element: Element, shape: Shape) -> list[Mark]:
    match element.tag:
        case "box":
            box = _Box.model_validate(element.attrib)
            corners = np.array([(x, y) for x in (box.xtl, box.xbr) for y in (box.ytl, box.ybr)])
            return [enclosing_box(_rotated(corners, box.rotation))]
        case "ellipse":
            oval = _Ellipse.model_validate(element.attrib)
            angles = np.linspace(0, math.tau, _ELLIPSE_VERTICES, endpoint=False)
            rim = np.c_[oval.cx + oval.rx * np.cos(angles), oval.cy + oval.ry * np.sin(angles)]
            return [fill_by_centres(_rotated(rim, oval.rotation), shape)]
        case "polygon" if len(points := _Points.model_validate(element.attrib).points) >= 3:
            return [fill_by_centres(np.array(points), shape)]
        case "points":
            points = _Points.model_validate(element.attrib).points
            return [Point(math.floor(x), math.floor(y)) for x, y in points]
        case "mask":
            mask = _Mask.model_validate(element.attrib)
            if mask.height > 2 * shape[0] or mask.width > 2 * shape[1]:
                raise TrackerError("its mask is far larger than the picture.")
            patch = mask_from_runs(mask.rle, (mask.height, mask.width))
            return [pasted(patch, int(mask.left), int(mask.top), shape)]
    raise NoPromptError(f"this {element.tag} is neither a point nor an area.")


def _rotated(vertices: Array, degrees: float) -> Array:
    """Clockwise on the screen, about the centre."""
    if not degrees:
        return vertices
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    centre = vertices.mean(axis=0)
    return np.asarray((vertices - centre) @ np.array([[cos, sin], [-sin, cos]]) + centre).round(6)
