"""CVAT for video 1.1. A track's `group_id` is the object's id: CVAT keeps that, but no other."""

from contextlib import closing
from html import escape

from pipelines.formats.colors import color_of
from pipelines.formats.polygons import bridge
from pipelines.formats.rle import row_runs
from pipelines.formats.spool import Spool
from pipelines.formats.writing import Writer, visible
from tracker.arrays import Image
from tracker.prompts import Box
from tracker.results import FrameResult, ObjectResult

_HEAD = """<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <size>{size}</size>
      <mode>interpolation</mode>
      <start_frame>{start}</start_frame>
      <stop_frame>{stop}</stop_frame>
      <frame_filter>{filter}</frame_filter>
      <labels>
{labels}      </labels>
      <original_size><width>{width}</width><height>{height}</height></original_size>
    </task>
  </meta>
"""
_LABEL = "        <label><name>{}</name><color>#{}</color><type>any</type><attributes/></label>\n"
_TRACK_END = "  </track>\n"


class CvatWriter(Writer):
    """A track of polygons an object or, for exact masks, a track for each mask.

    CVAT's importer keeps only the first mask of a track, and only shapes that are keyframes.
    """

    def start(self) -> None:
        self._file = self.open_text()
        self._spool = self.stack.enter_context(closing(Spool()))
        self._as_polygons = self.options.wants_polygons(by_default=True)
        self._ids: set[int] = set()
        self._showing: dict[int, str] = {}
        """The latest polygon of each object whose track is open."""
        self._mask_count = 0

    def write(self, result: FrameResult, image: Image | None = None) -> None:
        self._ids.update(object_id for object_id, _, _ in visible(result))
        if self._as_polygons:
            self._add_polygons(result)
        else:
            self._add_masks(result)

    def finish(self) -> None:
        self._file.write(self._head())
        for object_id in sorted(self._ids):
            pieces = self._spool.pieces(str(object_id))
            if self._as_polygons:
                self._file.write(self._track(object_id, object_id))
                self._file.writelines(pieces)
                if last := self._showing.get(object_id):
                    self._file.write(self._ending("polygon", self.clip.frames[-1], last))
                self._file.write(_TRACK_END)
            else:
                self._file.writelines(pieces)
        self._file.write("</annotations>\n")

    def _add_polygons(self, result: FrameResult) -> None:
        showing = {i: self._points(found, box) for i, found, box in visible(result)}
        for object_id, points in (self._showing | showing).items():
            outside = object_id not in showing
            self._spool.add(str(object_id), _shape("polygon", result.index, points, outside))
        self._showing = showing

    def _points(self, found: ObjectResult, box: Box) -> str:
        parts = self.polygons(found, box, along_edges=True)
        if len(parts) > 1:
            self.lose("A CVAT track has one polygon a frame: parts are joined by a hairline.")
        vertices = bridge(parts)
        text = "%d,%d;" * len(vertices) % tuple(vertices.ravel().tolist())
        return f'points="{text[:-1]}"'

    def _add_masks(self, result: FrameResult) -> None:
        self.lose("CVAT cannot track masks: each stands alone, with its object's id as its group.")
        for object_id, found, box in visible(result):
            height, width = box.shape
            runs = ", ".join(map(str, row_runs(found.patch)))
            mask = f'rle="{runs}" left="{box.x0}" top="{box.y0}" width="{width}" height="{height}"'
            shapes = _shape("mask", result.index, mask) + self._ending("mask", result.index, mask)
            track = self._track(self._mask_count, object_id)
            self._spool.add(str(object_id), track + shapes + _TRACK_END)
            self._mask_count += 1

    def _track(self, track_id: int, object_id: int) -> str:
        label = escape(self.clip.label(object_id))
        return f'  <track id="{track_id}" label="{label}" source="auto" group_id="{object_id}">\n'

    def _ending(self, kind: str, frame: int, geometry: str) -> str:
        """Without this a track would run on to the video's end."""
        following = frame + self.clip.frames.step
        is_last = following >= self.clip.video.frame_count
        return "" if is_last else _shape(kind, following, geometry, outside=True)

    def _head(self) -> str:
        frames = self.clip.frames
        colors = {self.clip.label(i): color_of(i) for i in sorted(self._ids | set(self.clip.names))}
        return _HEAD.format(
            size=len(frames),
            start=frames[0],
            stop=frames[-1],
            filter=f"step={frames.step}" if frames.step > 1 else "",
            labels="".join(_LABEL.format(escape(n), bytes(c).hex()) for n, c in colors.items()),
            height=self.clip.video.shape[0],
            width=self.clip.video.shape[1],
        )


def _shape(kind: str, frame: int, geometry: str, outside: bool = False) -> str:
    state = f'keyframe="1" outside="{outside:d}" occluded="0" z_order="0"'
    return f'    <{kind} frame="{frame}" {state} {geometry}/>\n'
