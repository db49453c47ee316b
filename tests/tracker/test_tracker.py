import io
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from tests.pictures import iou
from tracker import LRD, Absent, Bhattacharyya, Box, Force, Point, Tracker, TrackerError
from videos.scenes import Layer, Scene, drifting, glide, ground, pebble, still
from videos.scenes.demos import DEMOS
from videos.scenes.scenarios import SCENARIOS


@cache
def footage(objects=1, frame_count=12):
    scene = drifting(2, objects=objects, frame_count=frame_count, pan=10)
    return list(scene.frames()), list(scene.truth())


def track(frames, prompts, **changes):
    tracker = Tracker(**changes)
    return [tracker.update(frames[0], prompts), *map(tracker.update, frames[1:])]


def last_iou(frames, truth, prompt=None, **changes):
    results = track(frames, {1: truth[0] == 1 if prompt is None else prompt}, **changes)
    return iou(results[-1].labels == 1, truth[-1] == 1)


@pytest.mark.parametrize(
    "changes",
    [
        *({"method": method} for method in ("combined", "bhattacharyya", "lrd", "kl", "ml")),
        {"method": Bhattacharyya() + 0.5 * LRD(window=11)},
        *({"solver": solver} for solver in ("narrow-band", "convex")),
        *({"features": names} for names in ("intensity", "color", "color,gradient,motion")),
        {"features": "motion", "method": "lrd"},
        {"preset": "fast"},
    ],
    ids=str,
)
def test_every_method_solver_and_feature_follows_an_object(changes):
    assert last_iou(*footage(), **changes) > (0.7 if changes.get("features") == "motion" else 0.9)


@pytest.mark.parametrize("method", ["combined", "bhattacharyya", "lrd"])
def test_the_level_set_mends_a_mask_that_the_flow_alone_only_carries(method):
    frames, truth = footage(frame_count=30)
    loose = cv2.dilate(truth[0], cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (21, 21))) > 0
    assert last_iou(frames, truth, loose, max_rounds=0) < 0.75
    assert last_iou(frames, truth, loose, method=method) > 0.9


def test_only_motion_shows_a_camouflaged_object():
    scene = replace(DEMOS["camouflage"]().scene, frame_count=40)
    assert last_iou(list(scene.frames()), list(scene.truth())) > 0.85


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY),
        lambda frame: frame.astype(np.uint16) * 4 + 3000,
        lambda frame: frame / 255,
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA),
        lambda frame: np.asfortranarray(frame),
    ],
    ids=["gray", "10 bits of 16", "float", "alpha", "column-major"],
)
def test_frames_of_any_kind(convert):
    frames, truth = footage()
    assert last_iou([convert(frame) for frame in frames], truth) > 0.9


def test_boxes_and_points_start_objects():
    frames, truth = footage()
    x, y, width, height = cv2.boundingRect(truth[0])
    assert last_iou(frames, truth, Box(x, y, x + width, y + height)) > 0.9
    assert last_iou(frames, truth, Point(x + width // 2, y + height // 2)) > 0.9


def test_results_keep_ids_and_the_keyframes_mask():
    frames, truth = footage(objects=2)
    first, *_, last = track(frames, {200: truth[0] == 1, 7: (truth[0] == 2) * np.uint8(255)})
    assert np.array_equal(first.labels, np.array([0, 200, 7])[truth[0]])
    assert [found.status for found in first.objects.values()] == ["keyframe"] * 2
    assert (last.index, list(last.objects)) == (11, [7, 200])
    found = last.objects[200]
    assert (found.status, iou(found.mask, truth[-1] == 1) > 0.9) == ("tracked", True)
    x, y, width, height = cv2.boundingRect(found.contours[0])
    assert found.box == Box(x, y, x + width, y + height)


def test_an_object_may_split_and_its_parts_merge():
    sprite = pebble(1, 24, 0.1)
    for start, velocity in [(12, 45), (50, -45)]:
        parts = [
            Layer(sprite, glide((160 + side * start, 120), (side * velocity, 0)), 1)
            for side in (-1, 1)
        ]
        scene = Scene([Layer(ground(1, 0.6)), *parts], frame_count=22)
        truth = list(scene.truth())
        assert cv2.connectedComponents(truth[0])[0] != cv2.connectedComponents(truth[-1])[0]
        assert last_iou(list(scene.frames()), truth) > 0.9


def test_a_hole_stays_open():
    scene = replace(DEMOS["shapes"]().scene, frame_count=10)
    truth = list(scene.truth())
    last = track(list(scene.frames()), {i: truth[0] == i for i in (1, 2, 3)})[-1]
    assert sorted(len(found.contours) for found in last.objects.values()) == [1, 1, 2]


def test_a_still_object_keeps_its_outline_even_where_nothing_shows_it():
    scene = Scene([Layer(ground(3), still())], frame_count=40)
    patch = cv2.circle(np.zeros(scene.shape, np.uint8), (150, 110), 40, 1, -1)
    assert last_iou(list(scene.frames()), [patch]) > 0.95


def test_an_object_outlasts_a_flash_and_a_cut_away():
    frames, truth = footage(frame_count=30)
    other_shot = list(drifting(9, frame_count=8).frames())
    flash = [np.full_like(frames[0], 255)]
    results = track(
        [*frames[:5], *flash, *frames[6:12], *other_shot, *frames[20:]], {1: truth[0] == 1}
    )
    assert {results[n].objects[1].status for n in [5, *range(12, 20)]} == {"absent"}
    assert all(iou(results[n].labels == 1, truth[n] == 1) > 0.9 for n in (8, 29))


@pytest.mark.parametrize("gain", [0.4, 1.5])
def test_a_light_that_is_switched_changes_nothing(gain):
    frames, truth = footage()
    lit = frames[:5] + [cv2.convertScaleAbs(frame, alpha=gain) for frame in frames[5:]]
    results = track(lit, {1: truth[0] == 1})
    assert (
        min(
            iou(found.labels == 1, labels == 1)
            for found, labels in zip(results, truth, strict=True)
        )
        > 0.9
    )


def test_a_caption_that_changes_is_no_cut():
    frames, truth = footage()
    captioned = [frame.copy() for frame in frames]
    for index, frame in enumerate(captioned):
        frame[:30] = 255 * ((np.arange(320) // 20 + (index >= 9)) % 2)[:, None]
    assert last_iou(captioned, truth) > 0.9


def test_an_object_declared_absent_stays_so_until_it_is_marked_again():
    frames, truth = footage()
    prompts = {0: {1: truth[0] == 1}, 3: {1: Absent()}, 6: {1: truth[6] == 1}}
    tracker = Tracker()
    statuses = [tracker.update(frames[n], prompts.get(n)).objects[1].status for n in range(8)]
    assert statuses[2:] == ["tracked", "absent", "absent", "absent", "keyframe", "tracked"]


@pytest.mark.parametrize("name", ["hidden-5", "cut"])
def test_a_restored_tracker_carries_on_bit_for_bit(name):
    trial = SCENARIOS[name](0)
    unbroken, broken = Tracker(), Tracker()
    for index, frame in enumerate(trial.scene.frames()):
        expected, found = (t.update(frame, trial.prompts.get(index)) for t in (unbroken, broken))
        assert np.array_equal(found.labels, expected.labels)
        assert found.objects[1].confidence == expected.objects[1].confidence
        with_image = index % 2 == 0
        np.savez(saved := io.BytesIO(), **broken.state(with_image=with_image))
        broken = Tracker()
        broken.restore(np.load(io.BytesIO(saved.getvalue())), None if with_image else frame)
    with pytest.raises(TrackerError, match="last image"):
        Tracker().restore(broken.state(with_image=False))


def test_the_caller_may_reuse_its_buffer():
    frames, truth = footage()
    tracker, buffer = Tracker(), frames[0].copy()
    tracker.update(buffer, {1: truth[0] == 1})
    buffer[:] = frames[1]
    assert np.array_equal(
        tracker.update(buffer).labels, track(frames[:2], {1: truth[0] == 1})[1].labels
    )


def test_each_object_may_have_its_own_force():
    class Retreat(Force):
        def speed(self, region, pixels):
            return np.full(len(pixels), -20.0)

    frames, truth = footage(objects=2)
    last = track(frames, {i: truth[0] == i for i in (1, 2)}, methods={2: Retreat()})[-1]
    assert [found.status for found in last.objects.values()] == ["tracked", "absent"]


@pytest.mark.parametrize(
    ("change", "prompts", "cause"),
    [
        (lambda frame: frame[:100], None, "keep to one size"),
        (lambda frame: None, None, "NumPy array"),
        (lambda frame: frame * np.nan, None, "NaN"),
        (np.copy, {1: np.ones((10, 10))}, "mask is 10x10"),
        (np.copy, {1: Box(400, 10, 420, 30)}, "outside"),
        (np.copy, np.ones((240, 320)), "by object id"),
        (np.copy, {255: Box(1, 1, 9, 9)}, "1 to 254"),
        (np.copy, {1: (10, 10, 50, 50)}, "not a prompt"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(change, prompts, cause):
    frames, truth = footage()
    tracker = Tracker()
    tracker.update(frames[0], {1: truth[0] == 1})
    with pytest.raises(TrackerError, match=cause):
        tracker.update(change(frames[1]), prompts)
    expected = track(frames[:2], {1: truth[0] == 1})[1]
    assert np.array_equal(tracker.update(frames[1]).labels, expected.labels)
