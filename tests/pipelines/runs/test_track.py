import threading

import numpy as np
import pytest

from pipelines import Run, open_video, track_video
from pipelines.finishing import finish, outdated_exports
from pipelines.track import track
from pipelines.video.movie import Movie
from tests.footage import exported_masks, facts_of, files_of
from tracker.errors import TrackerError
from tracker.forces import LRD
from tracker.prompts import Point


def masks_of(results):
    return {result.index: result.labels.tobytes() for result in results}


def test_track_video_is_lazy_and_leaves_no_thread_behind(clip, steps):
    threads = threading.active_count()
    results = track_video(clip.path, {0: clip.masks(0)})
    assert [next(results).index, next(results).index] == [0, 1]
    results.close()
    assert (len(steps), threading.active_count()) == (2, threads)


def test_track_video_refuses_bad_prompts_before_the_loop(clip):
    for prompts, cause in [({1: clip.mask(0)}, "by frame and then by id"), ({}, "No object")]:
        with pytest.raises(TrackerError, match=cause):
            track_video(clip.path, prompts)


def test_a_force_of_ones_own_can_be_tracked_with_but_not_stored(clip, tmp_path):
    prompts = {0: {1: clip.mask(0)}}
    assert len(list(track_video(clip.path, prompts, method=LRD(window=11), stop=3))) == 3
    with pytest.raises(TrackerError, match="only named methods"):
        track(clip.path, tmp_path / "run", prompts, method=LRD(window=11))
    assert not (tmp_path / "run").exists()


def test_a_range_is_a_window_on_the_whole_run(clip):
    prompts = {1: clip.masks(1), 12: {1: clip.mask(12)}}
    whole = list(track_video(clip.path, prompts))
    assert facts_of(track_video(clip.path, prompts, start=4, stop=9)) == facts_of(whole[4:9])


def test_one_decoding_serves_the_tracker_and_every_export(clip, tmp_path, monkeypatch):
    reads, frames = [], Movie.frames
    monkeypatch.setattr(
        Movie, "frames", lambda *given, **_: reads.append(given[1:]) or frames(*given)
    )
    track(clip.path, tmp_path, {0: clip.masks(0)})
    assert reads == [(0, 16)]
    assert open_video(tmp_path / "overlay.mp4").frame_count == 16


@pytest.mark.parametrize("held", [2, 64])
def test_short_passes_share_a_decoder_and_track_alike(held, clip, tmp_path, monkeypatch):
    prompts = {frame: clip.masks(frame) for frame in (3, 6, 9, 12)}
    expected = facts_of(track_video(clip.path, prompts))
    opened, decoder = [], Movie._decoder
    monkeypatch.setattr(Movie, "_decoder", lambda *given: opened.append(1) or decoder(*given))
    monkeypatch.setattr("pipelines.runs.images.HELD_FRAMES", held)
    track(clip.path, tmp_path, prompts, exports=[])
    assert len(opened) == (8 if held == 2 else 1)
    with Run.open(tmp_path) as run:
        assert facts_of(run.results()) == expected


def test_the_same_call_again_touches_nothing_but_restores_a_lost_export(clip, tmp_path):
    assert track(clip.path, tmp_path, {5: clip.masks(5)}).tracked == 17
    stamps = {path: path.stat().st_mtime_ns for path in files_of(tmp_path) if path.stat().st_size}
    assert track(clip.path, tmp_path, {5: clip.masks(5)}).tracked == 0
    assert {path: path.stat().st_mtime_ns for path in stamps} == stamps
    masks = exported_masks(tmp_path)
    (tmp_path / "masks/00003.png").unlink()
    track(clip.path, tmp_path)
    assert exported_masks(tmp_path) == masks


def test_a_run_emptied_of_its_visible_files_starts_again(clip, tmp_path):
    track(clip.path, tmp_path, {0: clip.masks(0)}, stop=2, exports=["csv"])
    for path in tmp_path.glob("[!.]*"):
        path.unlink()
    assert track(clip.path, tmp_path, {0: clip.masks(0)}, stop=2, exports=["csv"]).tracked == 2


def test_a_run_with_no_objects_exports_empty_masks(clip, tmp_path):
    with Run.edit(tmp_path, clip.path) as run:
        finish(run, ["masks"])
        assert run.review() == []
    assert exported_masks(tmp_path) == dict.fromkeys(range(16), bytes(72 * 96))


def test_a_changed_call_leaves_nothing_stale(clip, tmp_path):
    track(clip.path, tmp_path, {0: clip.masks(0)}, method="lrd")
    prompts = {3: {2: clip.mask(3, 2)}}
    outcome = track(clip.path, tmp_path, prompts, stop=8, exports=["masks"])
    assert exported_masks(tmp_path) == masks_of(track_video(clip.path, prompts, stop=8))
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"masks", "run.db"}
    assert "frame 0 no longer apply" in outcome.notes[0]
    assert track(clip.path, tmp_path, {0: clip.masks(0)}, method="lrd", exports=[]).tracked == 0


def test_an_edit_outdates_the_exports_until_it_is_undone(clip, tmp_path):
    track(clip.path, tmp_path, {0: clip.masks(0)}, stop=2, exports=["csv"])
    with Run.edit(tmp_path) as run:
        before = run.snapshot()
        run.rename(1, "left")
        assert outdated_exports(run) == [tmp_path / "tracks.csv"]
        run.restore(before)
        assert outdated_exports(run) == []


def test_a_call_with_no_prompts_keeps_the_settings_and_the_range(clip, tmp_path):
    track(clip.path, tmp_path, {0: clip.masks(0)}, method="lrd", stop=6, exports=[])
    assert track(clip.path, tmp_path, exports=[]).tracked == 0
    assert track(clip.path, tmp_path, stop=8, exports=[]).tracked == 2
    with Run.open(tmp_path) as run:
        assert (run.settings.method, run.frames) == ("lrd", range(8))


def test_corrections_survive_the_same_call_and_a_changed_one(clip, tmp_path):
    given = {0: clip.masks(0), 4: clip.masks(4)}
    track(clip.path, tmp_path, given, names={1: "given", 2: "given"}, exports=[])
    fixed = np.roll(clip.mask(0), 1, axis=0)
    with Run.edit(tmp_path) as run:
        run.set_prompt(0, 1, fixed)
        run.remove_prompt(4, 2)
        run.rename(1, "mine")
    track(clip.path, tmp_path, {9: {1: clip.mask(9)}}, add=True, exports=[])
    given[0] = {1: np.roll(fixed, 1, axis=0), 2: np.roll(clip.mask(0, 2), 1, axis=0)}
    outcome = track(clip.path, tmp_path, given, names={1: "new", 2: "new"}, preset="fast")
    assert outcome.notes == ["The corrections made on frames 0, 4, 9 still apply."]
    assert outcome.names == {1: "mine", 2: "new"}
    in_force = {0: {1: fixed, 2: given[0][2]}, 4: {1: clip.mask(4)}, 9: {1: clip.mask(9)}}
    assert exported_masks(tmp_path) == masks_of(track_video(clip.path, in_force, preset="fast"))


def test_a_prompt_that_outlines_nothing_is_reported(clip, tmp_path):
    outcome = track(clip.path, tmp_path, {0: {1: Point(5, 5, negative=True)}}, stop=2, exports=[])
    assert "Nothing was found for object 1 on frame 0" in outcome.notes[0]


@pytest.mark.parametrize("stage", ["Tracking", "Exporting"])
def test_an_interrupted_job_stops_cleanly_and_resumes(stage, clip, tmp_path):
    def interrupt(now, done, total):
        if now == stage and done == 7:
            raise KeyboardInterrupt

    prompts, threads = {4: clip.masks(4), 10: {2: clip.mask(10, 2)}}, threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        track(clip.path, tmp_path, prompts, on_progress=interrupt)
    assert threading.active_count() == threads
    assert not (tmp_path / "tracks.csv").exists()
    track(clip.path, tmp_path, prompts)
    assert exported_masks(tmp_path) == masks_of(track_video(clip.path, prompts))
