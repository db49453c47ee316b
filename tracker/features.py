"""The features that densities are estimated over (Michailovich, section III-B).

A feature is a function `(picture, flow)`. The picture is (height, width, 1 or 3) float32 gray
levels from 0 to 255, gray or BGR; the flow is (height, width, 2), or None without a next frame.
It returns a (height, width[, channels]) array in any unit, or a list of them, one a density.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import cv2
import numpy as np

from tracker.arrays import Array, Floats
from tracker.densities import MAX_CHANNELS, FeatureImage
from tracker.errors import TrackerError

Factor: TypeAlias = Array | FeatureImage
Feature: TypeAlias = Callable[[Floats, Floats | None], Factor | list[Array] | list[FeatureImage]]

_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [-1, 0.5, 0.5]], np.float32)
"""From BGR to brightness, red against green, and yellow against blue."""
_SCALES = (1.0, 2.0, 4.0)
"""The σ of the multiscale features, in pixels."""
_TENSOR_SCALE = 2.0
_GRAIN_LEVELS = 24
_GRAIN_WINDOW = 11
_GRAIN_BINS = 24
_FRACTAL_BOXES = (3, 5, 9)
_FRACTAL_WINDOW = 11


def intensity(picture: Floats, flow: Floats | None = None) -> Array:
    return picture[..., 0] if picture.shape[2] == 1 else cv2.transform(picture, _OPPONENTS[:1])


def color(picture: Floats, flow: Floats | None = None) -> Array:
    """Brightness and two opponent colours, whose densities fill their bins better than BGR's."""
    return picture if picture.shape[2] == 1 else cv2.transform(picture, _OPPONENTS)


def gradient(picture: Floats, flow: Floats | None = None) -> Array:
    return _gradient(intensity(picture))


def derivatives(picture: Floats, flow: Floats | None = None) -> list[Array]:
    """The gradient at several scales, as in an undecimated wavelet transform."""
    gray = intensity(picture)
    return [_gradient(_blur(gray, scale)) for scale in _SCALES]


def tensor(picture: Floats, flow: Floats | None = None) -> Array:
    """The structure tensor (eq. 18) by its matrix square root, which spreads more evenly."""
    dx, dy = cv2.split(gradient(picture))
    xx, xy, yy = (_blur(product, _TENSOR_SCALE) for product in (dx * dx, dx * dy, dy * dy))
    root = np.sqrt(np.maximum(xx * yy - xy * xy, 0))
    return np.dstack([xx + root, xy, yy + root]) / np.sqrt(xx + yy + 2 * root + 1e-6)[..., None]  # type: ignore[no-any-return]


def motion(picture: Floats, flow: Floats | None) -> Array:
    if flow is None:
        raise TrackerError("The motion feature needs a second picture: give the next image.")
    return flow


def moments(picture: Floats, flow: Floats | None = None) -> list[Array]:
    """The local mean, and roots of the second and third central moments, at several scales."""
    gray = intensity(picture) - np.float32(128)
    factors = []
    for scale in _SCALES:
        mean, square, cube = (_blur(power, scale) for power in (gray, gray**2, gray * gray**2))
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        factors.append(
            np.dstack([mean, deviation, np.cbrt(cube - mean * (3 * square - 2 * mean**2))])
        )
    return factors


def fractal(picture: Floats, flow: Floats | None = None) -> Array:
    """The local fractal dimension of the gray-level surface, by differential box counting."""
    gray = intensity(picture)
    log_counts = []
    for side in _FRACTAL_BOXES:
        relief = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))
        relief = cv2.blur(relief, (_FRACTAL_WINDOW, _FRACTAL_WINDOW))
        log_counts.append(np.log((relief / (side - 1) + 1) / (side - 1) ** 2))
    log_sides = np.log(np.array(_FRACTAL_BOXES) - 1)
    log_sides -= log_sides.mean()
    return np.dstack(log_counts) @ (-log_sides / (log_sides @ log_sides))  # type: ignore[no-any-return]


def color_or_grain(picture: Floats, flow: Floats | None = None) -> FeatureImage:
    """Colour, or in a gray photograph the level jointly with the strength of the local grain.

    Gray levels alone seldom tell a real object from its background. LRD sees only them.
    """
    if picture.shape[2] > 1:
        return FeatureImage.of(color(picture))
    strength = _GRAIN_LEVELS * np.log1p(np.abs(cv2.Laplacian(picture, cv2.CV_32F)))
    # A median, since a mean would put a halo of grain about every edge.
    grain = cv2.medianBlur(strength.astype(np.uint8), _GRAIN_WINDOW)
    return replace(FeatureImage.of(np.dstack([picture, grain]), _GRAIN_BINS), values=picture)


BY_NAME: dict[str, Feature] = {
    feature.__name__: feature
    for feature in (intensity, color, gradient, derivatives, tensor, motion, moments, fractal)
}


def feature_images(
    picture: Floats,
    features: Iterable[str | Feature],
    flow: Floats | None = None,
    *,
    joint: bool = False,
) -> list[FeatureImage]:
    """The features of a picture, quantised: one for each density, or one for them all."""
    images: list[FeatureImage] = []
    for feature in features:
        made = (BY_NAME[feature] if isinstance(feature, str) else feature)(picture, flow)
        factors: Sequence[Factor] = made if isinstance(made, list) else [made]
        in_gray_levels = feature in ("intensity", "color")
        name = getattr(feature, "__name__", feature)
        for factor in factors:
            if isinstance(factor, FeatureImage):
                _checked(factor.cells, picture, name)
                images.append(factor)
            else:
                values = _checked(factor, picture, name)
                images.append(FeatureImage.of(values if in_gray_levels else _stretched(values)))
    if joint:
        values = np.dstack([image.values for image in images if image.values is not None])
        return [FeatureImage.of(_checked(values, picture, "joint"))]
    return images


def _checked(values: Array, picture: Floats, name: object) -> Array:
    values = np.atleast_3d(values)
    if values.ndim != 3 or values.shape[:2] != picture.shape[:2] or not np.isfinite(values).all():
        raise TrackerError(f"The {name} feature must give finite numbers for each pixel.")
    if values.shape[2] > MAX_CHANNELS:
        raise TrackerError(
            f"The {name} density would have {values.shape[2]} channels: "
            f"factorise it into densities of at most {MAX_CHANNELS}."
        )
    return values


def _stretched(values: Array) -> Array:
    """Values of any unit on the scale of gray levels, which LRD's settings are given in."""
    values = values.astype(np.float64)
    mean, deviation = (statistic.ravel() for statistic in cv2.meanStdDev(values))
    return (values - mean) * (64 / np.maximum(deviation, 1e-3 * deviation.max() or 1)) + 128


def _blur(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def _gradient(gray: Array) -> Array:
    return np.dstack([cv2.Sobel(gray, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)])
