import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pipelines import Run, open_video, track_video
from pipelines.evaluate import region_similarity
from pipelines.runs.passes import Runner
from tests.footage import facts_of, film
from tracker.errors import TrackerError
from tracker.join import join
from tracker.prompts import MAX_ID, Absent, Point
from tracker.results import Status
from tracker.tracker import Tracker
from videos.scenes import Layer, Scene, glide, ground, pebble


@pytest.fixture
def run(clip, tmp_path):
    with Run.edit(tmp_path / "run", clip.path) as run:
        yield run


def statuses(run, object_id):
    return [result.objects[object_id].status for result in run.results()]


def wait_for(run):
    while run.tracking:
        time.sleep(0.005)


def test_between_keyframes_two_plain_trackers_are_joined(clip, run):
    def alone(frames):
        tracker, video = Tracker(), open_video(clip.path)
        prompts = {frames[0]: {1: clip.mask(frames[0])}}
        return {i: tracker.update(video.frame(i).image, prompts.get(i)).objects[1] for i in frames}

    for frame in (3, 11):
        run.set_prompt(frame, 1, clip.mask(frame))
    run.track()
    forward, backward = alone(range(3, 11)), alone(range(11, 3, -1))
    expected = alone(range(3, -1, -1)) | alone(range(11, 16))
    expected |= {i: join(forward[i], backward[i], i - 3, 11 - i) for i in range(4, 11)}
    for result in run.results():
        assert np.array_equal(result.objects[1].mask, expected[result.index].mask)
        assert result.objects[1].confidence == expected[result.index].confidence


@pytest.mark.parametrize("seed", range(3))
def test_an_object_that_entered_later_is_followed_both_ways_from_a_middle_frame(seed, tmp_path):
    mover = Layer(pebble(seed, radius=32, tint=seed / 3), glide((-60, 120), (200, 0)), label=1)
    scene = Scene([Layer(ground(seed)), mover], shape=(120, 160), frame_count=36)
    clip = film(scene, tmp_path / "entering.mp4")
    results = list(track_video(clip.path, {26: {1: clip.mask(26)}}))
    assert not clip.mask(0).any()
    assert results[0].objects[1].status == Status.ABSENT
    scores = [region_similarity(clip.mask(r.index), r.objects[1].mask) for r in results]
    assert np.mean(scores) >= 0.85


@pytest.mark.parametrize("seed", range(3))
def test_corrections_hold_and_the_order_of_edits_does_not_matter(seed, clip, run):
    y, x = np.argwhere(clip.mask(13)).mean(axis=0).astype(int)
    prompts = {
        2: clip.masks(2),
        6: {1: np.roll(clip.mask(6), 2, axis=1)},
        9: {2: Absent()},
        13: {1: Point(x, y)},
    }
    edits = [(frame, i, prompt) for frame, said in prompts.items() for i, prompt in said.items()]
    chance = random.Random(seed)
    chance.shuffle(edits)
    run.set_prompt(4, 1, clip.mask(4, 2))  # a mistake, taken back later
    for edit in edits:
        run.set_prompt(*edit)
        run.track(threads=chance.randint(1, 3))
    run.remove_prompt(4, 1)
    run.track()
    assert facts_of(run.results()) == facts_of(track_video(clip.path, prompts))
    assert run.result(6).objects[1].status == Status.KEYFRAME
    assert np.array_equal(run.result(6).objects[1].mask, prompts[6][1])


def test_a_correction_tracks_only_as_far_as_the_next_keyframes(clip, run, steps):
    for frame in (0, 4, 12):
        run.set_prompt(frame, 1, clip.mask(frame))
    run.track()
    untouched = facts_of(run.results(range(5))), facts_of(run.results(range(12, 16)))
    steps.clear()
    run.set_prompt(8, 1, clip.mask(8))
    run.track()
    assert sorted(steps) == [(8, frame) for frame in (5, 6, 7, 8, 8, 9, 10, 11)]
    assert (facts_of(run.results(range(5))), facts_of(run.results(range(12, 16)))) == untouched


def test_undo_and_redo_track_nothing(clip, run, steps):
    run.set_prompt(0, 1, clip.mask(0))
    run.track()
    before, results = run.snapshot(), facts_of(run.results())
    run.set_prompt(0, 1, clip.mask(0, 2))
    run.track()
    steps.clear()
    run.restore(before)
    run.track()
    assert not steps
    assert facts_of(run.results()) == results


def test_an_absent_keyframe_gives_way_to_the_side_that_knows_the_object(clip, run):
    run.set_prompt(2, 1, np.zeros(run.shape, np.uint8))
    run.set_prompt(6, 1, clip.mask(6))
    run.set_prompt(10, 1, Absent())
    run.track()
    absent = [frame for frame, status in enumerate(statuses(run, 1)) if status == Status.ABSENT]
    assert absent == [0, 1, 2, *range(10, 16)]


def test_a_click_on_a_later_frame_refines_the_tracked_outline(clip, run):
    y, x = np.argwhere(clip.mask(7)).mean(axis=0).astype(int)
    run.set_prompt(0, 1, clip.mask(0))
    run.set_prompt(7, 1, Point(int(x + 48) % 96, int(y), negative=True))
    assert 1 not in run.outline(7).objects
    run.track()
    assert run.result(7).objects[1].status == Status.KEYFRAME
    assert region_similarity(clip.mask(7), run.result(7).objects[1].mask) > 0.7


def test_a_half_tracked_run_shows_what_it_has_and_refuses_to_pass_for_finished(clip, run):
    run.set_prompt(5, 1, clip.mask(5))
    assert np.array_equal(run.outline(5).objects[1].mask, clip.mask(5))
    assert not run.result(6).objects
    assert list(run.timeline(1).status[4:7]) == ["", "keyframe", ""]
    assert run.progress() == (1, 17)
    with pytest.raises(TrackerError, match=r"Frame 0 .* is not tracked yet"):
        list(run.results())


def test_the_timeline_agrees_with_the_results(clip, run):
    for frame, prompt in {1: clip.mask(1), 7: clip.mask(7), 12: Absent()}.items():
        run.set_prompt(frame, 1, prompt)
    run.track()
    assert list(run.timeline(1).status) == statuses(run, 1)
    confidences = [result.objects[1].confidence for result in run.results()]
    assert run.timeline(1).confidence == pytest.approx(confidences)


def test_background_tracking_starts_near_the_given_frame(clip, run, steps, monkeypatch):
    monkeypatch.setattr("pipelines.runs.tracking.THREADS", 1)
    for frame in (0, 4, 8, 12):
        run.set_prompt(frame, 1, clip.mask(frame))
    run.start(near=10)
    wait_for(run)
    assert {keyframe for keyframe, _ in steps[:8]} == {8, 12}
    assert run.finished
    assert run.error is None


def test_stopping_repeats_no_frame(clip, run, steps, monkeypatch):
    halfway, step = threading.Event(), Runner.step

    def slow_down_halfway(runner, image):
        step(runner, image)
        if len(steps) == 5:
            halfway.set()
            run._background._latest[0].stop.wait()

    monkeypatch.setattr(Runner, "step", slow_down_halfway)
    run.set_prompt(0, 1, clip.mask(0))
    run.start()
    assert halfway.wait(120)
    run.stop()
    assert (run.tracking, run.progress()) == (False, (5, 16))
    run.track()
    assert steps == [(0, frame) for frame in range(16)]
    assert facts_of(run.results()) == facts_of(track_video(clip.path, {0: {1: clip.mask(0)}}))


def test_a_failure_in_the_background_is_kept(clip, run, monkeypatch):
    monkeypatch.setattr(Runner, "step", lambda *_: 1 / 0)
    run.set_prompt(3, 1, clip.mask(3))
    run.start()
    wait_for(run)
    assert isinstance(run.error, ZeroDivisionError)


def test_threads_may_edit_read_and_track_at_once(clip, run):
    def correct(frame):
        run.set_prompt(frame, 1, clip.mask(frame))
        run.start(near=frame)
        run.review()
        return run.outline(frame).objects[1].status

    frames = [0, 12, 5, 9, 3, 14]
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(correct, frames)) == {Status.KEYFRAME}
    run.start()
    wait_for(run)
    expected = track_video(clip.path, {frame: {1: clip.mask(frame)} for frame in frames})
    assert (run.revision, facts_of(run.results())) == (6, facts_of(expected))


def test_objects_are_added_named_and_deleted_durably(clip, run):
    left, _, spare = run.add_object("left"), run.add_object("'); DROP --"), run.add_object()
    run.set_prompt(0, left, Point(3, 4))
    run.set_prompt(2, spare, Point(5, 6))
    run.set_method(left, "lrd")
    run.delete_object(spare)
    with Run.open(run.folder) as seen:
        assert seen.names == {1: "left", 2: "'); DROP --"}
        assert (seen.prompts(), seen.methods) == ({0: {1: Point(3, 4)}}, {1: "lrd"})
        with pytest.raises(TrackerError, match="not open for changes"):
            seen.rename(1, "other")


def test_an_object_has_its_own_method(clip, run):
    run.set_prompt(0, 1, clip.mask(0))
    run.track()
    run.set_method(1, "lrd")
    assert not run.finished
    run.track()
    expected = track_video(clip.path, {0: {1: clip.mask(0)}}, method="lrd")
    assert facts_of(run.results()) == facts_of(expected)


def test_bad_edits_change_nothing(run):
    for edit, cause in [
        (lambda: run.set_prompt(16, 1, Point(1, 1)), "no frame 16"),
        (lambda: run.set_prompt(0, MAX_ID + 1, Point(1, 1)), "ids go from 1"),
        (lambda: run.set_prompt(0, 1, np.ones((5, 5))), "same size"),
        (lambda: run.set_method(1, "magic"), "Unknown method"),
        (lambda: run.rename(1, "x" * 2000), "at most"),
    ]:
        with pytest.raises(TrackerError, match=cause):
            edit()
    assert (run.revision, run.names) == (0, {})


def test_the_last_id_is_the_limit_on_objects(run):
    run.restore(type(run.snapshot())(names=dict.fromkeys(range(1, MAX_ID), "")))
    assert run.add_object() == MAX_ID
    with pytest.raises(TrackerError, match=f"at most {MAX_ID} objects"):
        run.add_object()
