"""Tracking a whole video: into a run's folder, or frame by frame for Python."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2

from pipelines import formats
from pipelines.finishing import OnStage, export_place, finish, mute, report_notes
from pipelines.formats.table import DEFAULT_EXPORTS
from pipelines.runs import Annotations, Run, Suggestion
from pipelines.runs.codec import ABSENT, encode_settings
from pipelines.runs.folder import DATABASE
from pipelines.runs.request import check_range, encode
from pipelines.runs.run import Location, as_video
from pipelines.video import Video
from tracker.errors import TrackerError
from tracker.prompts import Prompts
from tracker.results import FrameResult
from tracker.settings import Settings

if TYPE_CHECKING:
    from pipelines.finding import Finder


@dataclass(frozen=True)
class Outcome:
    """What `track` did."""

    frames: range
    names: dict[int, str]
    """By id, for every object; "" for one with no name."""
    tracked: int
    """How many frames this call tracked; 0 if the run was finished already."""
    exports: list[Path]
    notes: list[str]
    """Lines that the user should read."""
    review: list[Suggestion]


def track_video(
    video: Video | Location,
    prompts: Mapping[int, Prompts],
    settings: Settings | None = None,
    *,
    methods: Mapping[int, str] | None = None,
    start: int | None = None,
    stop: int | None = None,
    **changes: Any,
) -> Generator[FrameResult, None, None]:
    """Each frame's result, in order, tracked as it is asked for. Nothing is left on disk.

    `prompts` go by frame and then by id. `changes` are fields of `Settings`.
    """
    video, settings = as_video(video), (settings or Settings()).changed(**changes)
    given, frames = encode(video, prompts, methods=methods), _frames(video, start, stop)
    _check_something_marked(given)

    def results() -> Generator[FrameResult, None, None]:
        with Run.temporary(video, settings) as run:
            run.configure(given, frames=frames)
            with closing(run.follow()) as following:
                yield from (result for result, _ in following)

    return results()


def track(
    video: Video | Location,
    out: Location,
    prompts: Mapping[int, Prompts] | None = None,
    settings: Settings | None = None,
    *,
    names: Mapping[int, str] | None = None,
    methods: Mapping[int, str] | None = None,
    add: bool = False,
    start: int | None = None,
    stop: int | None = None,
    exports: Sequence[str] = DEFAULT_EXPORTS,
    threads: int | None = None,
    on_progress: OnStage | None = None,
    finder: "Finder | None" = None,
    **changes: Any,
) -> Outcome:
    """Track a video into the run at `out`, doing only what that run still lacks.

    With prompts, the call describes the whole run: they replace those of the last call, and what
    is not given has its default. With none, or with `add`, which makes them corrections, the run
    keeps what is not given. Corrections are always kept. Bad input changes nothing.
    A `finder` adds prompts of its own to those of the call.
    """
    video, out = as_video(video), Path(out)
    given = encode(video, prompts or {}, names, methods)
    restates = bool(given.prompts) and not add
    frames = _frames(video, start, stop) if restates or (start, stop) != (None, None) else None
    encode_settings((settings or Settings()).changed(**changes))
    exports = list(dict.fromkeys(exports))
    for name in exports:
        formats.format_named(name)
    if restates or not (finder or (out / DATABASE).exists()):
        _check_something_marked(given)
    with Run.edit(out, video) as run, _without_opencv_threads():
        settings = (settings or (Settings() if restates else run.settings)).changed(**changes)
        found = None
        if finder:
            marked = prompts if prompts and restates else {}
            found = finder.prompts(run, marked, settings, frames or run.frames, on_progress or mute)
        if restates:
            notes = run.configure(found.updated(given) if found else given, settings, frames)
        else:
            notes = run.configure(found, settings, frames)
            run.correct(given)
        if restates and not run.snapshot().prompts:
            raise TrackerError(f"These prompts were removed from {out}: --add puts them back.")
        if finder and not run.snapshot().prompts:
            notes.append(finder.nothing)
        else:
            _check_something_marked(run.snapshot())
        done, total = run.progress()
        notes += [] if finder else report_notes(run)
        notes += finish(run, exports, threads, on_progress)
        notes += _empty_keyframes(run)
        paths = [export_place(run, name) for name in exports]
        return Outcome(run.frames, run.names, total - done, paths, notes, run.review())


def _empty_keyframes(run: Run) -> list[str]:
    prompts = run.snapshot().prompts
    return [
        f"Nothing was found for object {object_id} on frame {frame}: mark it another way."
        for frame in sorted({frame for frame, _ in prompts if frame in run.frames})
        for object_id, found in run.result(frame).objects.items()
        if found.box is None and prompts.get((frame, object_id), ABSENT) != ABSENT
    ]


def _frames(video: Video, start: int | None, stop: int | None) -> range:
    count = video.frame_count
    return check_range(range(start or 0, count if stop is None else stop), count)


def _check_something_marked(annotations: Annotations) -> None:
    if all(prompt == ABSENT for prompt in annotations.prompts.values()):
        raise TrackerError(
            "No object is marked: give a prompt, such as --box X0,Y0,X1,Y1 or --mask PNG."
        )


@contextmanager
def _without_opencv_threads() -> Iterator[None]:
    """The stages already fill the cores, and OpenCV's pool would only spin beside them."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)
