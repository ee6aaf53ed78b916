"""Recovering symbols."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, array, count, keywords, optional_count, real
from ._filter import METHODS
from ._stream import Stream


def _points(constellation: ArrayLike) -> Any:
    return constellation if isinstance(constellation, str) else array("constellation", constellation, complex).tolist()


class Equalizer(Stream[_native.Equalizer]):
    """A blind equaliser in complex64, for samples that are already on the symbol clock.

    `constellation` is bpsk, qpsk, 8psk, 16qam, 64qam or an array of points. `criterion` is constant-modulus,
    multi-modulus, radius-directed or decision-directed. `method` is cg, sd, rls, nlms or lms, with `Filter`'s keywords.
    """

    def __init__(
        self,
        constellation: ArrayLike,
        samples_per_symbol: int = 1,
        *,
        taps: int | None = None,
        criterion: str = "constant-modulus",
        method: str = METHODS[0],
        **parameters: Any,
    ) -> None:
        sizes = count("samples_per_symbol", samples_per_symbol), optional_count("taps", taps)
        super().__init__(_native.Equalizer, _points(constellation), *sizes, criterion, method, keywords(parameters))

    def process(self, samples: ArrayLike) -> Array:
        """One output for each symbol's samples."""
        return self._native.process(array("samples", samples, np.complex64))


class Reception(NamedTuple):
    """What `equalize` found. Symbols have unit power, and are 0 where there is no signal."""

    symbols: Array
    evm_db: float
    carrier_offset: float
    clock_offset_ppm: float
    training_delay: int | None


def equalize(
    samples: ArrayLike, constellation: ArrayLike, samples_per_symbol: float = 1, *, training: ArrayLike | None = None
) -> Reception:
    """Recovers the symbols of a baseband capture: clock, equaliser and carrier. With no lock it raises ValueError.

    `training` is at least 48 symbols that are sent somewhere in the capture; it settles the rotation.
    """
    known = None if training is None else array("training", training, complex).tolist()
    symbols, error, carrier, clock, start = _native.equalize(
        array("samples", samples, np.complex64),
        _points(constellation),
        real("samples_per_symbol", samples_per_symbol),
        known,
    )
    return Reception(symbols, 10 * math.log10(max(error, 1e-300)), carrier, 1e6 * clock, start)
