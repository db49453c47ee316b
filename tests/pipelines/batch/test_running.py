import csv
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import psutil
import pytest

from pipelines.batch import Job, State, job, read_jobs, run_batch
from pipelines.cli import main
from pipelines.formats import read_labels
from pipelines.video import VideoWriter, open_video
from tests.cluster import dask_cluster, wait_until
from tests.small_job import DEMOS
from tracker.errors import TrackerError
from videos.scenes import drifting

LONG = 250
"""Frames of the job whose worker is killed."""


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    scene = drifting(0, shape=(96, 128), frame_count=12, objects=1, share=0.1)
    images, (rows, columns) = list(scene.frames()), next(scene.truth()).nonzero()
    for name, length in {"long.mp4": LONG, "=short.mp4": 10}.items():
        with VideoWriter(folder / name, scene.shape, 25) as writer:
            for index in range(length):
                writer.write(images[11 - abs(index % 22 - 11)], index / 25)
    (folder / "corrupt.mp4").write_bytes((folder / "long.mp4").read_bytes()[300:3000])
    box = f"{columns.min()},{rows.min()},{columns.max() + 1},{rows.max() + 1}"
    (folder / "jobs.csv").write_text(
        f"video;box;method\nlong.mp4;{box}\ncorrupt.mp4;{box}\n=short.mp4;{box};lrd\n"
    )
    return folder / "jobs.csv"


@pytest.fixture(scope="module")
def unbroken(jobs, tmp_path_factory):
    """The masks that `tracker track` gives."""
    out, box = tmp_path_factory.mktemp("unbroken"), read_jobs(jobs).jobs[0].values["box"]
    for name, method in {"long": "combined", "=short": "lrd"}.items():
        video, run = str(jobs.parent / f"{name}.mp4"), str(out / name)
        assert main(["track", video, "--box", box, "--method", method, "--out", run]) == 0
    return masks(out)


def test_a_table_gives_each_kind_of_job_its_own_columns(tmp_path):
    (tmp_path / "frames").mkdir()
    for index, _, image in open_video(DEMOS / "hands.mp4").frames(0, 20):
        cv2.imwrite(str(tmp_path / f"frames/{index}.png"), image)
    (tmp_path / "jobs.csv").write_text(
        "name;video;kind;auto;fps;mm_per_pixel;stop;export\n"
        "hands;frames;hands;;12,5;0,5;;csv\n"
        f"moving;{DEMOS / 'camouflage.mp4'};track;1;12,5;;12;csv\n"
    )
    (out := tmp_path / "out").joinpath(job.PROGRESS).mkdir(parents=True)
    reports = [job.run_job(each, out, 1) for each in read_jobs(tmp_path / "jobs.csv").jobs]
    assert [(each.state, each.objects) for each in reports] == [(State.DONE, 2), (State.DONE, 1)]
    motion = (out / "hands/motion.csv").read_text()
    assert "12.5 fps" in motion
    assert "mm" in motion


def masks(out):
    """Pixels, since the compressor may pack equal masks into different bytes."""
    paths = out.glob("*/masks/*.png")
    return {path.relative_to(out): read_labels(path).tobytes() for path in paths}


def summary(out):
    with (out / "summary.csv").open(newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


@pytest.fixture
def eager_progress(monkeypatch):
    """The batch looks at its jobs often enough to catch a short one in the middle."""
    monkeypatch.setattr("pipelines.batch.local.PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr("pipelines.batch.cluster.PROGRESS_SECONDS", 0.01)


def killer(processes, run):
    """Kills, once, the process that is in the middle of writing a run."""

    def on_progress(ended, running):
        if not killed and any((run / "masks").glob("00010.png")):
            for process in map(psutil.Process, (process.pid for process in processes())):
                if any(Path(file.path).parent == run for file in process.open_files()):
                    process.kill()
                    killed.append(len(list((run / "masks").iterdir())))

    killed = []
    return on_progress, killed


def test_a_failed_job_and_a_dead_worker_stop_no_other(jobs, unbroken, tmp_path, eager_progress):
    on_progress, killed = killer(multiprocessing.active_children, tmp_path / "long")
    reports = run_batch(read_jobs(jobs).jobs, tmp_path, workers=2, on_progress=on_progress)
    assert len(killed) == 1 and killed[0] < LONG
    assert [report.state for report in reports] == [State.DONE, State.FAILED, State.DONE]
    assert masks(tmp_path) == unbroken and len(unbroken) == LONG + 10
    assert not multiprocessing.active_children()

    assert main(["batch", str(jobs), "--out", str(tmp_path), "--workers", "1"]) == 1
    rows = summary(tmp_path)
    assert {name: row["state"] for name, row in rows.items()} == {
        "long": "skipped",
        "corrupt": "failed",
        "'=short": "skipped",
    }
    assert "corrupt.mp4 is not a video" in rows["corrupt"]["message"]


def test_a_cluster_that_loses_a_worker_gives_the_same_masks(
    jobs, unbroken, tmp_path, eager_progress
):
    out = tmp_path / "runs"
    with dask_cluster(tmp_path, workers=2) as (address, _, workers):
        on_progress, killed = killer(lambda: workers, out / "long")
        reports = run_batch(read_jobs(jobs).jobs, out, scheduler=address, on_progress=on_progress)
    assert len(killed) == 1 and killed[0] < LONG
    assert reports[0].state == State.DONE and reports[1].state == State.FAILED
    assert masks(out) == unbroken


def test_a_stopped_batch_leaves_a_summary_and_no_worker(jobs, tmp_path):
    def interrupt(ended, running):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_batch(read_jobs(jobs).jobs, tmp_path, workers=1, on_progress=interrupt)
    assert summary(tmp_path)["'=short"]["state"] == "unfinished"
    assert not multiprocessing.active_children()


def test_somebody_elses_summary_is_kept(jobs, tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(TrackerError, match="move it away"):
        run_batch(read_jobs(jobs).jobs, tmp_path)
    assert (tmp_path / "summary.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({}, "No object is marked"),
        ({"kind": "feet"}, "choose track or hands"),
        ({"box": "1,2,3"}, "X0,Y0,X1,Y1"),
        ({"box": "1,2,30,40", "method": "magic"}, "magic"),
        ({"prompts": "none.json"}, "none.json"),
    ],
)
def test_a_bad_value_is_reported_and_makes_no_run(jobs, tmp_path, values, complaint):
    (tmp_path / job.PROGRESS).mkdir()
    report = job.run_job(Job("a", {"video": "long.mp4", **values}, jobs.parent), tmp_path, 1)
    assert report.state == State.FAILED and complaint in report.message
    assert not (tmp_path / "a").exists()


def test_a_worker_without_the_shared_folder_writes_nothing(jobs, tmp_path):
    report = job.run_job(read_jobs(jobs).jobs[0], tmp_path / "elsewhere", 1)
    assert "cannot see" in report.message and not any(tmp_path.iterdir())


def test_a_job_ends_when_its_batch_has_stopped(jobs, tmp_path, monkeypatch):
    """As on a Dask worker, which nobody can interrupt."""
    monkeypatch.setattr(job, "PROGRESS_SECONDS", 0)
    (tmp_path / job.PROGRESS).mkdir()
    with ThreadPoolExecutor(1) as worker:
        running = worker.submit(job.run_job, read_jobs(jobs).jobs[0], tmp_path, 1)
        wait_until(lambda: job.read_progress(tmp_path).get("long", (0, 0))[0] > 0)
        (tmp_path / job.PROGRESS).rename(tmp_path / "gone")
    assert running.result().state == State.FAILED
    assert len(masks(tmp_path)) < LONG


def test_a_hands_job_finds_them_and_reports_in_millimetres(tmp_path):
    (tmp_path / job.PROGRESS).mkdir()
    values = {"video": "hands.mp4", "kind": "Hands", "mm_per_pixel": "0,5", "export": "none"}
    report = job.run_job(Job("a", values | {"stop": "30"}, DEMOS), tmp_path, 1)
    assert (report.state, report.objects) == (State.DONE, 2), report.message
    assert any("mm" in path.read_text().splitlines()[0] for path in tmp_path.glob("a/*.csv"))
