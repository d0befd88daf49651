"""A time to an event that another event can rule out by coming first."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.survival import by_cause
from cancerdash.metrics.survival.incidence import predicted_incidence
from cancerdash.metrics.survival.risk_sets import RiskSets
from cancerdash.outcomes.rescaling import RescaledCauses, rescaling
from cancerdash.outcomes.survival import TimeToEvent


@dataclass(frozen=True, eq=False)
class CompetingRisks(TimeToEvent):
    """Predictions are of the cumulative incidence: `survival` is the chance of not having had the event.

    A model is fitted to each cause, and `causes` has a row's two log hazard ratios. `risk` ranks by both together.
    """

    ratio_name = "cause-specific hazard ratio"

    def to_data(self) -> dict[str, Any]:
        return super().to_data() | {"kind": "competing-risks"}

    @property
    def scored_y(self) -> Array:
        return self.y

    @property
    def ratio_meaning(self) -> str:
        return f"{super().ratio_meaning}, among those who have not had {self.competing}"

    def cautions(self) -> list[str]:
        return []

    def predict(self, estimator: Any, values: Array) -> Array:
        parts = [("risk", float), ("survival", np.float32, (len(self.times),)), ("causes", float, (2,))]
        predictions = np.empty(len(values), parts)
        predictions["causes"] = causes = estimator.predict_causes(values)
        # Rows are ranked near the median time of the training events, against an average row, which is added last.
        baselines = estimator.baselines_
        middle = baselines[0].times[len(baselines[0].times) // 2]
        chance = predicted_incidence(baselines, np.vstack([causes, [0, 0]]), np.array([*self.times, middle]))
        log_log = np.log(-np.log1p(-chance[:, -1].clip(1e-300, 1 - 1e-15)))
        predictions["risk"], predictions["survival"] = log_log[:-1] - log_log[-1], 1 - chance[:-1, :-1]
        return predictions

    def loss(self, predictions: Array) -> float:
        each = zip(map(RiskSets, by_cause(self.y)), predictions["causes"].T, strict=True)
        lost = sum(sets.log_likelihood(0 * risk) - sets.log_likelihood(risk) for sets, risk in each)
        return math.exp(lost / max(1, self.events + self.y["competing"].sum()))

    def calibrate(self, estimator: Any, held_out: Array) -> RescaledCauses:
        each = map(rescaling, by_cause(self.y), held_out["causes"].T, estimator.baselines_)
        slopes, baselines = zip(*each, strict=True)
        return RescaledCauses(estimator, np.array(slopes), list(baselines))
