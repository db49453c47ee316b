import numpy as np
import pytest
from numba.core.errors import TypingError

from tracker.elementary import exp, log, logistic
from tracker.pixelwise import COLOR, pixelwise

f32 = np.float32
RANDOM = np.random.default_rng(0)


@pixelwise(f32, bool, COLOR)
def mixed(level, mask, color, gain):
    return level * gain if mask else -level, color[0] > color[2], color[3], color[2], color[1], 7


@pixelwise(f32, f32, f32)
def elementary(value):
    return log(abs(value)), exp(value), logistic(value)


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (3, 7), (40, 67)])
def test_a_formula_gives_what_numpy_gives(shape):
    level, color = RANDOM.random(shape, f32), RANDOM.integers(0, 256, (*shape, 4), np.uint8)
    mask = RANDOM.random(shape) > 0.5
    scaled, bluer, turned = mixed(level, mask, color, 2.5)
    assert np.array_equal(scaled, np.where(mask, level * f32(2.5), -level))
    assert np.array_equal(bluer, color[..., 0] > color[..., 2])
    assert np.array_equal(turned, np.dstack([color[..., :0:-1], np.full(shape, 7)]))


def test_an_image_that_is_not_contiguous_is_refused():
    with pytest.raises(TypingError):
        elementary(np.ones((4, 6), f32)[:, ::2])


def test_elementary_functions_agree_with_numpy():
    values = (np.geomspace(1e-20, 39, 5000) * RANDOM.choice([-1, 1], 5000)).astype(f32)
    logs, powers, shares = elementary(values)
    assert logs == pytest.approx(np.log(np.abs(values)), abs=2e-5)
    assert powers == pytest.approx(np.exp(values), rel=1e-4, abs=0)
    assert shares == pytest.approx(1 / (1 + np.exp(-values)), rel=1e-4, abs=0)


def test_exp_stays_finite_and_normal_far_out():
    _, powers, shares = elementary(np.array([-np.inf, -1e9, 1e9, np.inf], f32))
    assert (np.isfinite(powers) & (powers > 1e-30)).all()
    assert shares == pytest.approx([0, 0, 1, 1])
