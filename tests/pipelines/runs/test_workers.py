"""Passes in other processes, which only long videos get unless the threshold is lowered."""

import shutil
import subprocess
import sys
import time

import cv2
import psutil
import pytest

from pipelines.runs import Run, tracking
from pipelines.runs.passes import Runner
from pipelines.runs.workers import Worker
from pipelines.track import track, track_video
from pipelines.video import open_video
from pipelines.video.stills import FrameFiles
from tests.footage import exported_masks, facts_of
from tracker import Point


@pytest.fixture
def spread(monkeypatch):
    """The workers that get started."""
    started, start = [], Worker.__init__
    monkeypatch.setattr(Worker, "__init__", lambda *args: started.append(args[0]) or start(*args))
    monkeypatch.setattr(tracking, "FRAMES_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(tracking, "CORES", 4)
    return started


def prompts_of(clip):
    return {3: clip.masks(3), 8: {1: Point(*_middle(clip.mask(8)))}, 13: clip.masks(13)}


def _middle(mask):
    return (int(axis.mean()) for axis in mask.nonzero()[::-1])


def test_workers_give_the_results_of_one_process_and_end_with_the_run(clip, tmp_path, spread):
    track(clip.path, tmp_path / "alone", prompts_of(clip), threads=1, methods={2: "lrd"})
    assert spread == []
    track(clip.path, tmp_path / "spread", prompts_of(clip), threads=3, methods={2: "lrd"})
    assert 1 <= len(spread) <= 2
    assert all(worker._process.poll() is not None for worker in spread)
    assert exported_masks(tmp_path / "spread") == exported_masks(tmp_path / "alone")
    with Run.open(tmp_path / "alone") as alone, Run.open(tmp_path / "spread") as together:
        assert facts_of(together.results()) == facts_of(alone.results())


def test_a_killed_worker_is_told_of_and_its_pass_carries_on(clip, tmp_path, spread, monkeypatch):
    step = Runner.step

    def die_once(runner, image):
        step(runner, image)
        if runner.remaining and runner.remaining[0] == 7 and len(spread) == 1:
            runner.checkpoint()
            spread[0]._process.kill()

    monkeypatch.setattr(Runner, "step", die_once)
    with Run.edit(tmp_path / "run", clip.path) as run:
        run.set_prompt(0, 1, clip.mask(0))
        for expected in ("tracking process was ended", "None"):
            run.start()
            while run.tracking:
                time.sleep(0.02)
            assert expected in str(run.error)
        assert facts_of(run.results()) == facts_of(track_video(clip.path, {0: {1: clip.mask(0)}}))


class Mirrored(FrameFiles):
    def _decode(self, index):
        return super()._decode(index)[:, ::-1].copy()


@pytest.mark.parametrize("kind", [Mirrored, FrameFiles])
def test_frames_that_a_worker_would_see_otherwise_are_tracked_here(
    kind, clip, tmp_path, spread, monkeypatch
):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    (folder := tmp_path / "frames").mkdir()
    for index, _, image in open_video(clip.path).frames(0, 5):
        cv2.imwrite(str(folder / f"{index}.png"), image)
    video, prompts = kind(folder), {2: {1: clip.mask(2)}}
    with Run.edit(tmp_path / "run", video) as run:
        if kind is FrameFiles:
            shutil.copy(folder / "4.png", folder / "5.png")
        run.set_prompt(2, 1, prompts[2][1])
        run.track()
        assert spread
        assert facts_of(run.results()) == facts_of(track_video(video, prompts))


def test_a_worker_ends_with_its_parent_and_never_imports_from_the_current_folder(clip, tmp_path):
    (tmp_path / "tracker.py").write_text("raise SystemExit('a namesake')")
    program = f"""
import os
from pipelines import open_video
from pipelines.runs.workers import Worker
from tracker import Settings
worker = Worker(open_video({str(clip.path)!r}))
worker.begin(Settings(), {{}})
print(worker._process.pid, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", program], cwd=tmp_path, **pipes) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 30
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if child.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(child.pid)
            time.sleep(0.05)
