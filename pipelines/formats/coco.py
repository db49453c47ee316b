"""COCO instances, with added keys for what a video has: tracks, frame numbers and absence."""

import json
from contextlib import closing

from pipelines.formats.rle import column_runs, compress
from pipelines.formats.spool import Spool
from pipelines.formats.writing import Writer, absent, frame_stem, visible
from tracker.arrays import Image
from tracker.prompts import Box
from tracker.results import FrameResult, ObjectResult

to_json = json.JSONEncoder(separators=(",", ":")).encode


def bounds(box: Box) -> list[int]:
    return [box.x0, box.y0, box.x1 - box.x0, box.y1 - box.y0]


def categories(classes: dict[str, int]) -> list[dict[str, object]]:
    return [{"id": n + 1, "name": label, "supercategory": ""} for label, n in classes.items()]


class CocoWriter(Writer):
    def start(self) -> None:
        self._file = self.open_text()
        self._spool = self.stack.enter_context(closing(Spool()))
        self._count = 0
        self._file.write('{"info":{},"licenses":[],"annotations":[')

    def write(self, result: FrameResult, image: Image | None = None) -> None:
        image_id = result.index + 1  # some readers take an id of 0 for none
        for object_id, found, box in visible(result):
            self._count += 1
            annotation = {
                "id": self._count,
                "image_id": image_id,
                "category_id": self.class_of(object_id) + 1,
                "track_id": object_id,
                "iscrowd": 0,
                "area": found.area,
                "bbox": bounds(box),
                "segmentation": self._segmentation(found, box),
            }
            self._file.write((",\n" if self._count > 1 else "\n") + to_json(annotation))
        picture = {
            "id": image_id,
            "file_name": f"{frame_stem(result.index)}.jpg",
            "height": result.shape[0],
            "width": result.shape[1],
            "frame_index": result.index,
            "absent_track_ids": absent(result),
        }
        self._spool.add("images", to_json(picture))

    def finish(self) -> None:
        self._file.write('],\n"images":[\n')
        self._file.writelines(self._spool.pieces("images", ",\n"))
        self._file.write(f'],\n"categories":{to_json(categories(self.classes))}}}\n')

    def _segmentation(self, found: ObjectResult, box: Box) -> object:
        if self.options.wants_polygons(by_default=False):
            return [part.ravel().tolist() for part in self.polygons(found, box, along_edges=True)]
        shape = found.frame_shape
        return {"size": shape, "counts": compress(column_runs(found.patch, box, shape), shape)}
