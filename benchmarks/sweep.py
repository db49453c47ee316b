"""Tracking through each interface, over sizes and crowds: python -m benchmarks.sweep

The floor is the longer of decoding alone and `Tracker.update` alone. The command is timed as a
whole process, less a run of two frames; the page from pressing Track until its server is done.
"""

import argparse
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import cv2

from benchmarks.clips import print_row
from benchmarks.long_clips import TRACKER, LongClip, long_clip, seconds
from pipelines import Run, open_video, track_video
from pipelines.annotate.editor import Editor
from pipelines.formats.labels import ids_in, read_labels
from tracker import Tracker
from tracker.prompts import Prompts

SCENES = [
    # height, objects, each one's share of the frame, frames
    (240, 1, 0.02, 1000),
    (480, 1, 0.02, 1000),
    (480, 1, 0.3, 1000),
    (480, 5, 0.02, 400),
    (480, 20, 0.02, 100),
    (1080, 1, 0.02, 500),
    (2160, 1, 0.02, 200),
]


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def tracking_alone(clip: LongClip, prompts: Prompts, frame_count: int) -> float:
    tracker, total = Tracker(), 0.0
    for index, _, image in open_video(clip.video).frames(0, frame_count, threads=1):
        began = time.perf_counter()
        tracker.update(image, None if index else prompts)
        total += time.perf_counter() - began
    return total


def in_the_page(clip: LongClip, prompts: Prompts, folder: Path) -> None:
    with Run.edit(folder, clip.video) as run:
        for object_id, mask in prompts.items():
            run.set_prompt(0, object_id, mask)
        Editor(run).follow(0)
        while not run.finished:
            time.sleep(0.05)
    shutil.rmtree(folder)


def measure(scratch: Path, height: int, objects: int, share: float, frame_count: int) -> None:
    clip = long_clip(scratch, (height, round(height * 8 / 9) * 2), frame_count, objects, share)
    labels, out = read_labels(clip.mask(0)), scratch / "run"
    prompts = {i: labels == i for i in ids_in(labels)}

    def command(*options: object) -> float:
        line = [*TRACKER, "track", clip.video, "--mask", clip.mask(0), "--out", out, *options]
        took = seconds(line)
        shutil.rmtree(out)
        return took

    start_up = min(command("--stop", 2, "--export", "none") for _ in range(2))
    tracking_alone(clip, prompts, 2)  # loads the kernels
    decoding = timed(lambda: deque(open_video(clip.video).frames(), 0))
    floor = max(decoding, tracking_alone(clip, prompts, frame_count))
    times = [
        timed(lambda: deque(track_video(clip.video, {0: prompts}), 0)),
        command("--export", "none") - start_up,
        command() - start_up,
        timed(lambda: in_the_page(clip, prompts, out)),
    ]
    name = f"{height}p, {objects} × {share:.0%}, {frame_count} frames"
    print_row(name, f"{1000 * floor / frame_count:.1f}", *(f"{each / floor:.2f}" for each in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heights", type=int, nargs="+", help="by default, all")
    heights = parser.parse_args().heights
    cv2.setNumThreads(1)
    interfaces = "`track_video`", "`--export none`", "Default exports", "The page"
    print_row("Scene", "Floor, ms a frame", *interfaces, header=True)
    with tempfile.TemporaryDirectory() as scratch:
        for height, objects, share, frame_count in SCENES:
            if not heights or height in heights:
                measure(Path(scratch), height, objects, share, frame_count)


if __name__ == "__main__":
    main()
