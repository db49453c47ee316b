"""Running one pass, from its keyframe or its checkpoint."""

import time
from typing import TYPE_CHECKING, cast

from pipelines.runs.codec import decode_prompt
from pipelines.runs.plan import Pass
from pipelines.runs.store import Store
from pipelines.runs.workers import Worker
from pipelines.video import Video
from tracker.arrays import Image, Shape
from tracker.prompts import Prompt, marks_of
from tracker.settings import Settings
from tracker.version import source_digest

if TYPE_CHECKING:
    from tracker.tracker import Tracker

CHECKPOINT_SECONDS = 2.0
"""The most tracking that is done again after a kill. A shorter pass is never checkpointed."""


class Runner:
    """Feeds one pass its frames and stores what its tracker finds."""

    def __init__(self, job: Pass, store: Store, video: Video, tracker: "Tracker | Worker") -> None:
        self.job, self._store, self._shape, self._tracker = job, store, video.shape, tracker
        self._steps = 0
        self._saved_at = time.monotonic()
        # Stored frames past the checkpoint are tracked again, and stay as they are.
        if checkpoint := store.checkpoint(job.key, source_digest()):
            self._steps, state = checkpoint
            last = job.keyframe + (self._steps - 1) * job.frames.step
            (frame,) = video.frames(last, last + 1)
            tracker.restore(state, frame.image)

    @property
    def remaining(self) -> range:
        """The frames that `step` has yet to be given, in order."""
        return self.job.frames[self._steps :]

    def step(self, image: Image | None) -> None:
        """A worker is given no image."""
        prompts = None if self._steps else self._prompts(self._shape)
        result = self._tracker.update(cast(Image, image), prompts)
        self._store.append(self.job.key, self._steps, self.remaining[0], result.objects)
        self._steps += 1
        if self.remaining and time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self.checkpoint()

    def checkpoint(self) -> None:
        if self._steps:
            state = self._tracker.state(with_image=False)
            self._store.save_checkpoint(self.job.key, source_digest(), self._steps, state)
        self._saved_at = time.monotonic()

    def _prompts(self, shape: Shape) -> dict[int, Prompt]:
        prompts = {i: decode_prompt(text, shape) for i, text in self.job.prompts.items()}
        for object_id, earlier in self.job.refined.items():
            tracked = self._store.result(earlier, object_id, self.job.keyframe, shape)
            if tracked is None:
                raise self._store.database.lacking()
            if tracked.box:
                prompts[object_id] = [tracked.mask, *marks_of(prompts[object_id])]
        return prompts


def new_tracker(job: Pass, settings: Settings) -> "Tracker":
    from tracker.tracker import Tracker  # and with it Numba, which reading a run does not need

    return Tracker(settings, methods=job.methods)
