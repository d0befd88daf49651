"""Cox regression with a ridge penalty that sets itself, and natural splines as an option."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.errors import InputError
from cancerdash.methods.diagnostics import Diagnostic
from cancerdash.methods.models.survival import ProportionalHazards
from cancerdash.methods.models.survival.effects import comparisons, hazard_ratios, proportionality
from cancerdash.metrics.survival.risk_sets import RiskSets

KNOTS = (0.05, 0.35, 0.65, 0.95)  # Harrell's quantiles for four knots
FEWEST_VALUES = 8  # for a column to be worth a spline
MOST_TERMS = 4_000  # each step solves a system of this size
MOST_STEPS, SETTLED = 100, 1e-7
LEAST_PENALTY = 1e-9  # keeps the system solvable where columns repeat each other
PENALTIES = np.geomspace(0.1, 1e7, 81)


class Cox(ProportionalHazards):
    def __init__(self, penalty: float | None = None, splines: bool = False) -> None:
        self.penalty = penalty
        self.splines = splines

    def _learn(self, X: Array, sets: RiskSets) -> Array:
        curved = [c for c in range(X.shape[1]) if self.splines and len(np.unique(X[:, c])) >= FEWEST_VALUES]
        knots = {c: np.unique(np.quantile(X[:, c], KNOTS)) for c in curved}
        self.knots_ = [(c, own) for c, own in knots.items() if len(own) > 2]
        terms = self._terms(X)
        standard, to_terms = _standardised(terms)
        coefficients, self.penalty_ = _fitted(standard, sets, self.penalty)
        self.coefficients_ = to_terms @ coefficients
        return terms @ self.coefficients_

    def _risk(self, X: Array) -> Array:
        return self._terms(X) @ self.coefficients_

    def _terms(self, X: Array) -> Array:
        return np.column_stack([X, *(_bends(X[:, c], knots) for c, knots in self.knots_)]) if self.knots_ else X

    def diagnostics(self, columns: Columns, labels: Sequence[str], X: Array, y: Array) -> list[Diagnostic]:
        X, sets = X.astype(float), RiskSets(y)
        risk, compared = self._risk(X), comparisons(X, columns.names)
        # Each row of `changes` is what one of the strongest comparisons does to the terms.
        steps = np.diff(self._terms(np.array([compared.low, compared.high])), axis=0)[0]
        owner = np.r_[np.arange(X.shape[1]), *([c] * (len(knots) - 2) for c, knots in self.knots_)].astype(int)
        shown = compared.strongest(np.bincount(owner, steps * self.coefficients_, X.shape[1]))
        if not len(shown):
            return []
        changes = (owner == shown[:, None]) * steps - (owner == compared.against[shown, None]) * steps

        standard, to_terms = _standardised(self._terms(X))
        precision = sets.derivatives(standard, risk)[1] + self.penalty_ * np.eye(standard.shape[1])
        errors = np.sqrt(np.diag(changes @ to_terms @ np.linalg.solve(precision, (changes @ to_terms).T)).clip(0))
        names, effects = [compared.names[column] for column in shown], changes @ self.coefficients_
        drift = sets.drift(X[:, shown] / steps[shown], risk)
        return [hazard_ratios(names, effects, errors, self.penalty_), proportionality(names, effects, drift)]


def _standardised(terms: Array) -> tuple[Array, Array]:
    """The columns on which the penalty acts, and the matrix that turns their coefficients into the terms'."""
    if min(terms.shape) > MOST_TERMS:
        raise InputError(f"It takes up to {MOST_TERMS:,} features. Select some first, with cox-score or pca.")
    spread = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), np.inf)
    standard = (terms - terms.mean(axis=0)) / spread
    if terms.shape[1] <= len(terms):
        return standard, np.diag(1 / spread)
    # With more terms than rows, the same fit is found in the smaller space that the rows span.
    axes = np.linalg.qr(standard.T)[0]
    return standard @ axes, axes / spread[:, None]


def _bends(column: Array, knots: Array) -> Array:
    """The terms that a natural cubic spline adds to a straight line. Beyond the outer knots they run straight."""
    cubes = ((column[:, None] - knots) / np.ptp(knots)).clip(0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return slopes[:, :-1] - slopes[:, -1:]


def _fitted(X: Array, sets: RiskSets, given: float | None) -> tuple[Array, float]:
    """The coefficients and the penalty, by Newton's method on the penalised partial likelihood."""
    coefficients, penalty = np.zeros(X.shape[1]), max(given or 0, LEAST_PENALTY)

    def objective(candidate: Array) -> float:
        return sets.log_likelihood(X @ candidate) - penalty * float(candidate @ candidate) / 2

    for number in range(MOST_STEPS):
        gradient, information = sets.derivatives(X, X @ coefficients)
        if given is None and number < 5:  # by then it has settled, or swings between two neighbours
            penalty = _likeliest_penalty(gradient + information @ coefficients, information)
        pull = gradient - penalty * coefficients
        step = np.linalg.solve(information + penalty * np.eye(len(pull)), pull)
        if pull @ step < SETTLED:
            return coefficients + step, penalty
        before = objective(coefficients)
        coefficients = coefficients + next(
            (step / 2**n for n in range(30) if objective(coefficients + step / 2**n) >= before), 0 * step
        )
    warnings.warn("Cox regression did not converge", ConvergenceWarning, stacklevel=2)
    return coefficients, penalty


def _likeliest_penalty(score: Array, information: Array) -> float:
    """The penalty under which the data are likeliest (empirical Bayes), taking the log likelihood as quadratic."""
    curvature, axes = np.linalg.eigh(information)
    curvature, penalties = curvature.clip(0), PENALTIES[:, None]
    evidence = (score @ axes) ** 2 / (curvature + penalties) - np.log1p(curvature / penalties)
    return float(PENALTIES[evidence.sum(axis=1).argmax()])
