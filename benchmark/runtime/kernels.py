"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numba

from benchmark.runtime.digests import source_digest


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` with numba on first use, and keep the machine code on disk.

    Sums may be reordered, so that loops vectorise, but NaN and infinity keep their meaning.
    """
    return _compiled(function, {"reassoc", "contract", "nsz", "arcp"})


def recurrence[F: Callable[..., Any]](function: F) -> F:
    """A kernel whose sums keep their order. A recursive filter adds its last output last, so as not to wait for it."""
    return _compiled(function, {"contract"})


def exact[F: Callable[..., Any]](function: F) -> F:
    """A kernel that rounds after every operation, as NumPy does."""
    return _compiled(function, set())


def _compiled[F: Callable[..., Any]](function: F, fast_math: set[str]) -> F:
    # numba watches the kernel's own file alone, and names its machine code after the function. This name covers the
    # files of the kernels that it calls as well.
    function.__qualname__ += "_" + source_digest(function.__module__.removeprefix("benchmark."))[:12]
    options: dict[str, Any] = {"nogil": True, "fastmath": fast_math, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(F, numba.njit(**options)(function))
