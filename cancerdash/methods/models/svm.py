"""A support vector machine, given probabilities by Platt's scaling on inner folds."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.metrics import pairwise_kernels
from sklearn.svm import SVC

from cancerdash.arrays import Array
from cancerdash.data.splits import inner_folds
from cancerdash.methods.base import Classifier
from cancerdash.methods.chain import through
from cancerdash.methods.portable import KernelMachine
from cancerdash.metrics.calibration import fit_scaling, softmax

INNER_FOLDS = 3
LEAST_SLOPE = 0.1  # so that the probabilities keep the machine's ranking even where the inner folds show no signal
MOST_ROWS_PRECOMPUTED = 2_500  # their kernel takes 50 MB
MOST_STEPS = 2_000_000  # unscaled columns can keep the solver going for hours


@dataclass
class Whiten:
    """Maps rows to where plain distance is Mahalanobis distance.

    The correlations are shrunk by columns / (columns + rows), or a wide table's could not be inverted.
    """

    mean: Array
    scale: Array
    axes: Array
    stretch: Array  # along each axis, beyond that of all other directions

    @classmethod
    def fit(cls, X: Array) -> "Whiten":
        mean, scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        _, lengths, axes = np.linalg.svd((X - mean) / scale, full_matrices=False)
        shrinkage = X.shape[1] / sum(X.shape)
        variances = (1 - shrinkage) * lengths**2 / len(X) + shrinkage
        return cls(mean, scale * shrinkage**0.5, axes, np.sqrt(shrinkage / variances) - 1)

    def transform(self, X: Array) -> Array:
        X = (X - self.mean) / self.scale
        return X + (X @ self.axes.T * self.stretch) @ self.axes


class Svm(Classifier):
    """`gamma` is a multiple of 1 / (features × variance)."""

    def __init__(
        self, kernel: str = "rbf", c: float = 1.0, gamma: float = 1.0, degree: int = 3, random_state: int | None = None
    ) -> None:
        self.kernel = kernel
        self.c = c
        self.gamma = gamma
        self.degree = degree
        self.random_state = random_state

    def fit(self, X: Array, y: Array, groups: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        self.steps_ = [Whiten.fit(X)] if self.kernel == "mahalanobis" else []
        X = through(self.steps_, X)
        self.machines_ = self._machines(X, y)
        self.slope_, self.offsets_ = 1.0, np.zeros(len(self.classes_))
        if splits := inner_folds(y, groups, INNER_FOLDS, self.random_state):
            margins = [_margins(self._machines(X[s.train], y[s.train]), X[s.test]) for s in splits]
            truth = np.concatenate([y[split.test] for split in splits])
            self.slope_, self.offsets_ = fit_scaling(np.vstack(margins), truth, LEAST_SLOPE)
        return self

    def predict_proba(self, X: Array) -> Array:
        X = self._checked(X)
        X = through(self.steps_, X)
        return softmax(self.slope_ * _margins(self.machines_, X) + self.offsets_)

    def _machines(self, X: Array, y: Array) -> list[KernelMachine]:
        """One for each class against the rest. `SVC`'s own pairs give votes, which cannot be calibrated."""
        kernel = {"polynomial": "poly", "mahalanobis": "rbf"}.get(self.kernel, self.kernel)
        settings: dict[str, Any] = {
            "gamma": self.gamma / (X.shape[1] * float(X.var()) or 1),
            "degree": self.degree,
            "coef0": 1.0 if self.kernel == "polynomial" else 0.0,
        }
        X = X.astype(float)
        if len(X) <= MOST_ROWS_PRECOMPUTED:  # one product of matrices serves all classes, and beats libsvm's own loops
            solver, given = SVC(kernel="precomputed"), pairwise_kernels(X, X, kernel, filter_params=True, **settings)
        else:
            solver, given = SVC(kernel=kernel, **settings), X
        machines = []
        for each in [1] if len(self.classes_) == 2 else range(len(self.classes_)):
            solver.set_params(C=self.c, max_iter=MOST_STEPS).fit(given, y == each)
            machines.append(KernelMachine(X[solver.support_], solver.dual_coef_, solver.intercept_, kernel, **settings))
        return machines


def _margins(machines: list[KernelMachine], X: Array) -> Array:
    margins = np.column_stack([machine.decision_function(X) for machine in machines])
    return np.c_[np.zeros(len(X)), margins] if len(machines) == 1 else margins
