"""How fast a method learns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, array, count, keywords, real
from ._filter import METHODS


def learning_curve(
    taps: int,
    method: str = METHODS[0],
    *,
    samples: int = 1000,
    trials: int = 100,
    noise_variance: float = 1e-3,
    channel: ArrayLike | None = None,
    delay: int = 0,
    seed: int = 0,
    **parameters: Any,
) -> Array:
    """The mean squared error at each sample, over trials on all cores. One seed gives every method the same signals.

    The job is to identify a random system from white input. With a `channel` it is to recover binary symbols sent
    through that impulse response, `delay` samples late. Other keywords are those of `Filter`.
    """
    sizes = count("taps", taps), count("samples", samples), count("trials", trials), count("seed", seed)
    link = None if channel is None else (array("channel", channel, float).tolist(), count("delay", delay))
    return np.array(
        _native.learning_curve(sizes, method, keywords(parameters), real("noise_variance", noise_variance), link)
    )


class Forecast(NamedTuple):
    """A row for each sample: the mean weights, and the mean squared error above the noise."""

    mean_weights: Array
    excess_error: Array


def sparse_forecast(
    plant: ArrayLike,
    autocorrelation: ArrayLike,
    samples: int,
    *,
    step_size: float,
    penalty: float,
    noise_variance: float,
    start: float,
    jitter_variance: float = 0,
) -> Forecast:
    """Predicts, with no simulation, how `l1-nnlms` in its printed form learns a `plant` from Gaussian input.

    `autocorrelation` has a lag for each tap. `start` is the size that both parts of each weight start from.
    """
    values = {
        "step_size": step_size,
        "penalty": penalty,
        "noise_variance": noise_variance,
        "jitter_variance": jitter_variance,
        "start": start,
    }
    weights, error = _native.sparse_forecast(
        array("plant", plant, float).tolist(),
        array("autocorrelation", autocorrelation, float).tolist(),
        count("samples", samples),
        [real(name, value) for name, value in values.items()],
    )
    return Forecast(np.array(weights), np.array(error))
