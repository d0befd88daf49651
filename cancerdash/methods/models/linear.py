"""What the linear models share: their equation, and a logistic regression that leaves some columns unshrunk."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.diagnostics import Diagnostic, Ranking
from cancerdash.metrics.likelihoods import Multinomial
from cancerdash.metrics.splines import Knots
from cancerdash.metrics.spread import spread_of

SHRUNK = "The penalty draws these towards 0, so they have no intervals. Effects has unpenalised ratios."


class LinearForm(NamedTuple):
    """A model whose log odds, or log hazard ratios, are `with_splines(X, knots) @ coefficients.T + intercepts`.

    Two classes have one predictor, and more have one each. A time to an event has one, and a second for a competing
    event.
    """

    coefficients: Array  # (predictors, terms)
    intercepts: Array  # (predictors,)
    knots: Knots = ()


def ridge_logistic(X: Array, likelihood: Multinomial, penalty: float, forced: Array) -> LinearForm:
    """Logistic regression with `penalty * b² / 2` on each coefficient but those of the `forced` columns."""
    from scipy.optimize import minimize

    # Neither centring nor scaling an unshrunk column changes the fit, and both make it quicker to find.
    centre, spread = X.mean(axis=0, dtype=float), np.where(forced, spread_of(X), 1)
    terms, ridge = likelihood.with_intercept((X - centre) / spread), np.r_[penalty * ~forced, 0][:, None]

    def loss(flat: Array) -> tuple[float, Array]:
        coefficients = flat.reshape(len(ridge), -1)
        linear, pull = terms @ coefficients, ridge * coefficients
        gradient = pull - terms.T @ likelihood.residuals(linear)
        return (pull * coefficients).sum() / 2 - likelihood.log_likelihood(linear), gradient.ravel()

    start, options = np.zeros(len(ridge) * likelihood.predictors), {"ftol": 1e-12, "maxiter": 1000}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x.reshape(len(ridge), -1)
    coefficients = best[:-1].T / spread
    return LinearForm(coefficients, best[-1] - coefficients @ centre)


def log_odds_weights(coefficients: Array, columns: Columns, classes: Sequence[str]) -> list[Diagnostic]:
    """The largest of the (predictors, columns) `coefficients` towards each class that has its own."""
    return [
        largest_weights(f"Largest weights towards {label}", "Log odds a unit", columns.names, weights)
        for label, weights in zip(classes[-len(coefficients) :], coefficients, strict=True)
    ]


def largest_weights(title: str, unit: str, names: Sequence[str], weights: Array) -> Ranking:
    used = np.flatnonzero(weights).tolist()
    return Ranking.of_largest(title, unit, [names[each] for each in used], weights[used], SHRUNK)
