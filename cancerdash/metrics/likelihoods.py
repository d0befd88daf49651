"""The likelihoods of logistic and Cox regression, in one shape, so that one solver fits both.

`linear` is always the linear predictor, as (rows, predictors): log odds, or log hazard ratios.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.calibration import softmax
from cancerdash.metrics.survival.proportionality import Drift, drift_tests
from cancerdash.metrics.survival.risk_sets import RiskSets


class Likelihood(ABC):
    predictors: int  # one, except that each of three or more classes has its own
    has_intercept: bool
    events: Array  # a mask of the rows whose number limits what can be learned: the events, or the rarest class

    @abstractmethod
    def log_likelihood(self, linear: Array) -> float: ...

    @abstractmethod
    def residuals(self, linear: Array) -> Array:
        """What happened less what was expected, as (rows, predictors). `X.T @ residuals` is the gradient."""

    @abstractmethod
    def information(self, X: Array, linear: Array, predictor: Array) -> Array:
        """The (terms, terms) Fisher information, where column `i` of `X` enters `linear[:, predictor[i]]`."""

    def score_residuals(self, X: Array, linear: Array) -> Array:
        """Each row's share of the gradient, as (rows, terms), where there is one predictor."""
        return X * self.residuals(linear)

    def drift(self, X: Array, linear: Array, blocks: Sequence[Array]) -> list[Drift]:
        """For each block of terms, a test that its effect changes over time. Empty where there is no time."""
        return []

    def with_intercept(self, X: Array) -> Array:
        """`X`, with a last column of ones where the model has an intercept."""
        return np.column_stack([X, np.ones(len(X))]) if self.has_intercept else X


def class_probability(linear: Array) -> Array:
    """(rows, classes) probabilities. A single predictor is the log odds of the second of two classes."""
    return softmax(_against_zero(linear))


def _against_zero(linear: Array) -> Array:
    return np.column_stack([np.zeros(len(linear)), linear]) if linear.shape[1] == 1 else linear


class Multinomial(Likelihood):
    """Logistic regression's. `y` numbers the classes from 0."""

    has_intercept = True

    def __init__(self, y: Array, classes: int) -> None:
        self.y = y
        self.predictors = classes if classes > 2 else 1
        self.events = y == np.bincount(y, minlength=classes).argmin()
        self.happened = np.eye(max(classes, 2))[y, -self.predictors :]

    def log_likelihood(self, linear: Array) -> float:
        odds = _against_zero(linear)
        return float((odds[np.arange(len(odds)), self.y] - np.logaddexp.reduce(odds, axis=1)).sum())

    def residuals(self, linear: Array) -> Array:
        return self.happened - class_probability(linear)[:, -self.predictors :]

    def information(self, X: Array, linear: Array, predictor: Array) -> Array:
        probability = class_probability(linear)
        if self.predictors == 1:
            weighted = X * np.sqrt(probability.prod(axis=1, keepdims=True))
            return weighted.T @ weighted
        weighted = X * probability[:, predictor]
        return (weighted.T @ X) * (predictor[:, None] == predictor) - weighted.T @ weighted


class PartialLikelihood(Likelihood):
    """Cox regression's, with Efron's rule for ties. A competing event ends a patient's time at risk."""

    predictors, has_intercept = 1, False

    def __init__(self, y: Array) -> None:
        self.y, self.sets, self.events = y, RiskSets(y), y["event"]

    def log_likelihood(self, linear: Array) -> float:
        return self.sets.log_likelihood(linear[:, 0])

    def residuals(self, linear: Array) -> Array:
        return (self.events - self.sets.expected(linear[:, 0]))[:, None]

    def information(self, X: Array, linear: Array, predictor: Array) -> Array:
        return self.sets.derivatives(X, linear[:, 0])[1]

    def score_residuals(self, X: Array, linear: Array) -> Array:
        return self.sets.score_residuals(X, linear[:, 0])

    def drift(self, X: Array, linear: Array, blocks: Sequence[Array]) -> list[Drift]:
        return drift_tests(self.y, X, linear[:, 0], blocks)
