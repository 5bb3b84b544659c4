"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from benchmark.runtime.digests import source_digest

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorise, but NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: _Function) -> _Function:
    """Compile `function` with numba on first use, and keep the machine code on disk."""
    # numba watches the kernel's own file alone, and names its machine code after the function. This name covers the
    # files of the kernels that it calls as well.
    function.__qualname__ += "_" + source_digest(function.__module__.removeprefix("benchmark."))[:12]
    options: dict[str, Any] = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(_Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(_Function, numba.njit(**options)(function))
