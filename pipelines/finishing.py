"""Tracking what a run lacks, while the exports in its folder are brought up to date."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TypeAlias

from pipelines import formats
from pipelines.cores import beside_tracker
from pipelines.runs import Run
from pipelines.runs.threads import behind
from tracker.arrays import Image
from tracker.results import FrameResult

OnStage: TypeAlias = Callable[[str, int, int], None]
"""Told, from any thread, a stage such as "Tracking", and its frames done and in all."""


def finish(
    run: Run, exports: Sequence[str], threads: int | None = None, on_progress: OnStage | None = None
) -> list[str]:
    """Track what a run lacks and bring the exports in its folder up to date. Returns notes."""
    report = on_progress or mute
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


def report_notes(run: Run) -> list[str]:
    """A line if a motion report lies in a run that has changed since it was last finished."""
    changed = run.store.fact("exports", [None])[0] != run.fingerprint or not run.finished
    if changed and (run.folder / "motion.csv").exists():
        return ["The motion report is out of date: `tracker hands` renews it."]
    return []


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


def _files(path: Path) -> int:
    return sum(len(names) for _, _, names in os.walk(path)) or int(path.is_file())


def mute(stage: str, done: int, total: int) -> None:
    pass
