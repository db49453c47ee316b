"""Passes in other processes, which only long videos get unless the threshold is lowered."""

import subprocess
import sys
import time

import psutil
import pytest

from pipelines.runs import Run, tracking
from pipelines.runs.passes import Runner
from pipelines.runs.workers import Worker, Workers
from pipelines.track import track, track_video
from pipelines.video import open_video
from tests.footage import exported_masks, facts_of, two_pebbles
from tracker import Point, Settings, TrackerError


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


def test_a_worker_refuses_a_video_that_was_replaced(tmp_path):
    video = open_video(two_pebbles(tmp_path / "clip.mp4", frame_count=3).path)
    assert video.identity
    two_pebbles(video.path, seed=2, frame_count=3)
    with pytest.raises(TrackerError, match="changed"), Workers().tracker(video, Settings(), {}):
        pass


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
