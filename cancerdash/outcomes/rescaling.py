"""Correcting a model of a time to an event by how its held-out risks came true."""

from dataclasses import dataclass
from typing import Any

from cancerdash.arrays import Array
from cancerdash.metrics.survival.risk_sets import Baseline, RiskSets


def rescaling(y: Array, risk: Array, fitted: Baseline) -> tuple[float, Baseline]:
    """The factor by which held-out risks best explain what happened, and the baseline hazard that goes with it.

    Held-out rows may have been followed for less long than the rest, as the later years are. From where they end, the
    baseline goes on as the one `fitted` to all rows does.
    """
    from scipy.optimize import minimize_scalar

    sets = RiskSets(y)
    # Never below 0, so that a model which ranks backwards by chance is not turned round.
    slope = float(minimize_scalar(lambda slope: -sets.log_likelihood(slope * risk), bounds=(0, 1.5)).x)
    return slope, sets.baseline(slope * risk).continued_by(fitted)


@dataclass
class Rescaled:
    """A fitted model whose risks are drawn together, or spread, as far as its held-out risks came true."""

    estimator: Any
    slope: float
    baseline: Baseline

    @property
    def causes(self) -> list[tuple[float, Baseline]]:
        return [(self.slope, self.baseline)]

    def predict_outlook(self, values: Array, times: Array) -> tuple[Array, Array]:
        risk = self.slope * self.estimator.predict(values)
        return risk, self.baseline.survival(risk, times)


@dataclass
class RescaledCauses:
    """As `Rescaled`, for the event and then for the competing one."""

    estimator: Any
    slopes: Array
    baselines_: list[Baseline]

    @property
    def causes(self) -> list[tuple[float, Baseline]]:
        return list(zip(self.slopes.tolist(), self.baselines_, strict=True))

    def predict_causes(self, values: Array) -> Array:
        return self.slopes * self.estimator.predict_causes(values)
