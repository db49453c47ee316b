import os
import pty
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

from pipelines import Run, open_video
from pipelines.cli import main
from pipelines.cli.progress import announcing_compilation
from pipelines.formats import write_labels
from tests.footage import exported_masks, files_of, two_pebbles
from tracker.prompts import Absent, Box, Point
from tracker.tracker import Tracker


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return two_pebbles(tmp_path_factory.mktemp("clip") / "pebbles.mp4", frame_count=12)


@pytest.fixture(autouse=True)
def scratch(clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip.png(0, tmp_path).rename("first.png")


def track(clip, line):
    return main(["track", str(clip.path), "--out", "run", *line.split()])


def box_of(mask):
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return Box(x, y, x + width, y + height)


def test_a_folder_keeps_the_rate_that_it_was_given(clip, tmp_path, capsys):
    (tmp_path / "frames").mkdir()
    for index, _, image in open_video(clip.path).frames(0, 3):
        cv2.imwrite(f"frames/{index}.png", image)

    def last_time(line, table="run/tracks.csv"):
        assert main(line.split()) == 0
        return float((tmp_path / table).read_text().splitlines()[-1].split(",")[1])

    assert last_time("track frames --out run --mask first.png") == 2 / 25
    (tmp_path / "run/motion.csv").touch()
    assert last_time("track frames --out run --fps 4") == 2 / 4
    said = capsys.readouterr()
    assert "Already tracked" in said.out
    assert "motion report is out of date" in said.err
    assert last_time("track frames --out run --mask first.png --method lrd") == 2 / 4
    assert last_time("export run --format csv --out again.csv", "again.csv") == 2 / 4
    for line, cause in [("frames --fps 0", "rate is 0"), (f"{clip.path} --fps 30", "timestamps")]:
        assert main(f"track {line} --out other --mask first.png".split()) == 1
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("boxed", [False, True])
def test_the_python_loop_and_the_command_give_identical_masks(boxed, clip, tmp_path, capsys):
    box = box_of(clip.mask(0))
    prompts = {1: box} if boxed else clip.masks(0)
    option = f"--box {box.x0},{box.y0},{box.x1},{box.y1}" if boxed else "--mask first.png"
    assert track(clip, option) == 0
    tracker = Tracker()
    assert exported_masks(tmp_path / "run") == {
        index: tracker.update(image, None if index else prompts).labels.tobytes()
        for index, _, image in open_video(clip.path).frames()
    }
    assert "Most worth a look:\n  frame " in capsys.readouterr().out
    assert track(clip, option) == 0
    assert "Already tracked" in capsys.readouterr().out


def test_prompts_of_several_kinds_are_numbered_and_keyframes_are_complete(clip, tmp_path):
    clip.png(5, tmp_path / "keys")
    line = "--keyframes keys --box 1.5,2,30,200 --point 50,40 --at 1 --stop 2 --export none"
    assert track(clip, line) == 0
    assert track(clip, "--add --point 9,9 --id 2 --at 1 --export none") == 0
    with Run.open("run") as run:
        assert run.prompts()[1] == {2: Point(9, 9), 3: Box(1, 2, 30, 72), 4: Point(50, 40)}
        assert run.prompt(5, 3) == Absent()
        assert np.array_equal(run.prompt(5, 2), clip.mask(5, 2))


def test_start_leaves_the_prompt_on_frame_zero(clip, tmp_path):
    assert track(clip, "--mask first.png --start 4 --stop 6 --export masks") == 0
    part = exported_masks(tmp_path / "run")
    assert main(["track", str(clip.path), "--out", "whole", "--mask", "first.png"]) == 0
    whole = exported_masks(tmp_path / "whole")
    assert part == {4: whole[4], 5: whole[5]}


def test_empty_keyframes_end_an_object_that_another_prompt_marks(clip, tmp_path):
    (tmp_path / "keys").mkdir()
    write_labels(tmp_path / "keys/00005.png", np.zeros((72, 96), np.uint8))
    assert track(clip, "--mask first.png --keyframes keys --export none") == 0
    with Run.open("run") as run:
        assert run.prompts()[5] == {1: Absent(), 2: Absent()}


def test_options_beat_pairs_and_pairs_beat_the_file(clip, tmp_path):
    config = '\ufeffmethod = "kl"\r\nwindow = 5\r\nmax-rounds = 40\r\n'
    (tmp_path / "settings.toml").write_text(config, "utf-8")
    options = "--config settings.toml --set window=9 --set method=ml --method LRD"
    assert track(clip, f"--mask first.png {options} --features intensity,motion --stop 2") == 0
    with Run.open("run") as run:
        assert (run.settings.method, run.settings.window, run.settings.max_rounds) == ("lrd", 9, 40)
        assert run.settings.features == ("intensity", "motion")


MISTAKES = {
    "--mask small.png": "same size",
    "--mask blank.png": "marks no object",
    "--mask missing.png": "missing.png",
    "--mask first.png --id 3": "several objects",
    "--mask first.png --at 12": "no frame 12",
    "--mask first.png --at -1": "no frame -1",
    "--mask first.png --at x": "--at",
    "--mask first.png --at 0 --start 4 --stop 4": "No frames",
    "--mask first.png --method magic": "Unknown method 'magic'",
    "--mask first.png --features smell": "Unknown feature",
    "--mask first.png --set windw=3": "did you mean window",
    "--mask first.png --set window": "NAME=VALUE",
    "--mask first.png --set window=wide": "odd number",
    "--mask first.png --config first.png": "not TOML",
    "--mask first.png --export gif": "no format 'gif'",
    "--box 100,100,120,120": "outside",
    "--box 30,30,10,10": "not a size",
    "--box 1,2,3": "X0,Y0,X1,Y1",
    "--point nan,3": "X,Y",
    "--point 1,1 " * 255: "1 to 254",
    "--at 3": "give one of them",
    "--colour": "No such option",
}


def error_of(status, capsys):
    output = capsys.readouterr()
    assert status != 0
    assert not output.out
    [line] = output.err.splitlines()
    return line


def test_a_mistake_gets_one_line_and_changes_nothing(clip, tmp_path, capsys):
    write_labels(tmp_path / "small.png", np.ones((8, 8), np.uint8))
    write_labels(tmp_path / "blank.png", np.zeros((72, 96), np.uint8))
    for line, cause in (MISTAKES | {"": "No object is marked"}).items():
        assert cause in error_of(track(clip, line), capsys)
        assert not (tmp_path / "run").exists()
    track(clip, "--mask first.png --stop 3")
    capsys.readouterr()
    before = files_of(tmp_path)
    for line, cause in MISTAKES.items():
        assert cause in error_of(track(clip, line), capsys)
    assert files_of(tmp_path) == before


def test_bad_videos_and_folders_get_one_line_and_stay_as_they_are(clip, tmp_path, capsys):
    (tmp_path / "text.mp4").write_text("not a video")
    before = files_of(tmp_path)
    for video, out, cause in [
        ("missing\n.mp4", "run", "missing"),
        ("text.mp4", "run", "text.mp4"),
        (clip.path, ".", "holds something else"),
        (clip.path, "first.png", "holds something else"),
        (clip.path, "first.png/run", "first.png"),
    ]:
        status = main(["track", str(video), "--out", out, "--mask", "first.png"])
        assert cause in error_of(status, capsys)
    assert files_of(tmp_path) == before


def test_help_imports_nothing_heavy():
    code = "import sys; from pipelines.cli import main; main(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "track" in words
    assert not {"numpy", "cv2", "av", "numba", "rich", "pydantic"} & set(words)


def test_compiling_is_announced_once(capsys):
    import numba

    with announcing_compilation():
        assert numba.njit(lambda: 1)() + numba.njit(lambda: 2)() == 3
    assert capsys.readouterr().err.count("Compiling") == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_carries_on_to_the_same_masks(stop, clip, tmp_path):
    for frame in (3, 8):
        clip.png(frame, tmp_path / "keys")
    # The process waits after seven frames, with its last writes uncommitted, to be stopped there.
    code = """if True:
        import itertools, pathlib, signal, sys, time
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        from pipelines.cli import main
        from pipelines.runs import database, passes
        count, step = itertools.count(), passes.Runner.step
        def slowly(runner, image):
            taken = next(count)
            passes.CHECKPOINT_SECONDS, database.COMMIT_SECONDS = 0, 0 if taken < 5 else 60
            step(runner, image)
            if taken >= 7:
                pathlib.Path("midway").touch()
                time.sleep(0.5)
        passes.Runner.step = slowly
        sys.exit(main(sys.argv[1:]))"""
    line = ["track", str(clip.path), "--keyframes", "keys", "--out"]
    with subprocess.Popen([sys.executable, "-c", code, *line, "run"], stderr=-1, text=True) as job:
        while job.poll() is None and not (tmp_path / "midway").exists():
            time.sleep(0.01)
        job.send_signal(stop)
        said = job.communicate()[1]
    if stop == signal.SIGINT:
        assert job.returncode == 130
        assert said.endswith("The same command carries on from here.\n")
    with Run.open("run") as run:
        assert run.progress()[0] > 0
        assert not run.finished
    assert main([*line, "run"]) == main([*line, "unbroken"]) == 0
    assert exported_masks(tmp_path / "run") == exported_masks(tmp_path / "unbroken")


def test_a_terminal_shows_frames_rate_and_time_left(clip, monkeypatch):
    screen, terminal = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    with os.fdopen(terminal, "w", encoding="utf-8") as stream, monkeypatch.context() as patched:
        patched.setattr(sys, "stderr", stream)
        assert track(clip, "--mask first.png --stop 3 --export none") == 0
        print("the end", file=stream, flush=True)
        shown = b""
        while b"the end" not in shown:
            shown += os.read(screen, 1 << 16)
    os.close(screen)
    for word in (b"Tracking", b"3/3", b"frames/s", b"left"):
        assert word in shown


def test_a_repeated_frame_or_mask_is_refused(clip, tmp_path, capsys):
    assert track(clip, "--box 5,5,50,50 --at 0 --box 60,60,99,99 --at=8") == 2
    assert "--at can be given only once" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_an_added_keyframe_is_complete_for_the_runs_objects(clip, tmp_path):
    assert track(clip, "--mask first.png --export none") == 0
    (tmp_path / "keys").mkdir()
    write_labels(tmp_path / "keys/00006.png", clip.mask(6).astype(np.uint8))
    assert track(clip, "--add --keyframes keys --export none") == 0
    with Run.open("run") as run:
        assert [found.status for found in run.result(6).objects.values()] == ["keyframe", "absent"]


def test_a_mask_edited_in_place_stops_the_command_before_any_export_is_deleted(clip, tmp_path):
    assert track(clip, "--mask first.png") == 0
    write_labels(tmp_path / "run/masks/00005.png", clip.mask(5).astype(np.uint8))
    before = exported_masks(tmp_path / "run")
    assert track(clip, "--add --mask run/masks/00005.png --at 5") == 1
    assert exported_masks(tmp_path / "run") == before
    assert (tmp_path / "run/overlay.mp4").exists()
