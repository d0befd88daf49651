"""What is to be predicted. The outcome owns everything that depends on its kind, so the engine never asks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.findings import Finding
from cancerdash.metrics.likelihoods import Likelihood
from cancerdash.metrics.score import Metric
from cancerdash.outcomes.estimand import Estimand

KINDS = {
    "classes": "cancerdash.outcomes.classes:Classes",
    "time-to-event": "cancerdash.outcomes.survival:TimeToEvent",
    "competing-risks": "cancerdash.outcomes.competing:CompetingRisks",
}


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """`y` is what estimators are fitted to. Predictions are a structured array, one record a row.

    A subclass's further fields are plain data, as they are stored as JSON.
    """

    name: str
    y: Array

    kind: ClassVar[str]
    metrics: ClassVar[Mapping[str, Metric]]
    plain_model: ClassVar[str]  # the catalogue's name for the usual regression
    quick_filter: ClassVar[str]  # and for the usual test of one feature at a time
    ranking_metric: ClassVar[str]  # picks the best model; higher is better, and guessing gives 0.5
    ratio_name: ClassVar[str]  # what the usual regression calls an effect

    def take(self, rows: Array) -> Self:
        return replace(self, y=self.y[rows])

    def score(self, predictions: Array) -> dict[str, float]:
        """The plain value of everything that `measure` gives."""
        measured = self.measure(predictions, np.ones((len(predictions), 1)))
        return {name: float(values[0]) for name, values in measured.items()}

    def to_data(self) -> dict[str, Any]:
        return {"kind": self.kind} | {each.name: getattr(self, each.name) for each in fields(self) if each.name != "y"}

    @staticmethod
    def from_data(data: Mapping[str, Any], y: Array) -> "Outcome":
        given: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in data.items()}
        return resolve_name(KINDS[given.pop("kind")])(y=y, **given)

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes, where there are any."""
        return ()

    @property
    @abstractmethod
    def estimand(self) -> Estimand:
        """What a predicted probability is of."""

    @property
    @abstractmethod
    def subject(self) -> str:
        """What is predicted, to follow "a model of"."""

    @property
    @abstractmethod
    def ratio_meaning(self) -> str:
        """What an odds or hazard ratio says, to follow "Above 1,"."""

    @abstractmethod
    def likelihood(self) -> Likelihood:
        """That of the usual regression."""

    @property
    @abstractmethod
    def is_scorable(self) -> bool:
        """Whether these rows differ enough in their outcome for a score to exist."""

    @property
    @abstractmethod
    def strata(self) -> Array:
        """A whole number a row. Every fold gets its share of each."""

    @property
    @abstractmethod
    def headline(self) -> tuple[str, ...]:
        """The metrics to show first, starting with the ranking metric."""

    @abstractmethod
    def counts(self) -> dict[str, Any]:
        """What `inspect` reports of the outcome."""

    @abstractmethod
    def as_columns(self) -> tuple[dict[str, list[str]], dict[str, Any]]:
        """The outcome as columns of text, and the fields of `Roles` that read them back."""

    @abstractmethod
    def sentence(self) -> str:
        """The counts, for people."""

    @abstractmethod
    def findings(self, groups: Array) -> list[Finding]:
        """What the user should know of the outcome, such as a class or a number of events that is small."""

    @abstractmethod
    def check(self, groups: Array) -> None:
        """Raise `InputError` unless patients with these group numbers can be split for validation."""

    @abstractmethod
    def predict(self, estimator: Any, values: Array) -> Array:
        """Predictions for `values` from an estimator that was fitted to this outcome's rows."""

    @abstractmethod
    def measure(self, predictions: Array, weights: Array) -> dict[str, Array]:
        """Every metric as (draws,), for (rows, draws) weights."""

    @abstractmethod
    def rank(self, predictions: Array, weights: Array) -> Array:
        """The ranking metric alone, as (draws,)."""

    @abstractmethod
    def baseline(self) -> dict[str, float]:
        """The headline metrics of a model that ignores the features."""

    @abstractmethod
    def loss(self, predictions: Array) -> float:
        """What a search for settings makes small."""

    @abstractmethod
    def calibrate(self, estimator: Any, held_out: Array) -> Any:
        """The estimator, corrected by how its `held_out` predictions for this outcome's rows came true."""
