"""Which kind of video a path holds."""

from os import PathLike
from pathlib import Path

from pipelines.video.base import Video
from pipelines.video.images import IMAGE_SUFFIXES
from pipelines.video.movie import Movie
from pipelines.video.stills import FrameFiles, Stack, is_stack
from tracker.errors import TrackerError


def open_video(path: str | PathLike[str], fps: float | None = None) -> Video:
    """Open a video file, a single image, or a folder of frames or a TIFF stack at some `fps`."""
    video = _open(Path(path))
    if fps is not None:
        video.set_fps(fps)
    return video


def _open(path: Path) -> Video:
    try:
        if path.is_dir():
            return FrameFiles(path)
        if not path.is_file():
            raise TrackerError(f"There is no video at {path}: check the path.")
        if path.suffix.lower() not in IMAGE_SUFFIXES:
            return Movie(path)
        return Stack(path) if is_stack(path) else FrameFiles(path)
    except OSError as error:
        raise TrackerError(
            f"Cannot read {path} ({error.strerror}): check the path and its permissions."
        ) from error
