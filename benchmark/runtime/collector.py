"""The garbage collector of the processes that are speakerbench's own."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports and numba's compiler make millions of lasting objects, which Python would search again and again."""
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
