"""How Python becomes machine code: `kernel` for loops, and `inlined` for the parts of one.

Compiled code allocates nothing: its caller hands it the arrays to fill. Without Numba's memory
manager it compiles in half the time, and a slice costs nothing.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from tracker.version import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS: dict[str, Any] = {
    "fastmath": _FAST_MATH,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
    # A part that is called, not inlined, is linked to differently optimised copies when it is
    # fresh and when it is cached. Their sums round differently, and so would the first run's masks.
    "forceinline": True,
}


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code on disk if possible."""
    # Numba would renew its cache only with the kernel's own file, not with the parts that it uses.
    function.__qualname__ += f"_{source_digest()}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # no cache folder is writable, as in a read-only install
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Let kernels call a function."""
    return register_jitable(**_OPTIONS)(function)
