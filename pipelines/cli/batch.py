"""`tracker batch`."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipelines.cli.options import Exports, SettingOptions
from pipelines.cli.progress import one_line, tell
from pipelines.cli.tables import print_table

if TYPE_CHECKING:
    from pipelines.batch import Report
    from pipelines.batch.running import OnProgress

Jobs = Annotated[
    Path, typer.Argument(metavar="JOBS", help="A CSV table, or a folder of videos and prompts.")
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="Gets a run for each job.")]
Kind = Annotated[str, typer.Option("--kind", metavar="NAME", help="track or hands.")]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", min=1, help="Local processes.  [default: one a core]"),
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]


def batch(
    jobs: Jobs,
    out: Out,
    options: SettingOptions,
    kind: Kind = "track",
    workers: Workers = None,
    scheduler: Scheduler = None,
    exports: Exports = None,
) -> None:
    """Track many videos, on this machine's cores or on a cluster.

    In a folder, NAME.json or NAME.png holds the prompts of the video NAME. A table has a column
    called video, and others named after the options of `tracker track`; its paths start at its own
    folder. The options below fill what a job does not say. The same command again carries on.

    \b
      video,prompts,box,at
      monday.mp4,monday.json,,
      tuesday.mp4,,"40,30,120,160",25
    """
    from pipelines.batch import SUMMARY, State, read_jobs, run_batch

    listing = read_jobs(jobs, options.gather(), kind=kind, export=",".join(exports or ()))
    for note in listing.notes:
        tell(note)
    try:
        with _progress_display(len(listing.jobs)) as show:
            reports = run_batch(
                listing.jobs, out, workers=workers, scheduler=scheduler, on_progress=show
            )
    except KeyboardInterrupt:
        tell("Stopped. The same command carries on from here.")
        raise
    print_table(["job", "state", "frames", "objects", "seconds", ""], list(map(_row, reports)))
    states = Counter(report.state for report in reports)
    counts = ", ".join(f"{states[state]} {state}" for state in State if states[state])
    print(one_line(f"{counts}. Summary: {out / SUMMARY}"))
    if states[State.FAILED]:
        raise typer.Exit(1)


def _row(report: "Report") -> list[str]:
    numbers = [report.frames, report.objects, report.seconds and round(report.seconds, 1)]
    cells = ["" if number is None else str(number) for number in numbers]
    return [report.name, report.state, *cells, report.message]


@contextmanager
def _progress_display(total: int) -> Iterator["OnProgress"]:
    """A line for each job that ends and, on a terminal, bars for the batch and its running jobs."""
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
        refresh_per_second=2,
        speed_estimate_period=3600,
    )
    whole = bars.add_task("Jobs", total=total)
    tasks: dict[str, progress.TaskID] = {}

    def show(ended: Sequence["Report"], running: Mapping[str, tuple[int, int]]) -> None:
        for name, (done, frames) in running.items():
            if name not in tasks:
                tasks[name] = bars.add_task(one_line(name), completed=done)
            bars.update(tasks[name], completed=done, total=frames)
        for report in ended:
            if report.name in tasks:
                bars.remove_task(tasks.pop(report.name))
            bars.advance(whole)
            tell(f"[{bars.tasks[0].completed:.0f}/{total}] {report.name}: {report.state}")

    with bars:
        yield show
