"""Long generated clips, and the `tracker` command timed as a whole process."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import av

from pipelines.formats import write_labels
from tracker.arrays import Shape
from videos.scenes import drifting

TRACKER = [sys.executable, "-m", "pipelines.cli"]
LOOP = 100
"""A long clip plays one scene forward and back again in this many frames, over and over."""


class LongClip(NamedTuple):
    video: Path
    masks: Path
    """The true masks of the first loop. Frame n has that of frame n % LOOP."""

    def mask(self, frame: int) -> Path:
        return self.masks / f"{frame % LOOP:05d}.png"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of resident memory."""


def long_clip(
    folder: Path, shape: Shape, frame_count: int, objects: int = 1, share: float | None = None
) -> LongClip:
    """H.264 with B-frames. Only the first loop is encoded; the rest repeats its packets."""
    share = share or min(0.05, 0.2 / objects)
    home = folder / f"{shape[0]}p-{objects}-{share}"
    if not home.exists():
        _film_loop(home, shape, objects, share)
    clip = LongClip(home / f"{frame_count}.mp4", home / "masks")
    with av.open(home / "loop.mp4") as loop, av.open(clip.video, "w") as long:
        source = loop.streams.video[0]
        stream = long.add_stream_from_template(source)
        for repeat in range(frame_count // LOOP):
            loop.seek(0)
            for packet in loop.demux(source):
                if packet.size:
                    packet.pts += repeat * source.duration
                    packet.dts += repeat * source.duration
                    packet.stream = stream
                    long.mux(packet)
    return clip


def _film_loop(home: Path, shape: Shape, objects: int, share: float) -> None:
    scene = drifting(1, shape=shape, frame_count=LOOP // 2 + 1, objects=objects, share=share)
    (home / "masks").mkdir(parents=True)
    with av.open(home / "loop.mp4", "w") as loop:
        stream = loop.add_stream("libx264", 30, {"preset": "veryfast"})
        stream.height, stream.width = shape
        for index in range(LOOP):
            moment = scene.times[min(index, LOOP - index)]
            write_labels(home / f"masks/{index:05d}.png", scene.labels_at(moment))
            loop.mux(stream.encode(av.VideoFrame.from_ndarray(scene.image_at(moment), "bgr24")))
        loop.mux(stream.encode())


# A child's peak memory starts from its parent's, so a small process stands between the two.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(command: Sequence[object], **environment: str) -> float:
    began = time.perf_counter()
    line = list(map(str, command))
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)
    return time.perf_counter() - began


def cost(command: Sequence[object]) -> Cost:
    began = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK, *map(str, command)]))
    return Cost(
        time.perf_counter() - began, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    )
