"""An unpenalised regression with Wald's intervals and tests, as R's glm and coxph give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtrc

from cancerdash.arrays import Array
from cancerdash.metrics.likelihoods import Likelihood
from cancerdash.metrics.newton import maximise
from cancerdash.metrics.spread import spread_of
from cancerdash.metrics.survival.proportionality import Drift

LEAST_INFORMATION = 1e-9  # taken for none, so that a term which the data cannot fix gets a huge variance
DETERMINED = 0.999  # the R squared from which a term says nothing that others do not
UNBOUNDED = 20  # a larger standard error, of the log ratio for a standard deviation, says that it has no finite value


@dataclass(frozen=True)
class Regression:
    """Each array has one entry a term. A coefficient is the log odds or hazard ratio for a rise of 1 in its term."""

    likelihood: Likelihood
    X: Array  # (rows, terms), centred
    coefficients: Array
    covariance: Array
    inflation: Array  # the factor by which its likeness to the other terms raises its variance
    separated: Array  # the likelihood goes on rising as its coefficient grows

    @classmethod
    def of(cls, likelihood: Likelihood, X: Array, patients: Array | None = None) -> Self:
        """Fit to the (rows, terms) `X`. Given each row's patient, the covariance is the sandwich over patients."""
        X, width = X - X.mean(axis=0), X.shape[1]
        spread = spread_of(X)
        standard = likelihood.with_intercept(X / spread)
        best = maximise(likelihood, standard)
        linear = standard @ best.coefficients
        covariance = _inverse(likelihood.information(standard, linear, np.zeros(standard.shape[1], int)))
        separated = (np.sqrt(covariance.diagonal()[:width]) > UNBOUNDED) | (not best.converged)
        inflation = len(X) * _inverse(standard.T @ standard).diagonal()[:width]
        if patients is not None:
            by_patient = np.zeros((patients.max() + 1, standard.shape[1]))
            np.add.at(by_patient, patients, likelihood.score_residuals(standard, linear))
            influence = by_patient @ covariance
            covariance = influence.T @ influence
        covariance = covariance[:width, :width] / np.outer(spread, spread)
        return cls(likelihood, X, best.coefficients[:width, 0] / spread, covariance, inflation, separated)

    @property
    def aliased(self) -> Array:
        """The terms that are constant, or follow exactly from the others."""
        return self.inflation > 1 / LEAST_INFORMATION

    def contrast(self, changes: Array, terms: Array) -> tuple[Array, Array]:
        """The log ratio and its standard error for each row of `changes`, which is (contrasts, the given terms)."""
        variance = ((changes @ self.covariance[np.ix_(terms, terms)]) * changes).sum(axis=1)
        return changes @ self.coefficients[terms], np.sqrt(variance.clip(0))

    def p_value(self, terms: Array) -> float:
        """Of Wald's test that the coefficients at these positions are all zero."""
        own = self.coefficients[terms]
        return float(chdtrc(len(own), own @ np.linalg.pinv(self.covariance[np.ix_(terms, terms)]) @ own))

    def drift(self, blocks: Sequence[Array]) -> list[Drift]:
        return self.likelihood.drift(self.X, self.X @ self.coefficients[:, None], blocks)


def independent_terms(X: Array) -> Array:
    """A mask of the columns of `X` that the earlier ones among them do not all but determine."""
    left = np.atleast_2d(np.cov(X, rowvar=False))
    least, independent = (1 - DETERMINED) * left.diagonal(), np.zeros(len(left), bool)
    for term in np.flatnonzero(np.ptp(X, axis=0)):
        if left[term, term] > least[term]:
            independent[term] = True
            left = left - np.outer(left[term], left[term]) / left[term, term]
    return independent


def _inverse(information: Array) -> Array:
    curvature, axes = np.linalg.eigh(information)
    return axes / curvature.clip(LEAST_INFORMATION) @ axes.T
