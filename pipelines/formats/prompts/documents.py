"""Parsing JSON and XML within limits, and saying where a file is wrong."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any
from xml.etree.ElementTree import Element, ParseError

from pydantic import Field, ValidationError

from tracker.errors import TrackerError

MAX_FILE_MB = 128
MAX_NESTING = 32
_TOO_DEEP = f"it is nested over {MAX_NESTING} levels deep, which no annotation file needs."
MAX_COORDINATE_PX = 100_000

Coordinate = Annotated[
    float, Field(ge=-MAX_COORDINATE_PX, le=MAX_COORDINATE_PX, allow_inf_nan=False)
]
Vertex = tuple[Coordinate, Coordinate]


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` before the message of whatever is found wrong within."""
    try:
        yield
    except TrackerError as error:
        raise TrackerError(_one_line(f"{place}: {error}")) from None
    except ValidationError as error:
        first = error.errors()[0]
        steps = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        where = [str(place), steps.lstrip(".")] if steps else [str(place)]
        raise TrackerError(_one_line(f"{': '.join(where)}: {cause}.")) from None


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def read_document(path: Path) -> Any:
    """The root element of an XML file, or the value in a JSON file."""
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > MAX_FILE_MB << 20
            content = b"" if too_large else file.read(MAX_FILE_MB << 20)
    except OSError as error:
        raise TrackerError(f"cannot read it ({error.strerror}).") from None
    if too_large:
        raise TrackerError(f"it is over {MAX_FILE_MB} MB: keep fewer frames as prompts.")
    is_xml = path.suffix.lower() == ".xml" or content.startswith(b"<")
    return _parse_xml(content) if is_xml else _parse_json(content)


def _parse_json(content: bytes) -> Any:
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        hint = "It takes double quotes, no comments, and no comma before ] or }"
        raise TrackerError(f"{place}: not valid JSON ({error.msg}). {hint}.") from None
    except RecursionError:
        raise TrackerError(_TOO_DEEP) from None
    except TrackerError:
        raise
    except ValueError as error:
        raise TrackerError(f"it is not JSON in UTF-8 ({error}).") from None
    level = [document]
    for _ in range(MAX_NESTING):
        level = [child for parent in level for child in _containers_in(parent)]
    if level:
        raise TrackerError(_TOO_DEEP)
    return document


def _containers_in(value: Any) -> list[Any]:
    if not isinstance(value, dict | list):
        return []
    children = value.values() if isinstance(value, dict) else value
    return [child for child in children if isinstance(child, (dict, list))]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON parsers keep the last of two equal keys, which would silently drop a prompt."""
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise TrackerError(f'the key "{key}" appears twice in one object: keep one.')
    return members


def _parse_xml(content: bytes) -> Element:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    depth = 0
    try:
        for event, element in iterparse(BytesIO(content), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                break
            root: Element = element  # the last to end
    except DefusedXmlException:
        raise TrackerError("it defines XML entities, which are not read: remove them.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise TrackerError(f"not valid XML ({error}).") from None
    if depth > MAX_NESTING:
        raise TrackerError(_TOO_DEEP)
    return root
