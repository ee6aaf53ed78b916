"""Identification, and hum removal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, array, count, optional_count, real, widest
from ._stream import Stream


class Model(NamedTuple):
    """What `identify` found. `numerators` is indexed by input, power and tap; `denominator` starts with 1."""

    numerators: Array
    denominator: Array
    offset: complex
    free_run: Array
    validation_nmse_db: float


def identify(
    x: ArrayLike, y: ArrayLike, taps: int, *, poles: int = 0, degree: int = 1, lead: int = 0, sparse: bool = False
) -> Model:
    """Fits a model from `x` to `y` on the first half of a recording, and runs it freely over the second.

    Several inputs are the columns of `x`. `poles` makes it ARX, `degree` adds powers as for an amplifier, `lead` taps
    come before the present sample, and `sparse` keeps only the coefficients that the data call for.
    """
    x, y = array("x", x, ndim=(1, 2)), array("y", y)
    if len(x) != len(y):
        raise ValueError(f"x has {len(x)} samples, but y has {len(y)}")
    sizes = count("taps", taps), count("poles", poles), count("degree", degree), count("lead", lead)
    dtype = widest(x, y)
    b, a, offset, run, error = _native.identify(
        array("x", x.T.ravel(), dtype), array("y", y, dtype), sizes, bool(sparse)
    )
    return Model(np.array(b), np.array(a), offset, run, error)


class Notch(Stream[_native.Notch]):
    """Takes hum and its harmonics out of a signal, with no reference, and follows its frequency within 2%."""

    def __init__(self, frequency: float, rate: float, harmonics: int | None = None) -> None:
        super().__init__(
            _native.Notch, real("frequency", frequency), real("rate", rate), optional_count("harmonics", harmonics)
        )

    def process(self, signal: ArrayLike) -> Array:
        """The signal less its hum, in float64."""
        return self._native.process(array("signal", signal, float))

    @property
    def frequency(self) -> float:
        """The frequency that is being followed."""
        return self._native.frequency()


def notch(signal: ArrayLike, frequency: float, rate: float, harmonics: int | None = None) -> Array:
    """Runs a `Notch` over a signal, or over each of its columns."""
    signal = array("signal", signal, float, (1, 2))
    return np.apply_along_axis(lambda column: Notch(frequency, rate, harmonics).process(column), 0, signal)
