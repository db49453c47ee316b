"""One job of a batch, and the function that runs it on any worker."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracker.errors import TrackerError

if TYPE_CHECKING:
    from pipelines.finishing import OnStage
    from pipelines.track import Outcome

KINDS = ("track", "hands")
OPTIONS = (
    *("video", "name", "kind"),
    *("mask", "box", "point", "scribbles", "at", "first_id", "keyframes", "prompts"),
    *("config", "set", "start", "stop", "fps", "export", "mm_per_pixel", "auto"),
)
"""What a job may say beside settings. Each means what the option of that name does, but
`--id` is `first_id`: a table's own `id` column numbers its rows."""
PROGRESS = ".progress"
"""The folder of the batch in which each running job keeps a file of its frames done and in all."""
PROGRESS_SECONDS = 0.5


@dataclass(frozen=True)
class Job:
    """Values stay as they were typed until the job runs, so that a bad one fails no other job."""

    name: str
    """That of its run's folder."""
    values: Mapping[str, str]
    """By the name of an option or a setting."""
    folder: Path
    """Where relative paths start."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of the whole batch, which its own replace."""

    def path(self, option: str) -> Path | None:
        if option not in self.values:
            return None
        path = self.folder / os.path.expanduser(self.values[option])  # noqa: PTH111 (that one may raise)
        return path if path.exists() else Path(str(path).replace("\\", "/"))  # typed on Windows

    def integer(self, option: str) -> int | None:
        if option not in self.values:
            return None
        # A spreadsheet may write 12 as 12.0, but 12.000 may be twelve thousand.
        if match := re.fullmatch(r"\+?([0-9]{1,12})([.,]00?)?", self.values[option]):
            return int(match[1])
        raise TrackerError(f"{option} is {self.values[option]!r}: give a whole number, as 1200.")

    def number(self, option: str) -> float | None:
        text = self.values.get(option)
        try:
            return float(_plain_number(text)) if text else None
        except ValueError:
            raise TrackerError(f"{option} is {text!r}: give a number, as 0.25.") from None

    def several(self, option: str) -> list[str]:
        return [part for part in re.split(r"[;|\n]", self.values.get(option, "")) if part.strip()]


class State(StrEnum):
    DONE = "done"
    SKIPPED = "skipped"
    """It was finished already."""
    FAILED = "failed"
    UNFINISHED = "unfinished"
    """The batch was stopped first."""


@dataclass(frozen=True)
class Report:
    name: str
    state: State
    message: str = ""
    frames: int | None = None
    objects: int | None = None
    seconds: float | None = None


def lost(job: Job) -> Report:
    """The report on a job that no worker survived."""
    message = "Its worker died on every attempt: check the memory, and run fewer at once."
    return Report(job.name, State.FAILED, message)


def run_job(job: Job, out: Path, threads: int) -> Report:
    """Do what the job's run still lacks. Whatever goes wrong is in the report."""
    began = time.monotonic()
    try:
        if not (out / PROGRESS).is_dir():
            raise TrackerError(f"This worker cannot see {out}: mount it at that path everywhere.")
        with _progress_file(out / PROGRESS / job.name) as on_progress:
            outcome = _track(job, out / job.name, threads, on_progress)
    except (TrackerError, OSError) as error:
        return Report(job.name, State.FAILED, str(error))
    except Exception as error:
        return Report(job.name, State.FAILED, f"Unexpected {type(error).__name__}: {error}")
    state = State.DONE if outcome.tracked else State.SKIPPED
    frames, objects, seconds = len(outcome.frames), len(outcome.names), time.monotonic() - began
    return Report(job.name, state, " ".join(outcome.notes), frames, objects, seconds)


def _track(job: Job, run: Path, threads: int, on_progress: "OnStage") -> "Outcome":
    # Imported here, so that the process that only hands out jobs starts quickly and stays small.
    from pipelines.configuring import export_names
    from pipelines.prompting import gather_prompts
    from pipelines.video import open_video

    function, arguments = _function_of(job)
    arguments |= {**job.settings, **_settings_of(job)}
    if (path := job.path("video")) is None:
        raise TrackerError("This row names no video: fill in its video column.")
    video = open_video(path)
    if not video.has_clock and (fps := job.number("fps")) is not None:
        video.set_fps(fps)
    given = gather_prompts(
        video,
        mask=job.path("mask"),
        boxes=job.several("box"),
        points=job.several("point"),
        scribbles=job.path("scribbles"),
        at=job.integer("at"),
        first_id=job.integer("first_id"),
        keyframes=job.path("keyframes"),
        file=job.path("prompts"),
    )
    outcome = function(
        video,
        run,
        given.prompts,
        names=given.names,
        methods=given.methods,
        start=job.integer("start"),
        stop=job.integer("stop"),
        exports=export_names(job.several("export")),
        threads=threads,
        on_progress=on_progress,
        **arguments,
    )
    outcome.notes.extend(given.skipped)
    return outcome


def _function_of(job: Job) -> tuple[Callable[..., "Outcome"], dict[str, Any]]:
    """The job's function, and the arguments that only it takes."""
    kind = job.values.get("kind", "track").lower()
    if kind not in KINDS:
        raise TrackerError(f"There is no kind of job {kind!r}: choose {' or '.join(KINDS)}.")
    if kind == "track" and "auto" in job.values:
        from pipelines.auto import track_moving

        return track_moving, {"count": job.integer("auto")}
    if kind == "track":
        from pipelines.track import track

        return track, {}
    from pipelines.hands import track_hands

    return track_hands, {"mm_per_pixel": job.number("mm_per_pixel")}


def _settings_of(job: Job) -> dict[str, Any]:
    from pipelines.configuring import gather_settings

    columns = [
        f"{name}={_plain_number(text)}" for name, text in job.values.items() if name not in OPTIONS
    ]
    return gather_settings(config=job.path("config"), assignments=job.several("set") + columns)


def _plain_number(text: str) -> str:
    """A spreadsheet's 0,25 as 0.25 and its 11.0 as 11; any other text as it is."""
    if match := re.fullmatch(r"(-?[0-9]+)[.,]([0-9]+)", text):
        return match[1] if match[2] in ("0", "00") else f"{match[1]}.{match[2]}"
    return text


@contextmanager
def _progress_file(path: Path) -> Iterator["OnStage"]:
    """Progress travels through the batch's folder, which local and remote workers all share.

    Dask cannot stop a task that has begun. But a batch that stops removes this file's folder, and
    the next write then ends the job.
    """
    lock, next_write = threading.Lock(), 0.0

    def on_progress(stage: str, done: int, total: int) -> None:
        nonlocal next_write
        with lock:
            if stage == "Tracking" and time.monotonic() >= next_write:
                next_write = time.monotonic() + PROGRESS_SECONDS
                path.write_text(f"{done} {total}\n")

    try:
        yield on_progress
    finally:
        path.unlink(missing_ok=True)


def read_progress(out: Path) -> dict[str, tuple[int, int]]:
    """The frames done and in all of each running job, by name."""
    progress = {}
    for path in (out / PROGRESS).glob("*"):
        with suppress(OSError, ValueError):  # it has just ended, or is being written
            done, total = map(int, path.read_text().split())
            progress[path.name] = done, total
    return progress
