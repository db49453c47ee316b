import numpy as np
import pytest
from scipy.stats import norm

from tests.pictures import SHAPE, disc, noisy
from tracker import Box, FeatureImage, Region, TrackerError, segment
from tracker.densities import FLOOR, Density, diffuse


def test_counts_agree_with_numpy_histogram():
    values = np.random.default_rng(0).uniform(0, 1, (*SHAPE, 2)).astype(np.float32) * (1, 4)
    feature = FeatureImage.of(values, 8, [(0, 1), (0, 4)])
    expected, _ = np.histogramdd(values[disc()], 8, [(0, 1), (0, 4)])
    assert np.array_equal(feature.count(disc()), expected.ravel())


@pytest.mark.parametrize("value", [1, 255])
def test_a_mask_of_numbers_counts_as_one_of_truths(value):
    feature, numbers = FeatureImage.of(noisy(disc())), disc() * np.uint8(value)
    assert np.array_equal(feature.count(numbers), feature.count(disc()))
    assert np.array_equal(Region([feature], numbers).counts, Region([feature], disc()).counts)


def test_sizes_that_a_kernel_would_read_past_are_refused():
    with pytest.raises(TrackerError, match="differ in size"):
        FeatureImage.of(noisy(disc())).count(disc()[::2])
    with pytest.raises(TrackerError, match="a range for each"):
        FeatureImage.of(np.zeros((4, 4, 3)), 8, [(0, 255)])
    with pytest.raises(TrackerError, match="for each pixel"):
        segment(noisy(disc()), Box(9, 9, 90, 70), features=[lambda p, _: FeatureImage.of(p[::2])])


def test_density_is_the_gaussian_kernel_estimate_with_the_bandwidth_rule():
    values = np.random.default_rng(0).normal(0, 1, (10, 30))
    feature = FeatureImage.of(values, 240, [(-6, 6)])
    feature = FeatureImage(None, feature.cells, feature.bins, spread=(20.0,))
    density = Density.estimate(feature, feature.count(np.ones(values.shape, bool)))
    centres = np.arange(-6, 6, 0.05) + 0.025
    expected = 0.05 * norm.pdf(centres[:, None], values.ravel(), 1.06 * 300**-0.2).mean(axis=1)
    assert density.mass == pytest.approx((1 - FLOOR) * expected + FLOOR / 240, abs=1e-4)


def test_diffusing_twice_adds_the_variances_and_keeps_the_mass():
    counts = np.random.default_rng(0).poisson(2, 20 * 12).astype(np.float32)
    twice = diffuse(diffuse(counts, (20, 12), np.array([3, 0.6])), (20, 12), np.array([4, 0.8]))
    assert twice == pytest.approx(diffuse(counts, (20, 12), np.array([5.0, 1])), abs=2e-3)
    assert twice.sum() == pytest.approx(counts.sum())


def test_each_channel_has_its_own_bandwidth():
    spike = np.zeros((41, 31), np.float32)
    spike[20, 15] = 1
    spread = diffuse(spike.ravel(), spike.shape, np.array([3.0, 1])).reshape(spike.shape)
    assert spread.sum(axis=1) @ (np.arange(41) - 20) ** 2 == pytest.approx(9, rel=1e-3)
    assert spread.sum(axis=0) @ (np.arange(31) - 15) ** 2 == pytest.approx(1, rel=1e-3)


def test_a_hot_pixel_does_not_stretch_the_bins():
    values = noisy(disc()).astype(np.float32)
    values[0, 0] = 1e6
    assert len(np.unique(FeatureImage.of(values).cells)) > 80


def test_switching_pixels_gives_the_counts_of_a_fresh_region():
    features = [FeatureImage.of(noisy(disc()))]
    region = Region(features, disc(50), outside=disc(55, radius=32))
    before = region.densities[0][0].mass
    region.move_to(disc(75))
    fresh = Region(features, disc(75), outside=disc(55, radius=32) | disc(50))
    assert np.array_equal(region.counts, fresh.counts)
    assert not np.array_equal(region.densities[0][0].mass, before)


def test_memory_stands_in_for_the_picture_as_far_as_it_is_trusted():
    features = [FeatureImage.of(noisy(disc()))]
    right = Region(features, disc())
    wrong = Region(features, ~disc(), memory=right.counts, trust=1)
    assert np.array_equal(wrong.densities[0][0].mass, right.densities[0][0].mass)
    inside, outside = Region(features, ~disc(), memory=right.counts, trust=0.5).densities[0]
    assert inside.mass == pytest.approx(outside.mass)
