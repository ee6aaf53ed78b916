"""The classifier, as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arguments import Array, array, matrix, optional_real, real


class PerceptronClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear classifier on the squared hinge, each class against the rest. Features need no scaling.

    `C` weighs the errors against the L2 term. `class_weight` is None, "balanced" or a dict. Turn `standardize` off for
    features that share a unit, such as word counts. After `fit`, `coef_` and `intercept_` apply to raw features.
    """

    def __init__(
        self, C: float = 1.0, *, class_weight: Any = None, standardize: bool = True, tol: float | None = None
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.standardize = standardize
        self.tol = tol

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "PerceptronClassifier":
        """Trains on the rows of `X`. A weight of 2 is the same as repeating a row."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, order="C")
        check_classification_targets(y)
        classes, labels = np.unique(np.asarray(y), return_inverse=True)
        weights = np.ones(len(labels)) if sample_weight is None else array("sample_weight", sample_weight, float)
        if len(weights) != len(labels):
            raise ValueError(f"sample_weight has {len(weights)} values, but y has {len(labels)}")
        if not weights.any():
            raise ValueError("sample_weight is zero for every row")
        if self.class_weight is not None:
            weights = (
                weights * compute_class_weight(self.class_weight, classes=classes, y=y, sample_weight=weights)[labels]
            )
        settings = real("C", self.C), bool(self.standardize), optional_real("tol", self.tol)
        planes = np.array(_native.fit(matrix("X", X, float), labels.astype(np.uintp), weights, *settings))
        self.classes_, self.coef_, self.intercept_ = classes, planes[:, :-1], planes[:, -1]
        return self

    def decision_function(self, X: Any) -> Array:
        """A score for each row and class. With two classes there is one, which is positive for the second."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, order="C", reset=False)
        scores = _native.scores(matrix("X", X, float), np.c_[self.coef_, self.intercept_].tolist())
        return scores[0] if len(scores) == 1 else np.column_stack(scores)

    def predict(self, X: Any) -> Array:
        """The class of each row."""
        scores = self.decision_function(X)
        return np.take(self.classes_, (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1))
