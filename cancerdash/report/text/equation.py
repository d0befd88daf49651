"""A linear model's full equation, in words and rows: enough to reproduce its predictions without this software."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.calibration import SURE
from cancerdash.metrics.survival.risk_sets import MOST_RISK
from cancerdash.model.equation import Contribution
from cancerdash.model.fitted import FittedModel
from cancerdash.model.model import Model
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.text.tables import Rows, TitledTable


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
            f"The probability of “{labels[1]}” is 1 / (1 + exp(−LP)), with LP kept between {_number(low)} and "
            f"{_number(high)}."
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
            {"Time t": outcome.span(position), "S₀(t)": _number(np.exp(-hazard))}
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
            {f"Time t, in {outcome.unit or 'the unit of the data'}": _number(time)}
            | {
                name: _number(np.interp(time, each.times, each.hazard))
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


def link_of(model: FittedModel) -> Link:
    return Hazards(model) if isinstance(model.outcome, TimeToEvent) else Softmax(model)


def blocks(model: Model) -> list[str | TitledTable]:
    """Paragraphs and tables. They are empty for a model that has no equation."""
    if not (equation := model.equation):
        return []
    link = link_of(model)
    slopes, offsets = link.calibration
    shown = len(link.names)

    def cells(heading: str, values: Array | None) -> dict[str, str]:
        texts = [""] * shown if values is None else map(_number, values[:shown] * slopes)
        return dict(zip([heading] if shown == 1 else [f"{heading}, {n}" for n in link.names], texts, strict=True))

    intercepts = map(_number, equation.intercepts[:shown] * slopes + offsets)
    first = dict(zip(cells("Coefficient", None), intercepts, strict=True))
    rows: Rows = [{"Term": "Constant", **first, **cells("If missing", None)}]
    for name, contribution in zip(model.needs.names, equation.contributions, strict=True):
        terms = _terms(name, model.needs.levels.get(name), contribution)
        for number, (term, coefficients) in enumerate(zip(terms, contribution.coefficients, strict=True)):
            missing = cells("If missing", None if number else contribution.missing)
            rows.append({"Term": term, **cells("Coefficient", coefficients), **missing})
    note = (
        "A linear predictor, LP, is the constant plus each term times its coefficient. A category's term is 1 where "
        "it holds, and 0 elsewhere. For a missing value, add the number under “If missing” in place of all that "
        "column's terms. The coefficients include the model's penalty and its calibration, so they are for "
        "predicting, and are no estimates of effects."
    )
    return [TitledTable(rows, f"The equation of {model.label}", note), *link.blocks()]


def _terms(name: str, levels: tuple[str, ...] | None, contribution: Contribution) -> list[str]:
    if levels:
        return [f"{name} = {level}" for level in levels]
    x = f"log₂(1 + {name})" if contribution.logged else name
    return [x, *(f"max({x} {'−' if knot >= 0 else '+'} {_number(abs(knot))}, 0)³" for knot in contribution.knots)]


def _number(value: float) -> str:
    """With enough digits for the cubes of a spline, which nearly cancel."""
    return f"{value:z.7g}"
