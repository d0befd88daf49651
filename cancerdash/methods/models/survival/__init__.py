"""Methods for a time to an event. Their `y` is follow-up, as `cancerdash.metrics.survival` describes it."""

from typing import Self

from sklearn.utils.validation import validate_data

from cancerdash.arrays import Array
from cancerdash.methods.base import Estimator
from cancerdash.metrics.survival.risk_sets import RiskSets


class ProportionalHazards(Estimator):
    """A patient's hazard is one baseline that all share, times the exponential of her risk."""

    def fit(self, X: Array, y: Array) -> Self:
        sets = RiskSets(y)
        risk = self._learn(validate_data(self, X, dtype=float, ensure_min_features=0), sets)
        # Centred, so that the risks of different folds can be ranked together.
        self.centre_ = float(risk.mean())
        self.baseline_ = sets.baseline(risk - self.centre_)
        return self

    def predict(self, X: Array) -> Array:
        """The log hazard ratio against an average training row."""
        return self._risk(validate_data(self, X, reset=False, dtype=float, ensure_min_features=0)) - self.centre_

    def predict_outlook(self, X: Array, times: Array) -> tuple[Array, Array]:
        """The risk, and the chance of being free of the event as (rows, times)."""
        risk = self.predict(X)
        return risk, self.baseline_.survival(risk, times)

    def _learn(self, X: Array, sets: RiskSets) -> Array:
        """Fit, and return the training rows' risks."""
        raise NotImplementedError

    def _risk(self, X: Array) -> Array:
        raise NotImplementedError
