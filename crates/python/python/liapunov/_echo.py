"""Echo cancellation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, array, count, optional_real
from ._stream import Stream


def _call(far: ArrayLike, microphone: ArrayLike) -> tuple[Array, Array]:
    dtype = np.float32 if getattr(microphone, "dtype", None) == np.float32 else np.float64
    return array("far", far, dtype), array("microphone", microphone, dtype)


class EchoCanceller(Stream[_native.Canceller]):
    """Takes the echo of a far end out of a live microphone, at 8 to 48 kHz. `tail` is the echo's length in seconds."""

    def __init__(self, rate: int, tail: float | None = None) -> None:
        super().__init__(_native.Canceller, count("rate", rate), optional_real("tail", tail))

    def process(self, far: ArrayLike, microphone: ArrayLike) -> Array:
        """The microphone less the echo, `latency` samples late. The two signals are equally long."""
        return self._native.process(_call(far, microphone))

    @property
    def latency(self) -> int:
        """In samples."""
        return self._native.latency()


class Cancelled(NamedTuple):
    """What `echo` found. With no echo, the delay is None and `clean` is the microphone."""

    clean: Array
    delay_samples: float | None
    drift_ppm: float


def echo(far: ArrayLike, microphone: ArrayLike, rate: int, tail: float | None = None) -> Cancelled:
    """Cancels the echo in a whole recording. The output is aligned with the microphone, and as long."""
    far, microphone = _call(far, microphone)
    if len(far) != len(microphone):
        far = np.pad(far, (0, max(len(microphone) - len(far), 0)))[: len(microphone)]
    clean, found = _native.cancel_echo((far, microphone), count("rate", rate), optional_real("tail", tail))
    return Cancelled(clean, *found) if found else Cancelled(clean, None, 0.0)
