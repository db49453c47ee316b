import numpy as np
import pytest

from tracker.finding.regions import Regions
from tracker.finding.superpixels import Superpixels


@pytest.fixture(scope="module")
def disc():
    y, x = np.indices((50, 70))
    mask = np.hypot(x - 40, y - 22) < 15
    picture = (mask + np.random.default_rng(0).normal(0, 0.03, mask.shape)).astype(np.float32)
    graph = Superpixels(picture[..., None], 8, 0.02)
    strengths = graph.steps(graph.means(picture))
    lengths = graph.lengths[:, None].astype(float)
    return mask, graph, Regions(graph, strengths, graph.areas[:, None].astype(float), lengths)


def masks_of(graph, regions):
    return [regions.members(i)[graph.labels] for i in range(len(regions.sums.patches))]


def test_a_plain_object_is_one_of_the_regions_and_the_picture_is_the_last(disc):
    mask, graph, regions = disc
    masks = masks_of(graph, regions)
    assert any(np.array_equal(each, mask) for each in masks)
    assert masks[-1].all()
    assert len(masks) == graph.count - 1


def test_sums_are_those_counted_on_the_pixels(disc):
    _, graph, regions = disc
    for mask, area, outer in zip(
        masks_of(graph, regions), regions.sums.patches, regions.sums.outer, strict=True
    ):
        assert area == mask.sum()
        assert outer == np.diff(mask, axis=0).sum() + np.diff(mask, axis=1).sum()
    assert regions.sums.inner[-1] == graph.lengths.sum()


def test_each_merge_crosses_the_weakest_mean_border_that_is_left(disc):
    _, graph, _ = disc
    strengths = np.random.default_rng(1).random(len(graph.lengths))
    regions = Regions(graph, strengths, graph.areas[:, None], graph.lengths[:, None])
    owners = np.arange(graph.count)
    for step in range(graph.count - 1):
        pairs = np.sort(owners[graph.borders], axis=0).T
        means = {
            (a, b): np.average(strengths, weights=graph.lengths * (pairs == (a, b)).all(axis=1))
            for a, b in pairs
            if a != b
        }
        merged = np.isin(owners, min(means, key=means.get))
        assert np.array_equal(regions.members(step), merged)
        owners[merged] = graph.count + step
