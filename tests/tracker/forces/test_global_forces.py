from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from tests.pictures import SHAPE, X, disc, noisy, photograph
from tracker import (
    LRD,
    Bhattacharyya,
    FeatureImage,
    Fixed,
    KullbackLeibler,
    MaximumLikelihood,
    Region,
)
from tracker.densities import Density
from tracker.forces import bhattacharyya, kullback_leibler


@pytest.mark.parametrize("picture", [noisy(disc(), contrast=15), photograph(disc())[..., :2]])
@pytest.mark.parametrize(
    ("velocity", "gain"),
    [
        (bhattacharyya.velocity, lambda p, q: -bhattacharyya.coefficient(p, q)),
        (kullback_leibler.velocity, kullback_leibler.divergence),
    ],
)
def test_velocity_agrees_with_finite_differences(picture, velocity, gain):
    feature = FeatureImage.of(picture, 24)
    region = Region([feature], disc(52, radius=30))
    inside, outside = (counts.astype(float) for counts in region.counts[0])

    def density(counts, change):
        # The velocities are derived for a fixed kernel, so undo the bandwidth rule's response.
        widening = ((counts + change).sum() / counts.sum()) ** 0.2
        held = replace(feature, spread=tuple(widening * np.array(feature.spread)))
        return Density.estimate(held, counts + change)

    def densities(change):
        return density(inside, change), density(outside, -change)

    cells = np.flatnonzero((inside > 0) & (outside > 0))
    steps = 0.01 * np.eye(feature.size)[cells]
    measured = [(gain(*densities(step)) - gain(*densities(-step))) / 0.02 for step in steps]
    assert velocity(*densities(0))[cells] == pytest.approx(measured, rel=1e-3, abs=1e-8)


def test_the_printed_flow_is_the_velocity_scaled_by_the_areas():
    region = Region([FeatureImage.of(noisy(disc(), contrast=5))], disc(radius=15))
    area, rest = region.inside.sum(), region.outside.sum()
    velocity = bhattacharyya.velocity(*region.densities[0])[region.features[0].cells]
    speed = Bhattacharyya(equal_areas=False).everywhere(region)
    assert np.sinh(speed / 2) == pytest.approx(2 * area * rest / (area + rest) * velocity, abs=1e-4)


@pytest.mark.parametrize(
    "force", [Bhattacharyya(), KullbackLeibler(), MaximumLikelihood(), LRD(window=241)]
)
def test_forces_share_the_scale_of_the_log_likelihood_ratio(force):
    picture = np.random.default_rng(0).normal(100 + 15 * (X < 60), 20)
    speed = force.everywhere(Region([FeatureImage.of(picture)], X < 60))
    usual = abs(picture - 107.5) < 30
    slope, offset = np.polyfit((picture[usual] - 107.5) * 15 / 20**2, speed[usual], 1)
    assert slope == pytest.approx(1, abs=0.2)
    assert offset == pytest.approx(0, abs=0.1)


def test_maximum_likelihood_is_the_ratio_of_two_fitted_gaussians():
    values = photograph(disc()).astype(float)
    inside, outside = (
        multivariate_normal(values[side].mean(axis=0), np.cov(values[side].T, ddof=0) + np.eye(3))
        for side in (disc(50), ~disc(50))
    )
    speed = MaximumLikelihood().everywhere(Region([FeatureImage.of(values)], disc(50)))
    assert speed == pytest.approx(inside.logpdf(values) - outside.logpdf(values), abs=1e-3)


def test_a_factor_that_tells_the_sides_apart_outweighs_one_that_does_not():
    telling, idle = FeatureImage.of(noisy(disc())), FeatureImage.of(noisy(disc(), 0, seed=1))
    alone, both = (
        Bhattacharyya().everywhere(Region(f, disc())) for f in ([telling], [telling, idle])
    )
    assert both[disc()].mean() > 0.75 * alone[disc()].mean() > 0


def test_forces_add_and_scale():
    region = Region([FeatureImage.of(noisy(disc()))], disc(55))
    total = 2 * (Bhattacharyya() + Fixed(np.ones(SHAPE))) + LRD() * 0.5
    expected = 2 * Bhattacharyya().everywhere(region) + 2 + 0.5 * LRD().everywhere(region)
    assert total.everywhere(region) == pytest.approx(expected, abs=1e-5)
