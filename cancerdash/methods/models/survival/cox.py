"""Cox regression with a ridge penalty that sets itself, and natural splines as an option."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.methods.models.survival import LinearHazards
from cancerdash.metrics.splines import knots_of, with_splines
from cancerdash.metrics.spread import are_rare, spread_of
from cancerdash.metrics.survival.risk_sets import RiskSets

MOST_TERMS = 4_000  # each step solves a system of this size
MOST_STEPS, SETTLED = 100, 1e-7
LEAST_PENALTY = 1e-9  # keeps the system solvable where columns repeat each other
EVENTS_A_DEGREE = 3
PENALTIES = np.geomspace(0.1, 1e7, 81)


class Cox(LinearHazards):
    def __init__(self, penalty: float | None = None, splines: bool = False) -> None:
        self.penalty = penalty
        self.splines = splines

    def _learn(self, X: Array, y: Array, groups: Array | None, forced: Array) -> Array:
        each = enumerate(map(knots_of, X.T)) if self.splines else ()
        self.knots_ = [(column, knots) for column, knots in each if knots is not None]
        terms, free = with_splines(X, self.knots_), forced[self._column_of_terms()]
        if min(terms.shape) > MOST_TERMS:
            raise InputError(f"It takes up to {MOST_TERMS:,} features. Select some first, with cox-score or pca.")
        # Standardised, a value that hardly any row has would be so large as to escape the penalty.
        spread = np.maximum(spread_of(terms), np.ptp(terms, axis=0) * are_rare(terms))
        standard = (terms - terms.mean(axis=0)) / spread
        shrunk, axes = standard[:, ~free], None
        if shrunk.shape[1] > len(shrunk):  # the same fit is found in the smaller space that the rows span
            axes = np.linalg.qr(shrunk.T)[0]
            shrunk = shrunk @ axes
        unshrunk = int(free.sum())
        fitted, self.penalty_ = _fitted(np.hstack([standard[:, free], shrunk]), unshrunk, RiskSets(y), self.penalty)
        coefficients = np.zeros(len(free))
        coefficients[free] = fitted[:unshrunk]
        coefficients[~free] = fitted[unshrunk:] if axes is None else axes @ fitted[unshrunk:]
        self.coefficients_ = coefficients / spread
        return terms @ self.coefficients_


def _fitted(X: Array, free: int, sets: RiskSets, given: float | None) -> tuple[Array, float]:
    """The coefficients and the penalty, by Newton's method. The first `free` columns are not shrunk."""
    coefficients, penalty = np.zeros(X.shape[1]), given or 0.0
    shrunk = np.arange(X.shape[1]) >= free
    if free and shrunk.any():  # the penalty can only be judged near the best fit of the free columns
        coefficients[:free] = _fitted(X[:, :free], free, sets, 0)[0]

    def objective(candidate: Array) -> float:
        return sets.log_likelihood(X @ candidate) - float(ridge @ candidate**2) / 2

    for number in range(MOST_STEPS):
        gradient, information = sets.derivatives(X, X @ coefficients)
        if given is None and number < 5:  # by then it has settled, or swings between two neighbours
            penalty = _likeliest_penalty(gradient + information @ coefficients, information, free, len(sets.events))
        ridge = np.maximum(penalty * shrunk, LEAST_PENALTY)
        pull = gradient - ridge * coefficients
        step = np.linalg.solve(information + np.diag(ridge), pull)
        if pull @ step < SETTLED:
            return coefficients + step, penalty
        before = objective(coefficients)
        coefficients = coefficients + next(
            (step / 2**n for n in range(30) if objective(coefficients + step / 2**n) >= before), 0 * step
        )
    warnings.warn("Cox regression did not converge", ConvergenceWarning, stacklevel=2)
    return coefficients, penalty


def _likeliest_penalty(score: Array, information: Array, free: int, events: int) -> float:
    """The penalty under which the data are likeliest (empirical Bayes), taking the log likelihood as quadratic.

    That fails among more terms than events, and genes that were selected on these rows look better than they are. So
    it is never so weak that the fit has more degrees of freedom than the events can carry.
    """
    # Only what the free columns leave unexplained is evidence for the others.
    taken = information[free:, :free] @ np.linalg.pinv(information[:free, :free], 1e-10, hermitian=True)
    score = score[free:] - taken @ score[:free]
    curvature, axes = np.linalg.eigh(information[free:, free:] - taken @ information[:free, free:])
    curvature, penalties = curvature.clip(0), PENALTIES[:, None]
    evidence = (score @ axes) ** 2 / (curvature + penalties) - np.log1p(curvature / penalties)
    freedom = (curvature / (curvature + penalties)).sum(axis=1)
    allowed = freedom <= max(events / EVENTS_A_DEGREE, 1)
    return float(PENALTIES[np.where(allowed, evidence.sum(axis=1), -np.inf).argmax()])
