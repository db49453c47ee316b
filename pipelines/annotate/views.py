"""What the page shows, as plain data."""

from typing import Any

import cv2
import numpy as np

from pipelines.annotate.editor import Editor
from pipelines.annotate.exporter import Export
from pipelines.finishing import outdated_exports
from pipelines.formats import FORMATS, color_of
from pipelines.runs import Run
from pipelines.runs.reading import Timeline
from pipelines.runs.review import suggest
from pipelines.video import to_display
from tracker.arrays import Image
from tracker.errors import TrackerError
from tracker.results import FrameResult, ObjectResult, Status
from tracker.segment_settings import METHODS

Json = dict[str, Any]
JPEG_QUALITY = 90
REVIEW_COUNT = 5
_BY_URGENCY = (Status.ABSENT, Status.KEYFRAME, Status.TRACKED, Status.UNCERTAIN)


def video_facts(run: Run) -> Json:
    """What stays the same while the page is open."""
    video, frames = run.video, run.frames
    return {
        "name": video.path.resolve().name,
        "width": run.shape[1],
        "height": run.shape[0],
        "fps": video.fps,
        "start": frames.start,
        "stop": frames.stop,
        "times": video.times[frames.start : frames.stop].round(4).tolist(),
        "damage": video.damage,
        "methods": METHODS,
        "formats": [{"name": name, "description": f.description} for name, f in FORMATS.items()],
    }


def run_state(editor: Editor) -> Json:
    """The objects, the history and the work in the background."""
    run, exporter = editor.run, editor.exporter
    with editor.lock:
        # Read before the progress, so that an idle run never reports less than it has.
        activity = "exporting" if exporter.busy else "tracking" if run.tracking else None
        done, total = run.progress()
        latest, failure = editor.latest, None if activity else run.error or exporter.error
        return {
            "revision": run.revision,
            "edition": f"{run.revision}.{done}",
            "objects": [_listed(run, object_id, name) for object_id, name in run.names.items()],
            "undo": bool(editor.done),
            "redo": bool(editor.undone),
            "latest": latest
            and {"description": latest.description, "frame": latest.frame, "id": latest.object_id},
            "activity": activity,
            "done": done,
            "total": total,
            "failure": failure and in_plain_words(failure),
            "exported": exporter.latest and _exported(exporter.latest),
            "outdated": [path.name for path in outdated_exports(run)],
            "frames_exported": exporter.frames_written,
        }


def _listed(run: Run, object_id: int, name: str) -> Json:
    return {
        "id": object_id,
        "name": name or f"Object {object_id}",
        "color": f"#{bytes(color_of(object_id)).hex()}",
        "method": run.methods.get(object_id, run.settings.method),
        "keyframes": run.keyframes(object_id),
    }


def _exported(export: Export) -> Json:
    path = export.path
    return {
        "format": export.format,
        "path": str(path),
        "file": path.is_file(),
        "notes": export.notes,
    }


def in_plain_words(error: BaseException) -> str:
    if isinstance(error, TrackerError):
        return str(error)
    if isinstance(error, OSError):
        return f"A file could not be used ({error}). Saved edits are safe."
    return f"The tracker met a fault of its own ({error!r}). Saved edits are safe."


def picture(image: Image) -> bytes:
    _, jpeg = cv2.imencode(".jpg", to_display(image), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return jpeg.tobytes()


def outlines(result: FrameResult) -> list[Json]:
    return [
        {"id": i, "status": own.status, "confidence": float(own.confidence), "rings": rings(own)}
        for i, own in result.objects.items()
    ]


def rings(result: ObjectResult) -> list[list[list[int]]]:
    """Closed paths along the pixels' edges, whose even-odd fill is exactly the mask."""
    if result.box is None:
        return []
    # At twice the size, each border pixel's centre rounds to the corner that it is nearest.
    doubled = result.patch.view(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    corners = [(contour[:, 0] + 1) // 2 + (result.box.x0, result.box.y0) for contour in contours]
    return [ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)].tolist() for ring in corners]


def timeline(run: Run, span: range, columns: int) -> Json:
    """Each object's lane over a span of frames, and the frames most worth a look."""
    lines = {object_id: run.timeline(object_id) for object_id in run.names}
    objects = ((i, line, run.keyframes(i)) for i, line in lines.items())
    suggestions = suggest(run.frames, objects, REVIEW_COUNT)
    return {
        "start": span.start,
        "stop": span.stop,
        "lanes": {object_id: lane(line, span, columns) for object_id, line in lines.items()},
        "review": [{"frame": one.frame, "id": one.object_id} for one in suggestions],
    }


def lane(line: Timeline, span: range, columns: int) -> list[tuple[Status, float] | None]:
    """The most urgent status and least confidence in each column, so that no bad frame hides."""
    within = slice(span.start - line.frames.start, span.stop - line.frames.start)
    columns = min(columns, len(span))
    starts = np.arange(columns) * len(span) // columns
    ranks = np.select([line.status[within] == s.value for s in _BY_URGENCY], [0, 1, 2, 3], -1)
    worst = np.maximum.reduceat(ranks, starts).tolist()
    least = np.fmin.reduceat(line.confidence[within], starts).tolist()
    return [
        (_BY_URGENCY[rank], round(confidence, 2)) if rank >= 0 else None
        for rank, confidence in zip(worst, least, strict=True)
    ]
