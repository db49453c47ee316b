"""`Tracker.update` on one core: python -m benchmarks.speed DATA --baseline SCRIPT

Beside the baseline on the same frames, by stage, and on generated scenes of other sizes.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.clips import Clip, load_baseline, print_row, read_clips
from pipelines.evaluate import region_similarity
from tracker import Tracker
from tracker.following import prediction, step
from tracker.tuning import PRESETS
from videos.scenes import drifting

STAGES = {
    "Warm start": (step, "predict"),
    "… of which optical flow": (prediction, "gray_flow"),
    "Features, forces and memory": (step, "weigh"),
    "Level set": (step, "evolve"),
    "Confidence": (step, "assess"),
    "Full-resolution border": (step, "full_resolution"),
    "Learning": (step, "remember"),
}
SIZES = {"240p": (240, 427), "480p": (480, 854), "1080p": (1080, 1920), "4K": (2160, 3840)}
CROWDS = [("480p", 1, 0.02), ("480p", 5, 0.02), ("480p", 20, 0.02), ("480p", 1, 0.3)]


def update_seconds(clip: Clip, preset: str = "default") -> float:
    """The time of all frames after the first. Each is copied first, as a decoder would leave it."""
    tracker, seconds = Tracker(preset=preset), 0.0
    tracker.update(clip.frames[0], {i: clip.truth[0] == i for i in clip.ids})
    for frame in map(np.copy, clip.frames[1:]):
        start = time.perf_counter()
        tracker.update(frame)
        seconds += time.perf_counter() - start
    return seconds


@contextmanager
def stages_timed(seconds: Counter[str]) -> Iterator[None]:
    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            start = time.perf_counter()
            result = function(*arguments, **options)
            seconds[name] += time.perf_counter() - start
            return result

        return call

    with ExitStack() as patches:
        for name, (module, attribute) in STAGES.items():
            wrapper = timed(name, getattr(module, attribute))
            patches.enter_context(patch.object(module, attribute, wrapper))
        yield


def beside_baseline(data: Path, script: Path) -> None:
    baseline, seconds, frames, scores = load_baseline(script), Counter(), 0, []
    for clip in read_clips(data):
        frames += len(clip.frames) - 1
        for i in clip.ids:
            start = time.perf_counter()
            masks = [mask > 0 for mask in baseline(clip.frames, clip.truth[0] == i)]
            seconds["Baseline"] += time.perf_counter() - start
            scores.append(
                np.mean([region_similarity(clip.truth[n] == i, masks[n - 1]) for n in clip.scored])
            )
        for preset in PRESETS:
            seconds[f"`--preset {preset}`"] += update_seconds(clip, preset)
        with stages_timed(seconds):
            update_seconds(clip)
    print_row("", "ms a frame", "× the baseline's speed", header=True)
    for name in [*(name for name in seconds if name not in STAGES), *STAGES]:
        ratio = "" if name in STAGES else f"{seconds['Baseline'] / seconds[name]:.1f}"
        print_row(name, f"{1000 * seconds[name] / frames:.2f}", ratio)
    print(f"\nThe baseline's J is {np.mean(scores):.3f}.\n")


def generated(size: str, objects: int, share: float, frame_count: int = 40) -> Clip:
    scene = drifting(5, shape=SIZES["480p"], frame_count=frame_count, objects=objects, share=share)
    scene = replace(scene, shape=SIZES[size])
    return Clip(size, list(scene.frames()), [scene.labels_at(0)])


def by_size() -> None:
    print_row("Scene", "ms a frame", "× one object at 480p", header=True)
    scenes = CROWDS + [(size, 1, 0.02) for size in SIZES if size != "480p"]
    clips = [generated(*scene) for scene in scenes]
    # They take turns, so that a slow spell of the machine falls on all alike.
    turns = [[update_seconds(clip) / (len(clip.frames) - 1) for clip in clips] for _ in range(7)]
    costs = np.median(turns, axis=0)
    for (size, objects, share), cost in zip(scenes, costs, strict=True):
        name = f"{size}, {objects} × {share:.0%} of the frame"
        print_row(name, f"{1000 * cost:.2f}", f"{cost / costs[0]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--baseline", type=Path, help="a script with a function `baseline`")
    given = parser.parse_args()
    if bool(given.data) != bool(given.baseline):
        parser.error("give both DATA and --baseline, or neither")
    cv2.setNumThreads(1)
    update_seconds(generated("480p", 2, 0.1, frame_count=3))  # loads the kernels
    if given.data:
        beside_baseline(given.data, given.baseline)
    by_size()


if __name__ == "__main__":
    main()
