"""From a run to the report's two files."""

import csv
import io
import math
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from pipelines.formats.files import Destination, safe_cell
from pipelines.motion.figures import measure
from pipelines.motion.page import Report, render
from pipelines.motion.plots import Timeline
from pipelines.motion.sightings import frame_durations
from pipelines.motion.table import COVERAGE, MOTION, PAIR, Units
from pipelines.runs import Run

CSV_NAME, PAGE_NAME = "motion.csv", "motion.html"


def write_report(run: Run, folder: str | Path, mm_per_pixel: float | None = None) -> list[Path]:
    """Write the figures of a finished run's objects as a CSV and a page, and return their paths.

    An earlier report is replaced, unless it has been edited since.
    """
    report = _report_of(run, Units(mm_per_pixel))
    texts = {Path(folder, CSV_NAME): _as_csv(report), Path(folder, PAGE_NAME): render(report)}
    with ExitStack() as stack:
        # Neither file appears until both are whole, so they never disagree.
        for path, text in texts.items():
            out = stack.enter_context(Destination(path, "motion report", is_folder=False))
            out.claim([path.name])
            stack.enter_context(out.stream()).write_bytes(text.encode(errors="replace"))
    return list(texts)


def _report_of(run: Run, units: Units) -> Report:
    times = np.asarray(run.video.times)
    first, last = run.frames[0], run.frames[-1]
    timeline = Timeline(times[first], times[last] + frame_durations(times)[last])
    hands = measure(run.results(), times)
    assumed_fps = None if run.video.has_clock else run.video.fps
    return Report(run.video.path.name, run.shape, timeline, hands, run.names, units, assumed_fps)


def _as_csv(report: Report) -> str:
    """One row a hand. The figures of the pair stand in both of its rows."""
    text, units = io.StringIO(), report.units
    rows = csv.writer(text)
    rows.writerow(["object", "label", *map(units.column, MOTION + COVERAGE + PAIR), "clock"])
    clock = f"assumed {report.assumed_fps:g} fps" if report.assumed_fps else "timestamps"
    for hand_id, hand in report.hands.items():
        together = report.together if hand_id in report.pair else None
        values = [units.value(row, hand.figures) for row in MOTION + COVERAGE]
        values += [units.value(row, together) for row in PAIR]
        cells = ("" if math.isnan(value) else f"{round(value, 3):z.12g}" for value in values)
        rows.writerow([hand_id, safe_cell(report.names[hand_id]), *cells, clock])
    return text.getvalue()
