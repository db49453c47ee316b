"""Functions of one float32 for kernels. A call of the C library's would keep a loop scalar."""

import numpy as np

from tracker.compiled import inlined
from tracker.pixelwise import Real

f32, i32 = np.float32, np.int32
_LN_2 = f32(np.log(2))
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_ROOT_HALF = f32(0.5**0.5).view(i32)
_LARGEST_POWER = f32(40)
"""Results are kept well away from denormal numbers, which are slow."""


@inlined
def clipped(value: Real, low: Real, high: Real) -> Real:
    raised = value if value > f32(low) else f32(low)
    return raised if raised < f32(high) else f32(high)


@inlined
def log(value: Real) -> Real:
    """Of a positive number, to five places: the exponent, and a series in (m − 1) / (m + 1)."""
    bits = f32(value).view(i32)
    exponent = i32(i32(bits - _ROOT_HALF) >> _MANTISSA_BITS)
    mantissa = i32(bits - (exponent << _MANTISSA_BITS)).view(f32)
    z = (mantissa - f32(1)) / (mantissa + f32(1))
    return f32(exponent) * _LN_2 + z * (f32(2) + z * z * (f32(2 / 3) + z * z * f32(2 / 5)))


@inlined
def exp(value: Real) -> Real:
    """To four digits: a power of two, times the series for what is left."""
    power = clipped(value, -_LARGEST_POWER, _LARGEST_POWER)
    exponent = i32(power / _LN_2 + f32(_EXPONENT_BIAS + 0.5))
    r = power - (f32(exponent) - f32(_EXPONENT_BIAS)) * _LN_2
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * f32(1 / 24))))
    return i32(exponent << _MANTISSA_BITS).view(f32) * series


@inlined
def logistic(value: Real) -> Real:
    return f32(1) / (f32(1) + exp(-value))
