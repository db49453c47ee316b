"""The table of export formats."""

import math
from dataclasses import dataclass

from pipelines.cores import THREADS
from tracker.errors import TrackerError


@dataclass(frozen=True)
class Format:
    description: str
    file_name: str
    """Its name inside a run. A name with no extension is a folder."""
    writer: str
    """The `Writer` that produces it, as module:class within this package."""
    needs_images: bool = False
    needs_times: bool = False
    has_polygons: bool = False
    has_masks: bool = True

    @property
    def is_folder(self) -> bool:
        return "." not in self.file_name


FORMATS = {
    "masks": Format("an indexed PNG a frame, as in DAVIS", "masks", "masks:MasksWriter"),
    "csv": Format(
        "each object's place and status", "tracks.csv", "tracks:CsvWriter", needs_times=True
    ),
    "overlay": Format(
        "the video with outlines drawn in",
        "overlay.mp4",
        "overlay:OverlayWriter",
        needs_images=True,
    ),
    "frames": Format("a JPEG a frame", "frames", "frames:FramesWriter", needs_images=True),
    "coco": Format(
        "COCO instances, with track ids", "coco.json", "coco:CocoWriter", has_polygons=True
    ),
    "ytvis": Format("YouTube-VIS", "ytvis.json", "ytvis:YtvisWriter"),
    "cvat": Format("CVAT for video 1.1", "cvat.xml", "cvat:CvatWriter", has_polygons=True),
    "mot": Format("MOT Challenge boxes", "mot.txt", "mot:MotWriter"),
    "mots": Format("MOTS Challenge masks", "mots.txt", "mots:MotsWriter"),
    "yolo": Format(
        "a YOLO segmentation dataset",
        "yolo",
        "yolo:YoloWriter",
        needs_images=True,
        has_masks=False,
        has_polygons=True,
    ),
    "labelme": Format(
        "a JPEG and a labelme file a frame",
        "labelme",
        "labelme:LabelmeWriter",
        needs_images=True,
        has_polygons=True,
    ),
}
DEFAULT_EXPORTS = ("masks", "csv", "overlay")


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise TrackerError(f"There is no format {name!r}: choose from {', '.join(FORMATS)}.")
    return FORMATS[name]


@dataclass(frozen=True)
class Options:
    """How an export is written, where the format leaves a choice."""

    polygons: bool | None = None
    """Polygons or exact masks. None takes the format's default."""
    tolerance: float = 0.0
    """How far, in pixels, a polygon may stray from the outline to save vertices."""
    threads: int = THREADS
    """How many a video's encoder may use."""

    def wants_polygons(self, by_default: bool) -> bool:
        """A tolerance asks for polygons too, since it means nothing for masks."""
        return (by_default or self.tolerance > 0) if self.polygons is None else self.polygons

    def check(self, format: str) -> None:
        """Raise `TrackerError` unless the format can do as asked."""
        if not 0 <= self.tolerance < math.inf:
            raise TrackerError(f"The tolerance is in pixels, 0 or more, not {self.tolerance}.")
        if self.tolerance and self.polygons is False:
            raise TrackerError("A tolerance is for polygons: leave it out, since masks are exact.")
        if self.wants_polygons(by_default=False) and not format_named(format).has_polygons:
            choices = ", ".join(name for name, other in FORMATS.items() if other.has_polygons)
            raise TrackerError(f"The {format} format has no polygons: they are for {choices}.")
        if self.polygons is False and not format_named(format).has_masks:
            raise TrackerError(f"The {format} format has only polygons: for masks, take coco.")
