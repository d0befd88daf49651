"""Probabilities for another package's classifier that gives only margins, by Platt's scaling on inner folds."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from cancerdash.arrays import Array
from cancerdash.data.splits import inner_folds
from cancerdash.metrics.calibration import fit_scaling, softmax

INNER_FOLDS = 3
LEAST_SLOPE = 0.1  # so that the probabilities keep the margins' ranking even where the inner folds show no signal


@dataclass(eq=False)
class PlattScaled:
    estimator: Any
    seed: int

    def fit(self, X: Array, y: Array, groups: Array | None = None) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        self.slope_, self.offsets_ = 1.0, np.zeros(len(self.classes_))
        if splits := inner_folds(y, groups, INNER_FOLDS, self.seed):
            margins = [self._margins(clone(self.estimator).fit(X[s.train], y[s.train]), X[s.test]) for s in splits]
            truth = np.concatenate([y[split.test] for split in splits])
            self.slope_, self.offsets_ = fit_scaling(np.vstack(margins), truth, LEAST_SLOPE)
        self.estimator.fit(X, y)
        return self

    def predict_proba(self, X: Array) -> Array:
        return softmax(self.slope_ * self._margins(self.estimator, X) + self.offsets_)

    def _margins(self, fitted: Any, X: Array) -> Array:
        if not hasattr(fitted, "decision_function"):
            return np.eye(len(self.classes_))[fitted.predict(X)]
        margins = fitted.decision_function(X)
        return np.c_[np.zeros(len(X)), margins] if margins.ndim == 1 else margins
