"""Methods for a time to an event. Their `y` is follow-up, as `cancerdash.metrics.survival` describes it."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import validate_data

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Estimator
from cancerdash.methods.diagnostics import Diagnostic
from cancerdash.methods.models.linear import LinearForm, largest_weights
from cancerdash.metrics.splines import Knots, with_splines
from cancerdash.metrics.survival import by_cause
from cancerdash.metrics.survival.risk_sets import Baseline, RiskSets


class ProportionalHazards(Estimator):
    """A patient's hazard is one baseline that all share, times the exponential of her risk.

    A competing event gets a model of its own, `competing_`, with the same settings.
    """

    competing_: Self | None = None

    def fit(self, X: Array, y: Array, groups: Array | None = None, forced: Array | None = None) -> Self:
        X = validate_data(self, X, dtype=float, ensure_min_features=0)
        risk = self._learn(X, y, groups, np.zeros(X.shape[1], bool) if forced is None else forced)
        # Centred, so that the risks of different folds can be ranked together.
        self.centre_ = float(risk.mean())
        self.baseline_ = RiskSets(y).baseline(risk - self.centre_)
        self.competing_ = clone(self).fit(X, by_cause(y)[1], groups, forced) if y["competing"].any() else None
        return self

    def predict(self, X: Array) -> Array:
        """The log hazard ratio against an average training row."""
        return self._risk(validate_data(self, X, reset=False, dtype=float, ensure_min_features=0)) - self.centre_

    def predict_outlook(self, X: Array, times: Array) -> tuple[Array, Array]:
        """The risk, and the chance of being free of the event as (rows, times), if no other could come first."""
        risk = self.predict(X)
        return risk, self.baseline_.survival(risk, times)

    def predict_causes(self, X: Array) -> Array:
        """The log hazard ratios of the event and of the competing one, as (rows, 2)."""
        return np.column_stack([self.predict(X), self.competing_.predict(X) if self.competing_ else np.zeros(len(X))])

    @property
    def baselines_(self) -> list[Baseline]:
        """Those that go with `predict_causes`. A competing event that no training row had never comes."""
        return [self.baseline_, self.competing_.baseline_ if self.competing_ else Baseline(np.zeros(1), np.zeros(1))]

    def _learn(self, X: Array, y: Array, groups: Array | None, forced: Array) -> Array:
        """Fit to the event, and return the training rows' risks."""
        raise NotImplementedError

    def _risk(self, X: Array) -> Array:
        raise NotImplementedError


class LinearHazards(ProportionalHazards):
    """The risk is a weighted sum of the columns and of their spline terms."""

    coefficients_: Array
    knots_: Knots = ()

    def _risk(self, X: Array) -> Array:
        return with_splines(X, self.knots_) @ self.coefficients_

    def linear_form(self) -> LinearForm:
        fits: list[LinearHazards] = [self, self.competing_] if self.competing_ else [self]
        coefficients, centres = np.array([fit.coefficients_ for fit in fits]), np.array([fit.centre_ for fit in fits])
        return LinearForm(coefficients, -centres, self.knots_)

    def diagnostics(self, columns: Columns, labels: Sequence[str], X: Array) -> list[Diagnostic]:
        if not X.shape[1]:
            return []
        centre, spread = X.mean(axis=0, dtype=float), X.std(axis=0, dtype=float)
        ends = with_splines(np.array([centre - spread / 2, centre + spread / 2]), self.knots_)
        weights = np.bincount(self._column_of_terms(), (ends[1] - ends[0]) * self.coefficients_)
        return [largest_weights("Largest weights", "Log hazard ratio a standard deviation", columns.names, weights)]

    def _column_of_terms(self) -> Array:
        bends = [column for column, knots in self.knots_ for _ in knots[2:]]
        return np.array([*range(self.n_features_in_), *bends], int)
