"""Prompts, settings and masks as the text and bytes of format version 1. None of it is pickled."""

import dataclasses
import hashlib
import json
import zlib
from typing import Any

import numpy as np

from tracker.arrays import Array, Mask, Shape
from tracker.errors import TrackerError
from tracker.prompts import Absent, Box, Mark, Point, Polygon, Prompt, Scribbles, marks_of
from tracker.settings import Settings

ABSENT = '[["absent"]]'


def digest(*parts: object) -> str:
    """A name for plain data that is the same in every process and version."""
    return hashlib.sha256(_dump(parts).encode()).hexdigest()[:32]


def encode_prompt(prompt: Prompt) -> str:
    """A prompt as JSON. Prompts that say the same have the same text."""
    marks = marks_of(prompt)
    if all(_says_absent(mark) for mark in marks):
        return ABSENT
    return _dump([_encode_mark(mark) for mark in marks])


def decode_prompt(text: str, shape: Shape) -> Prompt:
    marks = [_decode_mark(mark, shape) for mark in json.loads(text)]
    return marks[0] if len(marks) == 1 else marks


def only_clicks(text: str) -> bool:
    """Whether a prompt has only clicks and scribbles, which refine an outline that is there."""
    return '"mask"' not in text and all(
        kind in ("point", "scribbles") for kind, *_ in json.loads(text)
    )


def encode_settings(settings: Settings) -> str:
    """Only what differs from the defaults, so that a version with new settings finds old passes."""
    defaults = Settings()
    changes = {
        field.name: getattr(settings, field.name)
        for field in dataclasses.fields(settings)
        if getattr(settings, field.name) != getattr(defaults, field.name)
    }
    try:
        return _dump(changes)
    except TypeError:
        raise TrackerError(
            "A run can store only named methods and features: "
            "give your own force or feature to track_video or Tracker."
        ) from None


def decode_settings(text: str) -> Settings:
    return Settings(**json.loads(text))


def pack_mask(mask: Mask) -> bytes:
    return zlib.compress(np.packbits(mask, axis=1).tobytes(), level=1)


def unpack_mask(packed: bytes, shape: Shape) -> Mask:
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(shape[0], -1)
    return np.unpackbits(rows, axis=1, count=shape[1]).view(bool)


def _says_absent(mark: Mark) -> bool:
    return isinstance(mark, Absent) or (isinstance(mark, np.ndarray) and not mark.any())


def _encode_mark(mark: Mark) -> list[Any]:
    match mark:
        case Box(x0, y0, x1, y1):
            return ["box", x0, y0, x1, y1]
        case Point(x, y, negative):
            return ["point", x, y, bool(negative)]
        case Polygon(vertices):
            return ["polygon", np.asarray(vertices, float).tolist()]
        case Scribbles(inside, outside):
            return ["scribbles", _runs(inside), None if outside is None else _runs(outside)]
        case Absent():
            return ["absent"]
    return ["mask", _runs(mark)]


def _decode_mark(mark: list[Any], shape: Shape) -> Mark:
    match mark:
        case ["box", *corners]:
            return Box(*corners)
        case ["point", x, y, negative]:
            return Point(x, y, negative)
        case ["polygon", vertices]:
            return Polygon([(x, y) for x, y in vertices])
        case ["scribbles", inside, outside]:
            return Scribbles(_mask(inside, shape), outside and _mask(outside, shape))
        case ["mask", runs]:
            return _mask(runs, shape)
    return Absent()


def _runs(mask: Array) -> list[int]:
    """The lengths of the runs outside and inside by turns, along the rows."""
    changes = np.flatnonzero(np.diff(mask.ravel() != 0, prepend=False))
    return np.diff(changes, prepend=0, append=mask.size).tolist()  # type: ignore[no-any-return]


def _mask(runs: list[int], shape: Shape) -> Mask:
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape)


def _dump(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=np.generic.item)
