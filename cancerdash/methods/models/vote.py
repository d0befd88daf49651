"""An average of fitted models, and a vote among them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Classifier, fit
from cancerdash.methods.catalogue import Step
from cancerdash.methods.chain import Chain, Complete
from cancerdash.methods.diagnostics import Diagnostic, Ranking
from cancerdash.outcomes.classes import Classes


class Average(Classifier):
    """The mean of its members' probabilities."""

    takes_gaps = True

    def __init__(self, names: str = "logistic+knn", random_state: int | None = None) -> None:
        self.names = names
        self.random_state = random_state

    def fit(self, X: Array, y: Array, members: Sequence[Any] = ()) -> Self:
        """Without `members` that are fitted already, it fits its own."""
        X, y = self._with_classes(X, y)
        self.members_ = list(members) or [self._own(step, X, y) for step in self._steps]
        return self

    def predict_proba(self, X: Array) -> Array:
        return self._opinions(self._checked(X)).mean(axis=0)

    @property
    def _steps(self) -> list[Step]:
        return [Step.parse("model", name) for name in self.names.split("+")]

    def _own(self, step: Step, X: Array, y: Array) -> Chain:
        complete = Complete.fit(X, np.zeros(X.shape[1], bool))
        return Chain(
            [complete], fit(step.method.build(step.settings, self.random_state or 0), complete.transform(X), y)
        )

    def _opinions(self, X: Array) -> Array:
        """(members, rows, classes) probabilities."""
        return np.array([member.predict_proba(X) for member in self.members_])


class Vote(Average):
    """Each member votes for the class that it would call alone. Their mean probability is worth one more vote,
    shared among the classes, so it decides a tie and can never overturn a majority.
    """

    def __init__(self, names: str = "svm+knn", rule: str = "majority", random_state: int | None = None) -> None:
        super().__init__(names, random_state)
        self.rule = rule

    def fit(self, X: Array, y: Array, members: Sequence[Any] = (), outcome: Classes | None = None) -> Self:
        super().fit(X, y, members)
        self.thresholds_ = outcome.thresholds[self.classes_] if outcome else np.ones(len(self.classes_))
        return self

    def predict_proba(self, X: Array) -> Array:
        each = self._opinions(self._checked(X))
        if self.rule == "soft":
            return each.mean(axis=0)
        votes = np.eye(len(self.classes_))[self._called(each)].sum(axis=0)
        # Among uneven classes a call divides by the thresholds. Multiplying here leaves it with the majority.
        return _shares((votes + _shares(each.mean(axis=0) / self.thresholds_)) * self.thresholds_)

    def _called(self, probability: Array) -> Array:
        return (probability / self.thresholds_).argmax(axis=-1)

    def diagnostics(self, columns: Columns, labels: Sequence[str], X: Array) -> list[Diagnostic]:
        X = X[:: -(-len(X) // 2_000)]
        agreement = (self._called(self._opinions(X)) == self._called(self.predict_proba(X))).mean(axis=1)
        names = [step.label for step in self._steps]
        note = "A vote can beat its members only where they disagree."
        return [Ranking.of_largest("Who sides with the vote", "Share of training rows", names, agreement, note)]


def _shares(weights: Array) -> Array:
    return weights / weights.sum(axis=1, keepdims=True)
