"""Adaptive signal processing with no step size to tune."""

from typing import TYPE_CHECKING, Any

from ._beam import Beam, Beamformer, beamform
from ._echo import Cancelled, EchoCanceller, echo
from ._filter import METHODS, Filter
from ._linear import Margins, margin, solve
from ._radio import Equalizer, Reception, equalize
from ._studies import Forecast, learning_curve, sparse_forecast
from ._systems import Model, Notch, identify, notch

if TYPE_CHECKING:
    from ._classifier import PerceptronClassifier as PerceptronClassifier

__all__ = [
    "METHODS",
    "Beam",
    "Beamformer",
    "Cancelled",
    "EchoCanceller",
    "Equalizer",
    "Filter",
    "Forecast",
    "Margins",
    "Model",
    "Notch",
    "Reception",
    "beamform",
    "echo",
    "equalize",
    "identify",
    "learning_curve",
    "margin",
    "notch",
    "solve",
    "sparse_forecast",
]


def __getattr__(name: str) -> Any:
    # Only the classifier needs scikit-learn.
    if name == "PerceptronClassifier":
        from ._classifier import PerceptronClassifier

        return PerceptronClassifier
    raise AttributeError(f"module 'liapunov' has no attribute {name!r}")
