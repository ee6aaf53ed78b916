"""Listening in one direction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, array, count, frames, optional_real, real
from ._stream import Stream


def _places(positions: ArrayLike) -> list[list[float]]:
    places = array("positions", positions, float, (1, 2))
    if places.ndim == 2 and not 1 <= places.shape[1] <= 3:
        raise ValueError(f"positions has shape {places.shape}, but a row must be one sensor's x, y and perhaps z")
    return [[*place, 0.0][:2] for place in np.c_[places].tolist()]


def _wave(wavelength: float | None, rate: float | None, speed: float | None) -> float | tuple[float, float | None]:
    if wavelength is None and rate is not None:
        return real("rate", rate), optional_real("speed", speed)
    if wavelength is None or rate is not None or speed is not None:
        raise TypeError("give wavelength for complex channels, or rate and perhaps speed for real ones")
    return real("wavelength", wavelength)


class Beamformer(Stream[_native.Beamformer]):
    """Passes what comes from `bearing`, in degrees from the x axis towards y, and learns to null the rest.

    `positions` has a row of x and y for each sensor. Give `wavelength` for complex channels. For real ones give `rate`,
    and `speed` unless it is sound in air with positions in metres. Channels in `left_out`, from 0, are not used.
    """

    def __init__(
        self,
        positions: ArrayLike,
        bearing: float,
        *,
        wavelength: float | None = None,
        rate: float | None = None,
        speed: float | None = None,
        left_out: Sequence[int] = (),
    ) -> None:
        places, unused = _places(positions), sorted({count("left_out", channel) for channel in left_out})
        if unused and unused[-1] >= len(places):
            raise ValueError(f"left_out has {unused[-1]}, but there are {len(places)} sensors")
        self._sensors, self._dtype = len(places), complex if rate is None else float
        super().__init__(_native.Beamformer, places, _wave(wavelength, rate, speed), real("bearing", bearing), unused)

    def process(self, x: ArrayLike) -> Array:
        """One output for each row of `x`, `latency` samples late."""
        return self._native.process(frames("x", x, self._sensors, self._dtype))

    @property
    def latency(self) -> int:
        """In samples."""
        return self._native.latency()


class Beam(NamedTuple):
    """What `beamform` found. The output is aligned with the input."""

    output: Array
    bearing: float
    left_out: list[int]


def beamform(
    x: ArrayLike,
    positions: ArrayLike,
    bearing: float | None = None,
    *,
    wavelength: float | None = None,
    rate: float | None = None,
    speed: float | None = None,
) -> Beam:
    """Runs a `Beamformer` over a recording, without its faulty channels, and by default on its strongest bearing."""
    places, wave = _places(positions), _wave(wavelength, rate, speed)
    strongest, left_out = _native.survey(frames("x", x, len(places), complex if rate is None else float), places, wave)
    bearing = strongest if bearing is None else bearing
    if bearing is None:
        raise ValueError("x has no signal to take a bearing from")
    beamformer = Beamformer(places, bearing, wavelength=wavelength, rate=rate, speed=speed, left_out=left_out)
    output = [beamformer.process(part) for part in (x, np.zeros((beamformer.latency, len(places))))]
    return Beam(np.concatenate(output)[beamformer.latency :], bearing, left_out)
