import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pipelines import Run, track_video
from pipelines.runs import passes
from pipelines.runs.codec import decode_prompt, encode_prompt, only_clicks
from pipelines.runs.database import Database
from pipelines.track import track
from tests.footage import facts_of, files_of, two_pebbles
from tracker.errors import TrackerError
from tracker.prompts import Absent, Box, Point, Polygon, Scribbles
from tracker.results import ObjectResult, Status

VERSION_1 = Path(__file__).parent / "version-1"


@pytest.fixture
def folder(clip, tmp_path):
    track(clip.path, tmp_path / "run", {0: clip.masks(0)}, exports=[])
    return tmp_path / "run"


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "run.db", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def stop_after(frames):
    def on_progress(done, total):
        if done >= frames:
            raise KeyboardInterrupt

    return on_progress


def test_a_version_1_run_opens_as_it_did(tmp_path):
    """The fixture is never made again: it stands for the runs that users have."""
    shutil.copytree(VERSION_1, tmp_path / "run")
    expected = np.load(VERSION_1 / "expected.npz")
    with Run.open(tmp_path / "run") as run:
        assert run.finished
        assert (run.names, run.methods) == ({1: "pebble", 2: ""}, {2: "lrd"})
        assert (run.settings.preset, run.keyframes(1), run.keyframes(2)) == ("fast", [2, 7], [2, 9])
        assert np.array_equal([result.labels for result in run.results()], expected["labels"])
        assert np.array_equal(run.timeline(1).confidence, expected["confidence"])


@pytest.mark.parametrize("seed", range(4))
def test_prompts_come_back_as_they_were_given(seed):
    inside, outside = np.random.default_rng(seed).random((2, 7, 9)) < 0.5
    plain = [Box(np.int64(1), 2, 3, 4), Point(1, 2, True), Polygon([(0.5, 1), (4, 1), (2, 6.25)])]
    mask, strokes, *rest = decode_prompt(
        encode_prompt([inside * np.uint8(255), Scribbles(inside, outside), *plain]), (7, 9)
    )
    assert np.array_equal([mask, strokes.inside, strokes.outside], [inside, inside, outside])
    assert rest == plain
    for prompt in [inside, Absent(), plain, plain[0], plain[2], [plain[1], inside]]:
        assert not only_clicks(encode_prompt(prompt))
    assert only_clicks(encode_prompt([Scribbles(inside), plain[1]]))


def test_a_second_writer_is_refused_and_a_reader_is_not(clip, folder):
    code = "import sys; from pipelines import Run; Run.open(sys.argv[1]); Run.edit(sys.argv[1])"
    with Run.edit(folder):
        other = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True)
        with pytest.raises(TrackerError, match="open in another process"):
            Run.edit(folder, clip.path)
    assert "open in another process" in other.stderr.splitlines()[-1]
    Run.edit(folder).close()


def test_a_run_knows_its_video_after_a_move_and_refuses_another(clip, tmp_path):
    (tmp_path / "old").mkdir()
    video = shutil.copy(clip.path, tmp_path / "old")
    track(video, tmp_path / "old/run", {0: clip.masks(0)}, exports=[])
    folder = (tmp_path / "old").rename(tmp_path / "new") / "run"
    with Run.open(folder) as run:
        moved = run.video.path.rename(tmp_path / "renamed.mp4")
    with Run.open(folder) as run, pytest.raises(TrackerError, match="no longer at"):
        assert len(list(run.results())) == 16
        _ = run.video
    assert track(moved, folder, exports=[]).tracked == 0
    with Run.open(folder) as run:
        assert run.video.path == moved
    before = files_of(folder)
    with pytest.raises(TrackerError, match="different video"):
        track(two_pebbles(tmp_path / "other.mp4", seed=2).path, folder, {0: clip.masks(0)})
    assert files_of(folder) == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:63] + b"\2" + data[64:], "has format 2.*upgrade"),
        (lambda data: data[:68] + b"else" + data[72:], "not a run's database"),
        (lambda data: b"", "damaged"),
        (lambda data: b"plain text" * 50, "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:-4096] + bytes(4096), "damaged"),
        (lambda data: data.replace(b'[["mask",[', b'[["mast",['), "damaged"),
    ],
)
def test_a_newer_or_damaged_database_is_refused_untouched(spoil, cause, clip, folder):
    (folder / "run.db").write_bytes(spoil((folder / "run.db").read_bytes()))
    before = files_of(folder)
    with pytest.raises(TrackerError, match=cause):
        track(clip.path, folder, {0: clip.masks(0)})
    assert files_of(folder) == before


def test_flipped_bits_never_pass_for_results(folder):
    with Run.open(folder) as run:
        expected = facts_of(run.results())
    sound, chance, refused = (folder / "run.db").read_bytes(), random.Random(0), 0
    used = np.flatnonzero(np.frombuffer(sound, np.uint8))
    for _ in range(150):
        spoiled = bytearray(sound)
        spoiled[chance.choice(used)] ^= 1 << chance.randrange(8)
        (folder / "run.db").write_bytes(spoiled)
        try:
            with Run.open(folder) as run:
                assert facts_of(run.results()) == expected
                run.review()
        except TrackerError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("spoil", "first_step"),
    [("code = code", 6), ("code = 'older'", 0), ("state = substr(state, 1, 500)", 0)],
)
def test_a_checkpoint_is_used_if_it_can_be(spoil, first_step, clip, tmp_path, steps, monkeypatch):
    monkeypatch.setattr(passes, "CHECKPOINT_SECONDS", 0)
    with Run.edit(tmp_path, clip.path) as run, pytest.raises(KeyboardInterrupt):
        run.set_prompt(0, 1, clip.mask(0))
        run.track(on_progress=stop_after(6))
    sql(tmp_path, f"UPDATE checkpoints SET {spoil}")
    steps.clear()
    with Run.edit(tmp_path) as run:
        resumed = facts_of(result for result, _ in run.follow())
    assert [frame for _, frame in steps] == list(range(first_step, 16))
    assert resumed == facts_of(track_video(clip.path, {0: {1: clip.mask(0)}}))
    assert sql(tmp_path, "SELECT count(*) FROM checkpoints") == [(0,)]


def test_stored_results_outlast_a_change_in_joining(clip, tmp_path, monkeypatch):
    track(clip.path, tmp_path, {0: clip.masks(0), 9: clip.masks(9)}, exports=[])
    monkeypatch.setattr("pipelines.runs.reading.join", lambda *_: ObjectResult.absent((72, 96), 0))
    with Run.open(tmp_path) as run:
        assert run.result(4).objects[1].status != Status.ABSENT


def test_a_full_disk_is_named_and_tracking_carries_on_after_it(clip, tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "CHECKPOINT_SECONDS", 0)
    prompts = {4: {1: clip.mask(4)}, 10: {1: clip.mask(10)}}
    with Run.edit(tmp_path, clip.path) as run:
        for frame, said in prompts.items():
            run.set_prompt(frame, 1, said[1])
        run.store.database.query("PRAGMA max_page_count = 1")  # no more than it has
        with pytest.raises(TrackerError, match="free some space"):
            run.track()
        run.store.database.query("PRAGMA max_page_count = 1000000")
        run.track()
        assert facts_of(run.results()) == facts_of(track_video(clip.path, prompts))


def test_closing_a_finished_run_forgets_the_passes_of_undone_edits(clip, tmp_path):
    with Run.edit(tmp_path, clip.path) as run:
        for object_id in (2, 1):
            run.set_prompt(0, 1, clip.mask(0, object_id))
            run.track()
        assert sql(tmp_path, "SELECT count(*) FROM results") == [(32,)]
    assert sql(tmp_path, "SELECT count(*) FROM results") == [(16,)]
    assert sql(tmp_path, "PRAGMA freelist_count") == [(0,)]
    assert sql(tmp_path, "PRAGMA journal_mode") == [("delete",)]


def test_results_lost_to_a_full_disk_are_not_called_damage():
    database = Database(None)
    assert "damaged" in str(database.lacking())
    database.query("PRAGMA max_page_count = 1")
    with pytest.raises(TrackerError, match="free some space"), database.batch() as connection:
        connection.execute("INSERT INTO checkpoints VALUES (1, '', 1, zeroblob(1000000))")
    assert "free some space" in str(database.lacking())
    database.close()
