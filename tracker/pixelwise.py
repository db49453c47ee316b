"""A formula for one pixel, run over whole images in one vectorised loop.

    @pixelwise(f32)
    def blend(first: Real, second: Real, share: Real) -> Real:
        return first + share * (second - first)

    blend(image, other_image, 0.3)

NumPy would pass over the pixels once for each operation, and take the GIL back after each.
"""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any, TypeAlias, overload

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from tracker.arrays import Array
from tracker.compiled import inlined, kernel

CHANNELS = 4
"""An image with a third axis has this many channels, which fill a machine word."""
COLOR = np.dtype((np.uint8, CHANNELS))

Real: TypeAlias = Any
"""A float32. Numbers that meet it should be too, or the loop works on half as many at once."""
Color: TypeAlias = tuple[Real, Real, Real, Real]
Formula: TypeAlias = Callable[..., Any]
_instruction: Callable[[Any], Callable[..., Any]] = intrinsic


@overload
def pixelwise(kind: DTypeLike, /) -> Callable[[Formula], Callable[..., Array]]: ...
@overload
def pixelwise(*kinds: DTypeLike) -> Callable[[Formula], Callable[..., tuple[Array, ...]]]: ...
def pixelwise(*kinds: DTypeLike) -> Callable[[Formula], Callable[..., Any]]:
    """Make a formula take images or numbers, and return a new image of each of these kinds.

    The images are C-contiguous and of one size, and the first argument is one. The formula sees
    masks as truths and all else as `Real` or `Color`.
    """

    def decorate(formula: Formula) -> Callable[..., Any]:
        loop = kernel(_loop_over(formula))

        @wraps(formula)
        def over_images(*inputs: Any) -> Any:
            shape = inputs[0].shape[:2]
            outputs = tuple([np.empty(shape, kind) for kind in kinds])
            loop(inputs, outputs)
            return outputs if len(outputs) > 1 else outputs[0]

        return over_images

    return decorate


def _loop(inputs: Any, outputs: Any) -> None:
    for i in range(_pixel_count(inputs)):
        _write(outputs, i, formula(*_read(inputs, i)))  # type: ignore[name-defined]  # noqa: F821


def _loop_over(formula: Formula) -> Formula:
    """`_loop` under the formula's name and file, by which Numba finds its cache."""
    source = formula.__code__
    code = _loop.__code__.replace(
        co_filename=source.co_filename, co_firstlineno=source.co_firstlineno
    )
    loop = FunctionType(code, globals() | {"formula": inlined(formula)})
    loop.__qualname__ = f"{formula.__qualname__}_loop"
    return loop


def _value_type(kind: Any) -> Any:
    if not isinstance(kind, types.Array):
        return types.float32
    value = types.boolean if kind.dtype == types.boolean else types.float32
    return types.UniTuple(value, CHANNELS) if kind.ndim == 3 else value


def _addresses(context: Any, builder: Any, kind: Any, image: Any, pixel: Any) -> list[Any]:
    data = context.make_array(kind)(context, builder, image).data
    channels = CHANNELS if kind.ndim == 3 else 1
    first = builder.gep(data, [builder.mul(pixel, pixel.type(channels))], inbounds=True)
    return [builder.gep(first, [pixel.type(k)], inbounds=True) for k in range(channels)]


@_instruction
def _pixel_count(_: Any, inputs: Any) -> Any:
    """The size of the smallest image, so that a wrong call cannot read past one."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        least = None
        for kind, image in zip(inputs, cgutils.unpack_tuple(builder, arguments[0]), strict=True):
            if isinstance(kind, types.Array):
                size = context.make_array(kind)(context, builder, image).nitems
                size = builder.udiv(size, size.type(CHANNELS if kind.ndim == 3 else 1))
                fewer = builder.icmp_signed("<", size, least or size)
                least = builder.select(fewer, size, least or size)
        return least

    contiguous = all(getattr(kind, "layout", "C") == "C" for kind in inputs)
    return (types.intp(inputs), generate) if contiguous else None


@_instruction
def _read(_: Any, inputs: Any, pixel: Any) -> Any:
    """Each input's value at a pixel."""
    seen = types.Tuple([_value_type(kind) for kind in inputs])

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        def value(kind: Any, given: Any, wanted: Any) -> Any:
            if not isinstance(kind, types.Array):
                return context.cast(builder, given, kind, wanted)
            channels = [
                context.cast(
                    builder,
                    context.unpack_value(builder, kind.dtype, address),
                    kind.dtype,
                    getattr(wanted, "dtype", wanted),
                )
                for address in _addresses(context, builder, kind, given, arguments[1])
            ]
            return cgutils.pack_array(builder, channels) if kind.ndim == 3 else channels[0]

        given = cgutils.unpack_tuple(builder, arguments[0])
        return context.make_tuple(builder, seen, list(map(value, inputs, given, seen)))

    return seen(inputs, types.intp), generate


@_instruction
def _write(_: Any, outputs: Any, pixel: Any, results: Any) -> Any:
    """Store the results at a pixel: one for each channel of each output, in order."""
    several = isinstance(results, types.BaseTuple)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        places = [
            (kind.dtype, address)
            for kind, image in zip(
                outputs, cgutils.unpack_tuple(builder, arguments[0]), strict=True
            )
            for address in _addresses(context, builder, kind, image, arguments[1])
        ]
        values = cgutils.unpack_tuple(builder, arguments[2]) if several else [arguments[2]]
        kinds = results if several else [results]
        for (stored, address), value, kind in zip(places, values, kinds, strict=True):
            context.pack_value(builder, stored, context.cast(builder, value, kind, stored), address)

    return types.void(outputs, types.intp, results), generate
