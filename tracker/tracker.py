"""The tracker: call `update` with each frame in turn."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from tracker.arrays import Array, Image
from tracker.errors import TrackerError
from tracker.following.frame import Frame, eight_bits, tonal_range
from tracker.following.recipe import Recipe
from tracker.following.shots import FIRST_UNREST, find_cut
from tracker.following.step import follow
from tracker.following.target import Target
from tracker.forces import Force
from tracker.join import share_pixels
from tracker.picture import checked_image
from tracker.plain import flattened, rebuilt
from tracker.prompts import Prompts, check_prompts, is_exact
from tracker.results import FrameResult, ObjectResult, Status
from tracker.segmentation import outline
from tracker.settings import Settings


@dataclass(frozen=True)
class _Clock:
    """What is known of the video itself."""

    index: int
    """The next frame's."""
    unrest: float
    """How much the picture has lately changed in a frame, in gray levels."""
    tones: Array
    """The values that are read as black and white."""


class Tracker:
    """Follows objects through the frames that it is given.

    `changes` are fields of `Settings`, as in `Tracker(method=LRD(window=11), preset="fast")`.
    `methods` gives some objects, by id, a method of their own.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        methods: Mapping[int, str | Force] | None = None,
        **changes: Any,
    ) -> None:
        self.settings = (settings or Settings()).changed(**changes)
        self._recipe = Recipe.of(self.settings)
        self._own_recipes = {
            i: Recipe.of(self.settings.changed(method=method))
            for i, method in (methods or {}).items()
        }
        self._clock = _Clock(0, FIRST_UNREST, np.zeros(2))
        self._previous: Frame | None = None
        self._targets: dict[int, Target] = {}
        self._declared_absent: set[int] = set()

    def update(self, image: Image, prompts: Prompts | None = None) -> FrameResult:
        """Follow every object onto the next frame. `prompts`, by id, start or correct objects.

        The image is BGR or gray, of any depth. If this raises, the tracker is as it was.
        """
        index, unrest, tones = self._clock.index, self._clock.unrest, self._clock.tones
        checked = checked_image(image)
        tones = tones if self._targets else tonal_range(checked)
        frame = self._frame(checked, tones)
        self._check(frame, prompts := {} if prompts is None else prompts)

        targets: dict[int, Target] = {}
        objects = dict.fromkeys(self._declared_absent, ObjectResult.absent(frame.shape, 1.0))
        if self._previous:
            cut, unrest = find_cut(self._previous, frame, unrest)
            recipes = {i: self._recipe_of(i) for i in self._targets}
            followed = follow(self._targets, self._previous, frame, recipes, cut=cut)
            for i, (target, found) in followed.items():
                targets[i], objects[i] = target, found
        keyframes = self._keyframes(image, prompts, objects)
        result = share_pixels(index, frame.shape, objects | keyframes)
        for i in keyframes:
            targets.pop(i, None)
            if result.objects[i].box:
                others = [other for j, other in result.objects.items() if j != i]
                targets[i] = Target.marked(result.objects[i], others, frame, self.settings.tuning)

        self._targets = dict(sorted(targets.items()))
        self._declared_absent = set(result.objects) - set(targets)
        self._clock, self._previous = _Clock(index + 1, unrest, tones), frame
        return result

    def state(self, *, with_image: bool = True) -> dict[str, Array]:
        """All that the tracker has learned, as plain arrays that `numpy.savez` can store.

        The last image is most of it. If it is left out, `restore` must be given it.
        """
        state = flattened(self._clock, "clock")
        state["followed"] = np.array(list(self._targets), int)
        state["absent"] = np.array(sorted(self._declared_absent), int)
        if self._previous and with_image:
            state["previous"] = self._previous.picture
        for i, target in self._targets.items():
            state |= flattened(target, str(i))
        return state

    def restore(self, state: Mapping[str, Array], image: Image | None = None) -> None:
        """Carry on, bit for bit, from the `state` of a tracker of this version and settings."""
        clock, previous = rebuilt(_Clock, state, "clock"), None
        if "previous" in state:
            previous = Frame(np.array(state["previous"]))
        elif image is not None:
            previous = self._frame(checked_image(image), clock.tones)
        elif clock.index:
            raise TrackerError("This state lacks its last image: give that to `restore` too.")
        self._clock, self._previous = clock, previous
        self._targets = {i: rebuilt(Target, state, str(i)) for i in state["followed"].tolist()}
        self._declared_absent = set(state["absent"].tolist())

    def _frame(self, image: Image, tones: Array) -> Frame:
        return Frame.of(eight_bits(image, tones), color=self._recipe.color)

    def _recipe_of(self, object_id: int) -> Recipe:
        return self._own_recipes.get(object_id, self._recipe)

    def _check(self, frame: Frame, prompts: Prompts) -> None:
        if self._previous and self._previous.shape != frame.shape:
            now, before = (f"{f.shape[1]}x{f.shape[0]}" for f in (frame, self._previous))
            raise TrackerError(f"This frame is {now} after one of {before}: keep to one size.")
        check_prompts(prompts, frame.shape)

    def _keyframes(
        self, image: Image, prompts: Prompts, tracked: Mapping[int, ObjectResult]
    ) -> dict[int, ObjectResult]:
        """What the prompts mean. Outlines that had to be found give way to masks given exactly."""
        masks = {}
        for i, prompt in prompts.items():
            current = tracked[i].mask if i in tracked and tracked[i].box else None
            masks[int(i)] = outline(image, prompt, self._recipe_of(i).settings, current)
        exact = [i for i in masks if is_exact(prompts[i])]
        for i, j in product(masks.keys() - exact, exact):
            masks[i] = masks[i] & ~masks[j]
        return {i: ObjectResult.from_mask(mask, Status.KEYFRAME, 1.0) for i, mask in masks.items()}
