"""What a feature is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmark.arrays import Bools, Floats
from benchmark.features.bandwidth import band_edge, extended
from benchmark.features.beeps import beep_frames
from benchmark.features.framing import FrameGrid
from benchmark.features.silence import frame_levels, speech_mask
from benchmark.features.spectra import power_spectra


@dataclass(frozen=True)
class Signal:
    """One clip on the run's frame grid. It is at least one frame long."""

    samples: Floats  # (samples,), float32, mono, full scale at 1
    grid: FrameGrid
    mask: Bools | None = None  # the speech frames, where they are known already

    @property
    def rate(self) -> int:
        return self.grid.rate

    @property
    def n_frames(self) -> int:
        return self.grid.count(len(self.samples))

    @property
    def frames(self) -> Floats:
        """(frames, frame length): a read-only view of the samples."""
        return self.grid.frames(self.samples)

    @cached_property
    def levels(self) -> Floats:
        """(frames,) level in dB below full scale."""
        return frame_levels(self.samples, self.grid)

    @cached_property
    def speech(self) -> Bools:
        """(frames,) the VAD's speech mask, which all features share."""
        if self.mask is not None:
            return self.mask
        heard = ~beep_frames(self.samples, self.grid, self.levels)
        heard[heard] = speech_mask(self.levels[heard])
        return heard

    @cached_property
    def edge(self) -> float:
        """The frequency in Hz above which the clip is empty."""
        return band_edge(self._centred.samples, self.rate)

    @cached_property
    def _centred(self) -> Signal:
        return Signal(self.samples - self.samples.mean(), self.grid, self.speech)

    @cached_property
    def _extended(self) -> Signal:
        return Signal(extended(self._centred.samples, self.rate, self.edge), self.grid, self.speech)

    @cached_property
    def _powers(self) -> dict[float, Floats]:
        return {}

    def restored(self, top: float) -> Signal:
        """Without any offset, and with bandwidth extension if the clip is empty somewhere below `top` Hz."""
        return self._extended if self.edge < top else self._centred

    def powers(self, emphasis: float) -> Floats:
        """(frames, bins) read-only power spectra after that pre-emphasis, which all features share."""
        if emphasis not in self._powers:
            self._powers[emphasis] = power_spectra(self.samples, self.grid, emphasis)
            self._powers[emphasis].flags.writeable = False
        return self._powers[emphasis]

    def emphasised(self, factor: float) -> Floats:
        """(samples,) x[n] − factor · x[n − 1]."""
        out = self.samples.copy()
        out[1:] -= np.float32(factor) * self.samples[:-1]
        return out


class Feature(ABC):
    """A description of each frame. Subclasses are frozen dataclasses, whose fields are their parameters."""

    pretraining = ""  # the outside data that it was trained on, for the reports
    gives_embeddings = False  # it is known in advance to give one row for any audio
    describes_recording = False  # its one row holds for every part of the clip. For the audit alone

    @abstractmethod
    def extract(self, signal: Signal) -> Floats:
        """(signal.n_frames, dimensions), all finite; silence is removed afterwards. Or one row for the whole signal:
        then each trial's audio is cut out and given on its own.
        """

    def extract_each(self, signals: Sequence[Signal]) -> Floats:
        """(signals, dimensions), for a feature that gives one row."""
        return np.concatenate([self.extract(signal) for signal in signals])

    def span_parts(self, start: int, stop: int, frame_rate: float) -> dict[tuple[int, int], float]:
        """The spans within this one whose rows are averaged for it, with their weights."""
        return {(start, stop): 1.0}
