"""Settings as people type them: options, NAME=VALUE pairs and TOML files."""

import dataclasses
import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pipelines.formats.table import DEFAULT_EXPORTS
from tracker.errors import TrackerError
from tracker.segment_settings import SegmentSettings
from tracker.settings import Settings

MAX_CONFIG_BYTES = 1 << 16


def gather_settings(
    kind: type[SegmentSettings] = Settings,
    *,
    config: Path | None = None,
    assignments: Iterable[str] | None = None,
    **options: str | None,
) -> dict[str, Any]:
    """The fields of `kind` that were given, checked. Options beat pairs, and pairs the file."""
    given = list(_read_config(config).items()) if config else []
    given += [_parse_assignment(assignment) for assignment in assignments or ()]
    given += [(name, value) for name, value in options.items() if value is not None]
    names = [field.name for field in dataclasses.fields(kind)]
    changes: dict[str, Any] = {
        _known_name(name, names): value.strip().lower() if isinstance(value, str) else value
        for name, value in given
    }
    kind(**changes)
    return changes


def export_names(exports: Iterable[str] | None) -> list[str]:
    """The formats that `--export` names, whether it was repeated or given a list."""
    names = ",".join(exports or DEFAULT_EXPORTS).lower().replace(",", " ").split()
    return [name for name in names if name != "none"]


def _read_config(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise TrackerError(f"{path} is over {MAX_CONFIG_BYTES >> 10} kB: give a file of settings.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise TrackerError(
            f'{path} is not TOML in UTF-8 ({error}): write lines such as method = "lrd".'
        ) from None


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    name, equals, text = assignment.partition("=")
    if not equals:
        raise TrackerError(f"Give a setting as NAME=VALUE, such as window=11, not {assignment!r}.")
    if text.strip().lower() == "none":
        return name, None
    try:
        return name, tomllib.loads(f"value = {text.lower()}")["value"]
    except (ValueError, RecursionError):  # a word needs no quotes here
        return name, text


def _known_name(typed: str, names: list[str]) -> str:
    name = typed.strip().lower().replace("-", "_")
    if name not in names:
        close = difflib.get_close_matches(name, names, n=1)
        fix = f"did you mean {close[0]}?" if close else f"choose from {', '.join(names)}."
        raise TrackerError(f"There is no setting {typed!r}: {fix}")
    return name
