"""Filters that learn to match a desired signal."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._arguments import Array, array, count, frames, keywords
from ._stream import Stream

METHODS: tuple[str, ...] = tuple(_native.methods())


class Filter(Stream[_native.Filter]):
    """An adaptive FIR filter with `taps` taps on each of `channels` inputs.

    `method` is one of `METHODS`. It and the other keywords are those of `liapunov filter`, such as `step_size`,
    `forgetting_factor` and `regularization`; none is needed. `dtype` is float32, float64, complex64 or complex128.

    With `constraints=(C, f)` the weights keep `C.conj().T @ w == f`, where `w` is the conjugate of the flattened taps.
    """

    def __init__(
        self,
        taps: int,
        method: str = METHODS[0],
        dtype: DTypeLike = np.float64,
        *,
        channels: int = 1,
        constraints: tuple[ArrayLike, ArrayLike] | None = None,
        **parameters: Any,
    ) -> None:
        self.dtype: np.dtype[Any] = np.dtype(np.dtype(dtype).name)
        self.channels = count("channels", channels)
        equations = None
        if constraints is not None:
            columns, responses = constraints
            wide = np.promote_types(self.dtype, float)
            responses = array("constraints", responses, wide, (0, 1)).reshape(-1)
            columns = frames("constraints", columns, len(responses), wide).reshape(-1, max(len(responses), 1))
            equations = list(zip(columns.T.tolist(), responses.tolist(), strict=False))
        shape = count("taps", taps), self.channels
        super().__init__(_native.Filter, self.dtype.name, *shape, method, keywords(parameters), equations)

    def process(self, x: ArrayLike, d: ArrayLike) -> tuple[Array, Array]:
        """Learns to predict `d` from `x`, and returns the prediction `y` and the error `d - y`.

        It goes on from the last call. Several channels are the columns of `x`. If a sample is refused, or Ctrl-C is
        pressed, `position` says how far the filter got.
        """
        x, d = frames("x", x, self.channels, self.dtype), array("d", d, self.dtype)
        y, e = np.empty_like(d), np.empty_like(d)
        self._native.process(x, d, y, e)
        return y, e

    @property
    def taps(self) -> Array:
        """A copy of the impulse response learned so far, with a column for each channel if there are several."""
        taps = self._native.taps()
        return taps if self.channels == 1 else taps.reshape(-1, self.channels)

    @property
    def position(self) -> int:
        """The samples processed since the filter was built or reset."""
        return self._native.position()

    def start_from(self, taps: ArrayLike) -> None:
        """Goes on from this impulse response."""
        self._native.start_from(frames("taps", taps, self.channels, self.dtype))

    def freeze(self) -> None:
        """Stops learning, and goes on filtering."""
        self._native.set_frozen(True)

    def unfreeze(self) -> None:
        """Learns again."""
        self._native.set_frozen(False)

    def reset(self) -> None:
        """Forgets everything."""
        self._native.reset()
