"""Scoring masks by the DAVIS protocol: region similarity J and boundary accuracy F."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import cv2
import numpy as np

from pipelines.cores import CORES
from pipelines.formats.labels import ids_in, read_mask_file
from pipelines.formats.painted import Inks
from tracker.arrays import Array, Mask
from tracker.errors import TrackerError

BOUNDARY_TOLERANCE = 0.008
"""How far apart two boundaries may lie and still match, as a share of the frame's diagonal."""


class Score(NamedTuple):
    j: float
    f: float

    @classmethod
    def mean(cls, scores: Iterable["Score"]) -> "Score":
        return cls(*map(fmean, zip(*scores, strict=True)))

    @property
    def j_and_f(self) -> float:
        return (self.j + self.f) / 2

    def as_json(self) -> dict[str, Any]:
        return {"J": self.j, "F": self.f, "J&F": self.j_and_f}


@dataclass(frozen=True)
class Evaluation:
    objects: Mapping[str, Mapping[int, Score]]
    """Each object's mean over its frames, by clip and id."""

    @property
    def overall(self) -> Score:
        """The mean over all objects, so a clip with more of them weighs more."""
        return Score.mean(score for clip in self.objects.values() for score in clip.values())

    def clip(self, name: str) -> Score:
        return Score.mean(self.objects[name].values())

    def as_json(self) -> dict[str, Any]:
        clips = {
            name: self.clip(name).as_json()
            | {"objects": {str(i): score.as_json() for i, score in objects.items()}}
            for name, objects in self.objects.items()
        }
        return self.overall.as_json() | {"clips": clips}


def region_similarity(truth: Mask, predicted: Mask) -> float:
    """J: the intersection over the union; 1 if both masks are empty."""
    union = np.count_nonzero(truth | predicted)
    return float(np.count_nonzero(truth & predicted) / union) if union else 1.0


def boundary_accuracy(truth: Mask, predicted: Mask) -> float:
    """F: the harmonic mean of the shares of each boundary that lie near the other."""
    radius = math.ceil(BOUNDARY_TOLERANCE * math.hypot(*truth.shape))
    x, y, width, height = cv2.boundingRect((truth | predicted).view(np.uint8))
    near = np.s_[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    true_edge, found_edge = _boundary(truth[near], radius), _boundary(predicted[near], radius)
    if not (true_edge.any() and found_edge.any()):
        return float(true_edge.any() == found_edge.any())
    precision = _share_near(found_edge, true_edge, radius)
    recall = _share_near(true_edge, found_edge, radius)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _boundary(mask: Mask, margin: int) -> Mask:
    """The pixels that differ from the one to their right, below or between, with a margin."""
    padded = np.zeros((mask.shape[0] + 2 * margin + 1, mask.shape[1] + 2 * margin + 1), bool)
    edge = padded[margin : -margin - 1, margin : -margin - 1]
    np.not_equal(mask[:, :-1], mask[:, 1:], out=edge[:, :-1])
    edge[:-1] |= mask[:-1] != mask[1:]
    edge[:-1, :-1] |= mask[:-1, :-1] != mask[1:, 1:]
    return padded


def _share_near(edge: Mask, other: Mask, radius: int) -> float:
    """The share of `edge` with a pixel of `other` within a radius.

    A disc is a union of a few rectangles, and an integral image counts the pixels in each with
    four look-ups. That touches only the boundary, where dilating would touch the whole area.
    """
    sums = cv2.integral(other.view(np.uint8)[:-1, :-1]).ravel()  # the same shape as `edge`
    row = edge.shape[1]
    far = np.flatnonzero(edge)
    total = len(far)
    for across, down in _disc_rectangles(radius):
        top, bottom = far - down * row, far + (down + 1) * row
        right = sums[bottom + (across + 1)] - sums[top + (across + 1)]
        far = far[right == sums[bottom - across] - sums[top - across]]
    return 1 - len(far) / total


@cache
def _disc_rectangles(radius: int) -> list[tuple[int, int]]:
    """Half-widths and half-heights of rectangles that make up a disc, the largest first."""
    tallest = {math.isqrt(radius**2 - down**2): down for down in range(radius + 1)}
    return sorted(tallest.items(), key=math.prod, reverse=True)


def evaluate(truth: str | Path, predicted: str | Path) -> Evaluation:
    """Score a folder of masks, or a folder of such folders. A run stands for its masks."""
    clips = _pair_clips(Path(truth), Path(predicted))
    with ThreadPoolExecutor(CORES) as pool:
        scores = dict(zip(clips, pool.map(_score_clip, clips.values()), strict=True))
    if not any(scores.values()):
        raise TrackerError(
            f"{truth} has no object to score: a clip needs one on a frame other than its first "
            "and last, which the DAVIS protocol leaves out."
        )
    return Evaluation({name: objects for name, objects in scores.items() if objects})


def _pair_clips(truth: Path, predicted: Path) -> dict[str, list[tuple[Path, Path]]]:
    masks = _mask_files(truth)
    names = sorted(path.name for path in _entries(truth) if path.is_dir() and _mask_files(path))
    if not (masks or names):
        raise TrackerError(f"{truth} holds no PNG masks: give a folder of them, or of clips.")
    # The first and last mask do not count, so a picture or two beside clips cannot be a clip.
    if len(masks) > 2 or not names:
        return {truth.resolve().name: _pair_frames(truth, predicted)}
    return {name: _pair_frames(truth / name, predicted / name) for name in names}


def _pair_frames(truth: Path, predicted: Path) -> list[tuple[Path, Path]]:
    """The files of the frames that count: those with a true mask, but for the first and last."""
    scored, found = list(_mask_files(truth).items())[1:-1], _mask_files(predicted)
    for frame, path in scored:
        if frame not in found:
            raise TrackerError(f"{predicted} has no mask for {path}: track and export that frame.")
    return [(path, found[frame]) for frame, path in scored]


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise TrackerError(f"There is no folder {folder}: check the path.")
    return [path for path in folder.iterdir() if not path.name.startswith(".")]


def _mask_files(folder: Path) -> dict[str, Path]:
    """Mask files in frame order, by a name in which 7.png and 00007.PNG are the same."""
    files = [path for path in _entries(folder) if path.suffix.lower() == ".png"]
    if (folder / "masks").is_dir() and (not files or (folder / "run.db").exists()):
        return _mask_files(folder / "masks")
    numbered = {re.sub("[0-9]+", lambda n: n[0].zfill(20), path.stem): path for path in files}
    return dict(sorted(numbered.items()))


def _score_clip(frames: list[tuple[Path, Path]]) -> dict[int, Score]:
    """An object counts from the frame on which either side first shows it."""
    scores: defaultdict[int, list[Score]] = defaultdict(list)
    true_ids: set[int] = set()
    inks = Inks()
    for true_file, predicted_file in frames:
        truth = read_mask_file(true_file, inks).labels
        predicted = read_mask_file(predicted_file, inks).labels
        _check_sizes(true_file, truth, predicted_file, predicted)
        true_ids.update(ids_in(truth))
        for object_id in true_ids.union(scores, ids_in(predicted)):
            masks = truth == object_id, predicted == object_id
            scores[object_id].append(Score(region_similarity(*masks), boundary_accuracy(*masks)))
    return {object_id: Score.mean(scores[object_id]) for object_id in sorted(true_ids)}


def _check_sizes(true_file: Path, truth: Array, predicted_file: Path, predicted: Array) -> None:
    if truth.shape != predicted.shape:
        raise TrackerError(
            f"{predicted_file} is {predicted.shape[1]}×{predicted.shape[0]} but {true_file} is "
            f"{truth.shape[1]}×{truth.shape[0]}: compare masks of the same video."
        )
