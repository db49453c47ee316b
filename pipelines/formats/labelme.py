"""labelme: a JSON file beside each picture. A shape's `group_id` is the object's id."""

import base64
import io
import json
from collections.abc import Iterable

import numpy as np
import PIL.Image
import PIL.ImageDraw

from pipelines.formats.frames import FramesWriter
from pipelines.formats.writing import absent, frame_stem, visible
from tracker.arrays import Array, Image, Mask, Shape
from tracker.prompts import Box
from tracker.results import FrameResult, ObjectResult

_VERSION = "5.4.0"
"""A release of labelme that knows mask shapes."""


def fill(polygons: Iterable[Array], shape: Shape) -> Mask:
    """The pixels of polygons, drawn as labelme draws them."""
    canvas = PIL.Image.new("L", shape[::-1])
    for polygon in polygons:
        PIL.ImageDraw.Draw(canvas).polygon(polygon.ravel().tolist(), fill=1, outline=1)
    return np.asarray(canvas).astype(bool)


class LabelmeWriter(FramesWriter):
    def file_names(self) -> Iterable[str]:
        yield from super().file_names()
        yield from (f"{frame_stem(index)}.json" for index in self.clip.frames)

    def write(self, result: FrameResult, image: Image | None = None) -> None:
        super().write(result, image)
        shapes = [
            {"label": self.clip.label(i), "group_id": i, "description": "", "flags": {}} | shape
            for i, found, box in visible(result)
            for shape in self._shapes(found, box)
        ]
        document: dict[str, object] = {
            "version": _VERSION,
            "flags": {},
            "shapes": shapes,
            "imagePath": f"{frame_stem(result.index)}.jpg",
            "imageData": None,
            "imageHeight": result.shape[0],
            "imageWidth": result.shape[1],
            "frameIndex": result.index,
            "absentGroupIds": absent(result),
        }
        self.out.write(f"{frame_stem(result.index)}.json", json.dumps(document).encode())

    def _shapes(self, found: ObjectResult, box: Box) -> list[dict[str, object]]:
        """Polygons can be edited, so by default a mask stands in only where they are not exact."""
        if self.options.wants_polygons(by_default=True):
            parts = self.polygons(found, box, along_edges=False)
            drawn = fill((part - (box.x0, box.y0) for part in parts), box.shape)
            exact = np.array_equal(drawn, found.patch)
            if exact or self.options.wants_polygons(by_default=False):
                if not exact and not self.options.tolerance:
                    self.lose("Some polygons differ from their masks by a few pixels.")
                return [
                    {"shape_type": "polygon", "points": p.tolist(), "mask": None} for p in parts
                ]
        png = io.BytesIO()
        PIL.Image.fromarray(found.patch.view(np.uint8)).save(png, "PNG")
        corners = [[box.x0, box.y0], [box.x1 - 1, box.y1 - 1]]
        mask = base64.b64encode(png.getvalue()).decode()
        return [{"shape_type": "mask", "points": corners, "mask": mask}]
