"""Prompts that are found rather than given: what `track_hands` and `track_moving` share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pipelines.runs import Annotations, Run
from pipelines.runs.codec import digest
from pipelines.runs.request import encode
from pipelines.runs.store import GIVEN
from pipelines.video import Video
from tracker.arrays import Floats, Mask
from tracker.finding.moments import resized
from tracker.prompts import Prompts
from tracker.settings import Settings


class Search(NamedTuple):
    """Where to look, and what a person has marked already."""

    video: Video
    frames: range
    marked: Mapping[int, Prompts]
    settings: Settings
    on_progress: Callable[[str, int, int], None]

    def stretches(self, length: float) -> Iterator[range]:
        """The frames in equal parts of about `length` frames, reporting each when it is done."""
        count = max(round(len(self.frames) / length), 1)
        bounds = np.linspace(self.frames.start, self.frames.stop, count + 1).round().astype(int)
        for start, stop in pairwise(bounds.tolist()):
            yield range(start, stop)
            self.on_progress("Finding", stop - self.frames.start, len(self.frames))

    def masks(self, levels: Mapping[int, Floats]) -> dict[int, Mask]:
        """Small levels as masks of the video's size, leaving out those that are empty."""
        masks = {i: resized(level, self.video.shape) > 0 for i, level in levels.items()}
        return {i: mask for i, mask in masks.items() if mask.any()}


class Finder(NamedTuple):
    """A search that `pipelines.track.track` makes before it tracks."""

    name: str
    """Says what is sought, so that a run is not searched twice for the same."""
    find: Callable[[Search], Annotations]
    nothing: str
    """What to tell the user if it finds nothing."""
    defers: bool = False
    """Whether a run that a person has marked is left as it is."""

    def prompts(
        self,
        run: Run,
        marked: Mapping[int, Prompts],
        settings: Settings,
        frames: range,
        on_progress: Callable[[str, int, int], None],
    ) -> Annotations | None:
        """The marked prompts with those found beside them, or None if the run keeps its own."""
        given = encode(run.video, marked)
        rate = [run.video.given_fps] if run.video.given_fps else []
        request = [self.name, *rate, frames.start, frames.stop, _digest(given)]
        earlier, answer = run.store.fact("search", [None, None])
        searched = answer == _digest(run.store.annotations(GIVEN))
        if searched and earlier == request:
            return run.store.annotations(GIVEN) if marked else None
        all_found = searched and earlier[-1] == _digest(Annotations())
        if self.defers and not marked and run.snapshot().prompts and not all_found:
            return None
        found = self.find(Search(run.video, frames, marked, settings, on_progress)).updated(given)
        run.store.save({"search": [request, _digest(found)]})
        return found


def gathered(video: Video, keyframes: Iterable[tuple[int, Prompts]]) -> Annotations:
    """Keyframes, packed as they come: hours of masks would not fit in memory."""
    prompts: dict[tuple[int, int], str] = {}
    for index, masks in keyframes:
        prompts |= encode(video, {index: masks}).prompts
    return Annotations(prompts)


def _digest(annotations: Annotations) -> str:
    return digest(sorted(annotations.prompts.items()))
