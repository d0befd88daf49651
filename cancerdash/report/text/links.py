"""How a linear model's predictors become probabilities, for each kind of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.calibration import SURE
from cancerdash.metrics.survival.risk_sets import MOST_RISK
from cancerdash.model.fitted import FittedModel
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.text.tables import TitledTable


@dataclass(frozen=True)
class Link(ABC):
    """How a model's linear predictors become probabilities."""

    model: FittedModel

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """A name for each linear predictor."""

    @property
    @abstractmethod
    def calibration(self) -> tuple[Array, Array]:
        """The slope and the offset, each (predictors,), that calibration gives the linear predictors."""

    @abstractmethod
    def blocks(self) -> list[str | TitledTable]:
        """The formula, in terms of the calibrated predictors."""

    @abstractmethod
    def for_calculator(self) -> dict[str, Any]:
        """What the calculator's script needs, as plain data."""


class Softmax(Link):
    @property
    def names(self) -> list[str]:
        labels = self.model.estimand.labels
        return ["LP"] if len(labels) == 2 else [f"LP of “{label}”" for label in labels]

    @property
    def calibration(self) -> tuple[Array, Array]:
        slope, offsets = self.model.estimator.slope, self.model.estimator.offsets
        return np.full(len(self.names), slope), np.diff(offsets) if len(offsets) == 2 else offsets

    def blocks(self) -> list[str | TitledTable]:
        labels, (slopes, offsets) = self.model.estimand.labels, self.calibration
        if len(labels) > 2:
            return [
                "The probability of a class is exp(its LP), divided by the sum of exp(LP) over all the classes. "
                "The software keeps a class that is all but impossible slightly further from 0 than this."
            ]
        low, high = offsets[0] + slopes[0] * np.log(SURE) * np.array([1, -1])
        return [
            f"The probability of “{labels[1]}” is 1 / (1 + exp(−LP)), with LP kept between {in_full(low)} and "
            f"{in_full(high)}."
        ]

    def for_calculator(self) -> dict[str, Any]:
        estimator = self.model.estimator
        return {"name": "softmax", "slope": estimator.slope, "offsets": estimator.offsets, "sure": SURE}


class Hazards(Link):
    @property
    def _outcome(self) -> TimeToEvent:
        return cast(TimeToEvent, self.model.outcome)

    @property
    def names(self) -> list[str]:
        return ["LP"] if len(self.model.estimator.causes) == 1 else ["LP₁", "LP₂"]

    @property
    def calibration(self) -> tuple[Array, Array]:
        return np.array([slope for slope, _ in self.model.estimator.causes]), np.zeros(len(self.names))

    def blocks(self) -> list[str | TitledTable]:
        return self._one_cause() if len(self.names) == 1 else self._two_causes()

    def _one_cause(self) -> list[str | TitledTable]:
        outcome, ((_, baseline),) = self._outcome, self.model.estimator.causes
        positions = sorted({*outcome.reported().values(), outcome.estimand.position})
        hazards = np.interp(np.array(outcome.times)[positions], baseline.times, baseline.hazard)
        rows = [
            {"Time t": outcome.span(position), "S₀(t)": in_full(np.exp(-hazard))}
            for position, hazard in zip(positions, hazards, strict=True)
        ]
        return [
            f"The chance of {outcome.endpoint} by time t is 1 − S₀(t) ^ exp(LP).",
            TitledTable(rows, "Baseline survival", "S₀(t) is the chance of being free of the event where LP is 0."),
        ]

    def _two_causes(self) -> list[str | TitledTable]:
        outcome, baselines = self._outcome, [baseline for _, baseline in self.model.estimator.causes]
        shown = np.array(outcome.times)[[*outcome.reported().values(), outcome.estimand.position]]
        corners = np.unique(np.concatenate([shown, *(baseline.times for baseline in baselines)]))
        rows = [
            {f"Time t, in {outcome.unit or 'the unit of the data'}": in_full(time)}
            | {
                name: in_full(np.interp(time, each.times, each.hazard))
                for name, each in zip(("H₁", "H₂"), baselines, strict=True)
            }
            for time in corners[corners <= shown.max()]
        ]
        return [
            f"LP₁ is for {outcome.endpoint}, and LP₂ for {outcome.competing}. The chance of {outcome.endpoint} by "
            "time t is its cumulative incidence. Start with a chance of 0 and S = 1, and go down the table as far as "
            "t. At each row, let a be the rise of H₁ times exp(LP₁), and b the rise of H₂ times exp(LP₂). Add "
            "S × (1 − exp(−a − b)) × a / (a + b) to the chance, and then multiply S by exp(−a − b).",
            TitledTable(rows, "Baseline cumulative hazards", "They are those of a patient whose LP₁ and LP₂ are 0."),
        ]

    def for_calculator(self) -> dict[str, Any]:
        outcome = self._outcome
        return {
            "name": "hazards",
            "causes": [{"slope": slope, **vars(baseline)} for slope, baseline in self.model.estimator.causes],
            "mostRisk": MOST_RISK,
            "horizon": outcome.times[outcome.estimand.position],
            "reported": [{"label": outcome.span(at), "time": outcome.times[at]} for at in outcome.reported().values()],
        }


def in_full(value: float) -> str:
    """With enough digits for the cubes of a spline, which nearly cancel."""
    return f"{value:z.7g}"
