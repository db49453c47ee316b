"""Each stage alone, against geometry that is known."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import uniform_filter

from tests.pictures import iou
from tracker.following.border import full_resolution
from tracker.following.colors import colors_of, mismatch
from tracker.following.frame import Frame
from tracker.following.motion import Flow
from tracker.following.smoothing import smooth_within_edges
from tracker.following.template import slide
from tracker.following.window import Window

RANDOM = np.random.default_rng(0)


def halves(shape=(40, 60), edge=30):
    picture = np.full((*shape, 4), 60, np.uint8)
    picture[:, edge:] = 180
    return picture


@pytest.mark.parametrize("scale", [1, 1.5, 2, 3.7])
def test_a_window_shows_each_place_where_its_matrix_says(scale):
    ramp = np.dstack([*np.meshgrid(np.arange(200), np.arange(160)), np.zeros((160, 200))])
    window = Window.over(np.array([40.0, 30, 140, 110]), scale)
    x, y, _ = window.to_frame @ (10, 7, 1)
    assert Frame.of(ramp.astype(np.uint8)).bgra(window)[7, 10, :2] == pytest.approx((x, y), abs=1)


def test_a_window_stays_in_the_frame_and_within_its_pixels():
    window = Window.around(np.array([-50.0, 100, 900, 700]), 30, (480, 854), 10_000)
    assert window.height * window.width == pytest.approx(10_000, rel=0.03)
    extent = window.extent_of(np.ones(window.shape, bool))
    assert extent == pytest.approx((0, 70, 854, 480), abs=window.scale)


def test_the_affine_fit_ignores_a_third_of_the_pixels_moving_otherwise():
    motion = np.array([[1.02, -0.03, 4.0], [0.03, 0.99, -2.5], [0, 0, 1]])
    grid = np.dstack(np.meshgrid(np.arange(120.0), np.arange(90.0)))
    vectors = cv2.transform(grid, motion[:2]) - grid + RANDOM.normal(0, 0.1, grid.shape)
    vectors[:, :40] = (-9, 6)
    fitted = Flow(vectors.astype(np.float32)).fit(np.ones((90, 120), bool), 0.5)
    assert cv2.transform(grid, (fitted - motion)[:2])[:, 40:] == pytest.approx(0, abs=0.1)


def test_smoothing_evens_out_each_surface_and_keeps_the_edge():
    truth = np.where(np.arange(60) < 30, -1, 1) * np.ones((40, 1))
    noisy = (truth + RANDOM.normal(0, 2, truth.shape)).astype(np.float32)
    assert (np.sign(smooth_within_edges(noisy, halves(), 12, 20)) == truth).all()


@pytest.mark.parametrize("exposure", [1.0, 0.4, 2.5])
def test_colors_are_opencvs_luma_and_chroma(exposure):
    corners = 255 * np.indices((2, 2, 2), np.uint8).reshape(3, 1, 8).T.reshape(1, 8, 3)
    picture = np.vstack([corners, RANDOM.integers(0, 256, (50, 8, 3), np.uint8)])
    expected = cv2.cvtColor(cv2.convertScaleAbs(picture, alpha=exposure), cv2.COLOR_BGR2YCrCb)
    colors = colors_of(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), exposure)
    assert cv2.absdiff(colors[..., :3], expected).max() <= 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 1), (20, 37)])
def test_mismatch_is_the_log_of_a_box_filtered_distance(shape):
    first, second = RANDOM.integers(0, 256, (2, *shape, 4), np.uint8)
    squared = np.square(first - second.astype(float)) @ (1, 4, 4, 0)
    expected = np.log1p(uniform_filter(squared, 3, mode="nearest") / 12)
    assert mismatch(first, second) == pytest.approx(expected, abs=1e-4)


def test_a_template_is_found_at_its_shift():
    picture = RANDOM.integers(0, 255, (30, 36, 4), np.uint8)
    costs = slide(picture[8:24, 3:25].copy(), np.ones((16, 22), bool), picture)
    assert np.unravel_index(costs.argmin(), costs.shape) == (8, 3)
    assert costs.min() == 0


def test_the_border_lands_on_the_frames_own_edge():
    star = np.zeros((300, 400), np.uint8)
    angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    radii = np.tile([120, 55], 7)[:, None]
    corners = (200, 150) + radii * np.column_stack([np.cos(angles), np.sin(angles)])
    cv2.fillPoly(star, [corners.astype(np.int32)], 1)
    frame, window = (
        Frame.of(cv2.merge([star * 150 + 40] * 3)),
        Window.over(np.array([0.0, 0, 400, 300]), 4),
    )
    level = np.sign(frame.bgra(window)[..., 0] - np.float32(115.5))
    patch, box = full_resolution(level, frame.bgra(window), window, frame)
    plain = cv2.resize(level, (400, 300)) > 0
    assert iou(patch, star[box.slices] > 0) > max(0.99, iou(plain, star > 0))
