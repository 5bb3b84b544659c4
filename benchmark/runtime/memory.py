"""How the processes that are speakerbench's own manage memory. A caller's Python process is left as it is."""

import atexit
import ctypes
import gc
import sys

_MALLOPT = {-3: 32 << 20, -1: 128 << 20}  # glibc's M_MMAP_THRESHOLD and M_TRIM_THRESHOLD


def tune_memory() -> None:
    """Imports and numba's compiler make millions of lasting objects, which Python would search again and again. And
    glibc would give each large array back to the system, and fault the next one in.
    """
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        for option, value in _MALLOPT.items():
            libc.mallopt(option, value)
