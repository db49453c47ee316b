"""One frame's work on every object."""

from collections.abc import Mapping

from tracker.following.assessment import CUT_AWAY, assess, confidence_of_absence
from tracker.following.border import full_resolution
from tracker.following.evidence import weigh
from tracker.following.evolution import Draft, compete, evolve
from tracker.following.frame import Frame
from tracker.following.learning import coast, remember
from tracker.following.prediction import predict
from tracker.following.recipe import Recipe
from tracker.following.search import Lead, look_for
from tracker.following.shots import in_view
from tracker.following.target import Target
from tracker.results import ObjectResult, Status


def follow(
    targets: Mapping[int, Target],
    previous: Frame,
    frame: Frame,
    recipes: Mapping[int, Recipe],
    *,
    cut: bool,
) -> dict[int, tuple[Target, ObjectResult]]:
    """What is known of each object after this frame, and its outline on it."""
    leads, drafts = {}, {}
    for i, target in targets.items():
        rivals = [rival for j, rival in targets.items() if j != i and not rival.frames_lost]
        before = frame if target.shot.size else previous  # another shot's frame tells nothing
        leads[i] = look_for(
            in_view(target, previous, frame, cut=cut), rivals, before, recipes[i].tuning
        )
        if start := leads[i].start:
            seen = predict(start, rivals, before, frame, recipes[i].tuning)
            evidence = weigh(start, seen, before, recipes[i])
            drafts[i] = evolve(start, seen, evidence, recipes[i])
    if len(drafts) > 1:
        drafts = compete(drafts, recipes[min(recipes)].tuning)
    return {i: _conclude(leads[i], drafts.get(i), frame, recipes[i]) for i in targets}


def _conclude(
    lead: Lead, draft: Draft | None, frame: Frame, recipe: Recipe
) -> tuple[Target, ObjectResult]:
    if lead.target.shot.size:
        return lead.target, ObjectResult.absent(frame.shape, CUT_AWAY)
    start = lead.start
    if not (start and draft and (signs := assess(draft)).show_the_object(found_anew=lead.is_guess)):
        confidence = confidence_of_absence(lead.target, frame.shape)
        return coast(lead.target), ObjectResult.absent(frame.shape, confidence)
    confidence = signs.confidence(before=start.confidence)
    status = Status.of(confidence)
    patch, box = full_resolution(draft.level, draft.seen.picture, draft.seen.window, frame)
    result = ObjectResult.from_patch(patch, (box.x0, box.y0), frame.shape, status, confidence)
    return remember(draft, confidence, recipe.tuning), result
