"""`tracker track`."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipelines.cli.options import RunOptions
from pipelines.cli.progress import announcing_compilation, one_line, progress_bars, tell

if TYPE_CHECKING:
    from pipelines.track import Outcome
    from pipelines.video import Video

Auto = Annotated[
    int | None,
    typer.Option("--auto", metavar="N", help="No prompt: find the N main moving objects."),
]


def track(run: RunOptions, auto: Auto = None) -> None:
    """Follow marked objects through a video.

    Writes RUN/masks, RUN/tracks.csv and RUN/overlay.mp4. The same command again carries on where
    it stopped, and so does one with no prompt. Geometry is in pixels from the top left.

    \b
      tracker track clip.mp4 --out run --box 40,30,120,160
      tracker track clip.mp4 --out run --add --mask fixed.png --at 250
      tracker track clip.mp4 --out run --auto 2
    """
    if auto is None:
        from pipelines.track import track as job

        carry_out(job, run)
    else:
        from pipelines.auto import track_moving

        carry_out(partial(track_moving, count=auto), run)


def carry_out(
    job: Callable[..., "Outcome"], run: RunOptions, names: Mapping[int, str] | None = None
) -> None:
    """Run a job like `pipelines.track.track` with a command's options, and say how it went."""
    from pipelines.configuring import export_names
    from pipelines.video import open_video

    began, changes, marks = time.monotonic(), run.settings.gather(), run.prompts
    video = open_video(run.video, run.fps)
    placed = marks.mask or marks.boxes or marks.points or marks.scribbles
    if placed and run.start and marks.at is None:
        tell(
            "The prompt is taken to be on frame 0. "
            f"If it is on frame {run.start}, add --at {run.start}."
        )
    known_ids = _ids_of(run.out, video) if run.add and run.keyframes else ()
    given = marks.gather(video, run.keyframes, known_ids)
    try:
        with announcing_compilation(), progress_bars() as show:
            outcome = job(
                video,
                run.out,
                given.prompts,
                names={**given.names, **(names or {})},
                methods=given.methods,
                add=run.add,
                start=run.start,
                stop=run.stop,
                exports=export_names(run.exports),
                on_progress=show,
                **changes,
            )
    except KeyboardInterrupt:
        tell("Stopped. The same command carries on from here.")
        raise
    report(outcome, run.out, time.monotonic() - began)


def report(outcome: "Outcome", out: Path, seconds: float) -> None:
    """Say what a run holds now, and where to look first."""
    for note in outcome.notes:
        tell(note)
    objects, frames = _counted(len(outcome.names), "object"), _counted(len(outcome.frames), "frame")
    if outcome.tracked:
        print(f"Tracked {objects} through {frames} in {seconds:.1f} s.")
    elif outcome.names:
        print(f"Already tracked: {objects} through {frames}.")
    print(one_line(f"Results: {', '.join(map(str, outcome.exports or [out]))}"))
    if outcome.review:
        print("Most worth a look:")
    for frame, object_id, status, confidence in outcome.review:
        name = f" ({one_line(outcome.names[object_id])})" if outcome.names[object_id] else ""
        print(f"  frame {frame}: object {object_id}{name} is {status}, confidence {confidence:.2f}")


def _ids_of(folder: Path, video: "Video") -> list[int]:
    from pipelines.runs import Run

    with Run.open(folder, video) as run:
        return list(run.names)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
