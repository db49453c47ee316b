"""Writing H.264 that browsers play."""

from contextlib import suppress
from fractions import Fraction
from os import PathLike
from types import TracebackType
from typing import Self

import av
import cv2
from av.video.reformatter import ColorRange

from pipelines.cores import THREADS
from tracker.arrays import Image, Shape

TICKS_PER_SECOND = 90_000
ENCODER_OPTIONS = {"preset": "ultrafast", "crf": "23", "g": "60"}
"""Overlays are for looking at: speed and quick seeking matter more than size."""
_LONGEST_STEP = 6 * 3600 * TICKS_PER_SECOND
"""MP4 holds the time between frames in 31 bits."""
_BT601 = 6  # AVCOL_SPC_SMPTE170M, the matrix that OpenCV converts with


class VideoWriter:
    """An MP4 file, whatever its name. An odd side gains a copy of its last row or column.

    A full disk raises OSError.
    """

    def __init__(
        self, path: str | PathLike[str], shape: Shape, fps: float, threads: int = THREADS
    ) -> None:
        self._container = av.open(
            f"file:{path}", "w", format="mp4", container_options={"movflags": "faststart"}
        )
        rate = Fraction(min(max(fps, 0.01), 1000)).limit_denominator(1001)
        stream = self._container.add_stream("libx264", rate, ENCODER_OPTIONS)
        stream.height, stream.width = (side + side % 2 for side in shape)
        stream.pix_fmt = "yuv420p"
        stream.time_base = stream.codec_context.time_base = Fraction(1, TICKS_PER_SECOND)
        # Untagged, a large video would be taken for BT.709 and its colours would shift.
        stream.codec_context.colorspace = _BT601
        stream.codec_context.color_range = ColorRange.MPEG
        stream.codec_context.thread_type = "FRAME"
        stream.codec_context.thread_count = threads
        self._stream = stream
        self._period = round(TICKS_PER_SECOND / rate)
        self._first_time: float | None = None
        self._last_tick = -1

    def write(self, image: Image, time: float) -> None:
        """Add an 8-bit BGR image, shown at `time` seconds. The file starts at the first one."""
        below, right = image.shape[0] % 2, image.shape[1] % 2
        if below or right:
            image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
        planes: Image = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        picture.pts = self._next_tick(time)
        picture.time_base = self._stream.codec_context.time_base
        self._encode(picture)

    def _next_tick(self, time: float) -> int:
        if self._first_time is None:
            self._first_time = time
        step = round((time - self._first_time) * TICKS_PER_SECOND) - self._last_tick
        self._last_tick += min(max(step, 1), _LONGEST_STEP)
        return self._last_tick

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = self._period  # MP4 uses it for the last frame only
            self._container.mux(packet)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            with self._container:
                self._encode(None)
        else:
            with suppress(av.FFmpegError):  # the first error is the one to report
                self._container.close()
