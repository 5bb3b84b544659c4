"""Random changes to cepstra that leave the speaker the same, as vocal effort and microphones do."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy.fft

from benchmark.arrays import Floats

_RIPPLES = 6
_CORNER = 0.09  # as a share of the band; like the mel scale, the ripples are densest below it


@dataclass(frozen=True)
class Nuisance:
    """Made for linear-frequency cepstra from c1 on. To other features it is an offset, mostly in the first columns."""

    tilt: float = 0.5  # a smooth filter's height, relative to the spread of the frames
    contrast: float = 0.15  # standard deviation of the log of the factor that deepens or flattens the spectrum

    def __call__(self, groups: Floats, spread: float, rng: np.random.Generator) -> Floats:
        """(groups, frames, dimensions), with one draw for each group. `spread` is the result of `spread_of`."""
        count, _, dimensions = groups.shape
        factors = np.exp(self.contrast * rng.standard_normal((count, 1, 1), np.float32))
        offsets = rng.standard_normal((count, 1, _RIPPLES), np.float32) @ _ripples(dimensions)
        return groups * factors + np.float32(self.tilt * spread) * offsets


def spread_of(frames: Floats) -> float:
    """The root mean square distance of (frames, dimensions) from their mean."""
    centred = frames - np.full(len(frames), 1 / len(frames), frames.dtype) @ frames
    return float(np.sqrt(np.einsum("td,td->t", centred, centred).mean(dtype=np.float64)))


@lru_cache
def _ripples(dimensions: int) -> Floats:
    """(ripples, dimensions) cepstra of cosines on a warped frequency axis. Their squares sum to one."""
    warped = np.log1p(np.linspace(0, 1, 4 * dimensions) / _CORNER) / np.log1p(1 / _CORNER)
    orders = np.arange(1, _RIPPLES + 1)[:, None]
    ripples = scipy.fft.dct(np.cos(np.pi * orders * warped) / np.sqrt(orders))[:, 1 : dimensions + 1]
    return (ripples / np.linalg.norm(ripples)).astype(np.float32)
