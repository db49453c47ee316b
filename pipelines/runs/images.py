"""Getting a pass its images without keeping its tracker waiting."""

import math
import threading
from collections.abc import Generator
from contextlib import closing

from pipelines.runs.threads import QUEUE_LENGTH, ahead
from pipelines.video import Video
from tracker.arrays import Image
from tracker.errors import TrackerError

HELD_PIXELS, HELD_FRAMES = 24_000_000, 64
"""The most that is decoded for one pass before its tracker needs it."""


class Images:
    """The images of rising or falling ranges of frames, for several threads."""

    def __init__(self, video: Video, codec_threads: int) -> None:
        self._video, self._threads = video, codec_threads
        self._most = min(HELD_PIXELS // math.prod(video.shape) + 1, HELD_FRAMES)
        self._turn = threading.Lock()

    def stream(self, frames: range) -> Generator[Image, None, None]:
        """Decoded on a thread of their own."""
        if frames.step > 0:
            source = self._video.frames(frames.start, frames.stop, threads=self._threads)
            count = QUEUE_LENGTH
        else:
            # These come in bursts, and the tracker should have work while the next is decoded.
            source = self._video.frames_backward(frames.stop + 1, frames.start + 1)
            count = self._most
        with closing(ahead(source, count)) as decoded:
            for index in frames:
                if (frame := next(decoded, None)) is None:
                    raise TrackerError(
                        f"Frame {index} of {self._video.path} cannot be decoded: "
                        "leave it out with --start or --stop."
                    )
                yield frame.image

    def of(self, frames: range, in_order: bool) -> Generator[Image, None, None]:
        """The same, knowing whether ranges are asked for roughly in the video's order.

        Short ones then share the video's own decoder. A new decoder would start from the last
        intra-coded frame, which can be far more work than tracking the range.
        """
        if not in_order or len(frames) > self._most:
            yield from self.stream(frames)
            return
        with self._turn:
            held = {index: self._video.frame(index).image for index in sorted(frames)}
        yield from map(held.pop, frames)
