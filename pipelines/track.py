"""Tracking a whole video: into a run's folder, or frame by frame for Python."""

import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import cv2

from pipelines import formats
from pipelines.cores import beside_tracker
from pipelines.formats.table import DEFAULT_EXPORTS
from pipelines.runs import Annotations, Run, Suggestion
from pipelines.runs.codec import ABSENT, encode_settings
from pipelines.runs.folder import DATABASE
from pipelines.runs.request import check_range, encode
from pipelines.runs.run import Location, as_video
from pipelines.runs.threads import behind
from pipelines.video import Video
from tracker.arrays import Image
from tracker.errors import TrackerError
from tracker.prompts import Prompts
from tracker.results import FrameResult
from tracker.settings import Settings

if TYPE_CHECKING:
    from pipelines.finding import Finder

OnStage: TypeAlias = Callable[[str, int, int], None]
"""Told, from any thread, a stage such as "Tracking", and its frames done and in all."""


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
            found = finder.prompts(
                run, marked, settings, frames or run.frames, on_progress or _mute
            )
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
        notes += finish(run, exports, threads, on_progress)
        notes += _empty_keyframes(run)
        if done < total and not finder and (out / "motion.csv").exists():
            notes.append("The motion report is out of date: `tracker hands` renews it.")
        paths = [export_place(run, name) for name in exports]
        return Outcome(run.frames, run.names, total - done, paths, notes, run.review())


def finish(
    run: Run, exports: Sequence[str], threads: int | None = None, on_progress: OnStage | None = None
) -> list[str]:
    """Track what a run lacks and bring the exports in its folder up to date. Returns notes."""
    report = on_progress or _mute
    fingerprint = run.fingerprint
    notes, written = _clear_stale_exports(run, exports)
    due = [
        name for name in exports if not 0 < written.get(name, 0) <= _files(export_place(run, name))
    ]
    if due:
        notes += _export_while_tracking(run, due, threads, report)
        written |= {name: _files(export_place(run, name)) for name in due}
        run.store.save({"exports": [fingerprint, written]})
    else:
        run.track(threads=threads, on_progress=partial(report, "Tracking"))
    return notes + ([run.video.damage] if run.video.damage else [])


def export_place(run: Run, export: str) -> Path:
    """Where a format goes in the run's own folder."""
    return run.folder / formats.format_named(export).file_name


def outdated_exports(run: Run) -> list[Path]:
    """What `finish` wrote for other prompts or settings than the run has now."""
    fingerprint, written = run.store.fact("exports", [None, {}])
    places = [] if fingerprint == run.fingerprint else [export_place(run, name) for name in written]
    return [place for place in places if place.exists()]


def _export_while_tracking(
    run: Run, exports: Sequence[str], threads: int | None, report: OnStage
) -> list[str]:
    clip = formats.Clip(run.video, run.frames, run.names)
    options = formats.Options(threads=beside_tracker(threads, run.shape))
    images = any(formats.FORMATS[name].needs_images for name in exports)
    with ExitStack() as stack:
        writers = [
            stack.enter_context(formats.open_writer(name, export_place(run, name), clip, options))
            for name in exports
        ]

        def write(result: FrameResult, image: Image | None) -> None:
            for writer in writers:
                writer.write(result, image)
            report("Exporting", result.index - clip.frames.start + 1, len(clip.frames))

        hand_over = stack.enter_context(behind(write))
        tracked = partial(report, "Tracking")
        following = run.follow(images=images, threads=threads, on_progress=tracked)
        for result, image in stack.enter_context(closing(following)):
            hand_over(result, image)
    return [loss for writer in writers for loss in writer.losses]


def _clear_stale_exports(run: Run, wanted: Sequence[str]) -> tuple[list[str], dict[str, int]]:
    """Delete exports of other results. Returns notes, and how many files each whole export has."""
    fingerprint, written = run.store.fact("exports", [None, {}])
    if fingerprint == run.fingerprint:
        return [], written
    for name in wanted:  # better to stop now than with the others gone
        formats.check_export(name, export_place(run, name))
    notes = []
    for name in formats.FORMATS:
        if before := _files(place := export_place(run, name)):
            formats.remove_export(name, place)
            if name not in wanted and _files(place) < before:
                notes.append(f"{place} was out of date and is gone: export {name} to renew it.")
    run.store.save({"exports": [run.fingerprint, {}]})
    return notes, {}


def _empty_keyframes(run: Run) -> list[str]:
    prompts = run.snapshot().prompts
    return [
        f"Nothing was found for object {object_id} on frame {frame}: mark it another way."
        for frame in sorted({frame for frame, _ in prompts if frame in run.frames})
        for object_id, found in run.result(frame).objects.items()
        if found.box is None and prompts.get((frame, object_id), ABSENT) != ABSENT
    ]


def _files(path: Path) -> int:
    return sum(len(names) for _, _, names in os.walk(path)) or int(path.is_file())


def _mute(stage: str, done: int, total: int) -> None:
    pass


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
