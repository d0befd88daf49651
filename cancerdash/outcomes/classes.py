"""An outcome of two or more classes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.metrics import classification
from cancerdash.metrics.calibration import fit_scaling, log_probability, softmax
from cancerdash.metrics.likelihoods import Multinomial
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.estimand import ALL, CONFIDENCES, Estimand
from cancerdash.words import count, listing, quoted

SMALL_CLASS = 10
IMBALANCE = 3  # classes are uneven when the largest is more than this many times the smallest


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """`y` numbers the `labels`. Of two classes, the second is the positive one.

    With no labels the outcome is still to be chosen, and `question` asks for it.
    A prediction has `probability`, one for each class, and the class `called`.
    """

    labels: tuple[str, ...] = ()
    question: str = ""

    kind = "classes"
    metrics = classification.METRICS
    plain_model = "logistic"
    quick_filter = "anova"
    ranking_metric = "auc"
    ratio_name = "odds ratio"

    @classmethod
    def undecided(cls, rows: int, question: str) -> "Classes":
        return cls("", np.zeros(rows, int), (), question)

    @property
    def sizes(self) -> Array:
        return np.bincount(self.y, minlength=len(self.labels))

    @property
    def uneven(self) -> bool:
        present = self.sizes[self.sizes > 0]
        return bool(present.max() > IMBALANCE * present.min())

    @cached_property
    def estimand(self) -> "ClassMembership":
        return ClassMembership(self)

    @property
    def subject(self) -> str:
        return f"“{self.name}”"

    @property
    def ratio_meaning(self) -> str:
        return f"“{self.name}” is more likely to be “{self.labels[-1]}”"

    def likelihood(self) -> Multinomial:
        return Multinomial(self.y, len(self.labels))

    @property
    def is_scorable(self) -> bool:
        return len(np.unique(self.y)) > 1

    @property
    def strata(self) -> Array:
        return self.y

    @property
    def headline(self) -> tuple[str, ...]:
        return ("auc", "balanced_accuracy", "accuracy") if self.uneven else ("auc", "accuracy", "balanced_accuracy")

    def counts(self) -> dict[str, Any]:
        positive = {"positive": self.labels[1]} if len(self.labels) == 2 else {}
        return {"classes": dict(zip(self.labels, self.sizes.tolist(), strict=False)), **positive}

    def as_columns(self) -> tuple[dict[str, list[str]], dict[str, Any]]:
        roles = {"target": self.name, "positive": self.counts().get("positive")}
        return {self.name: [self.labels[each] for each in self.y]}, roles

    def sentence(self) -> str:
        if not self.labels:
            return self.question
        sizes = [f"“{label}” in {size:,}" for label, size in zip(self.labels, self.sizes, strict=True)]
        if len(sizes) == 2:
            sizes = [f"{sizes[1]} (positive)", sizes[0]]
        return f"The outcome is “{self.name}”: {listing(sizes, most=10)}."

    def findings(self, groups: Array) -> list[Finding]:
        found = []
        if len(self.labels) > 1 and self.uneven:
            message = (
                f"The classes are uneven: always answering “{self.labels[self.sizes.argmax()]}” is right for "
                f"{self.baseline()['accuracy']:.1%} of rows. Balanced accuracy is shown first, and each class is "
                "called at a threshold set from its share of the training rows."
            )
            found.append(Finding(kind="imbalance", message=message, caution=True))
        if small := [f"“{label}” ({size})" for label, size in self._patients(groups).items() if size < SMALL_CLASS]:
            message = (
                f"Few patients are in {listing(small)}. Fewer folds are used, and a class's scores are very "
                "uncertain. You can merge it with another, or leave it out."
            )
            found.append(Finding(kind="small-class", message=message, caution=True))
        return found

    def _patients(self, groups: Array) -> dict[str, int]:
        rows_a_patient = {label: np.bincount(groups[self.y == each]) for each, label in enumerate(self.labels)}
        return {label: int(np.count_nonzero(rows)) for label, rows in rows_a_patient.items()}

    def check(self, groups: Array) -> None:
        if not self.labels:
            raise InputError(self.question)
        if len(self.labels) == 1:
            raise InputError(
                f"Every row has “{self.labels[0]}” in “{self.name}”, so there is nothing to tell apart. "
                "Choose another outcome, or add rows of a second class."
            )
        # One patient to hold out and one to learn from; of two classes, one more for the splits inside a fold.
        least = 3 if len(self.labels) == 2 else 2
        if small := [label for label, size in self._patients(groups).items() if size < least]:
            raise InputError(
                f"Too few patients to split: {quoted(small)} in “{self.name}” "
                f"{'has' if len(small) == 1 else 'have'} fewer than {count(least, 'patient')}. "
                "Add patients, leave the class out, or merge it with another.",
                option="merge",
            )

    def predict(self, estimator: Any, values: Array) -> Array:
        probability = np.zeros((len(values), len(self.labels)))
        probability[:, estimator.classes_] = estimator.predict_proba(values)
        return self.call(probability)

    def call(self, probability: Array) -> Array:
        """Predictions from (rows, classes) probabilities."""
        predictions = np.empty(len(probability), [("probability", float, len(self.labels)), ("called", int)])
        predictions["probability"] = probability
        predictions["called"] = (probability / self.thresholds).argmax(axis=1)
        return predictions

    @property
    def thresholds(self) -> Array:
        """The class called is the one furthest above its threshold, as a ratio.

        Among uneven classes that is its share of the rows, so that a rare class is called at all.
        """
        sizes = self.sizes.clip(1) if self.uneven else np.ones(len(self.labels))
        return sizes / sizes.sum()

    def measure(self, predictions: Array, weights: Array) -> dict[str, Array]:
        return classification.measure(self.y, predictions["probability"], predictions["called"], weights)

    def rank(self, predictions: Array, weights: Array) -> Array:
        scored = [1] if len(self.labels) == 2 else range(len(self.labels))
        areas = np.array([classification.auc(self.y == c, predictions["probability"][:, c], weights) for c in scored])
        return classification.ratio(np.nansum(areas, axis=0), np.isfinite(areas).sum(axis=0))

    def baseline(self) -> dict[str, float]:
        return {"auc": 0.5, "accuracy": self.sizes.max() / len(self.y), "balanced_accuracy": 1 / len(self.labels)}

    def loss(self, predictions: Array) -> float:
        # The Brier score, since accuracy and AUC tie too often on a few rows to steer a search.
        error = predictions["probability"] - np.eye(len(self.labels))[self.y]
        return float((error**2).sum(axis=1).mean() / 2)

    def calibrate(self, estimator: Any, held_out: Array) -> "Recalibrated":
        return Recalibrated(estimator, *fit_scaling(log_probability(held_out["probability"]), self.y))


@dataclass
class Recalibrated:
    """A fitted classifier whose probabilities are stretched and shifted on the log scale."""

    estimator: Any
    slope: float
    offsets: Array

    @property
    def classes_(self) -> Array:
        return self.estimator.classes_

    def predict_proba(self, values: Array) -> Array:
        return softmax(self.slope * log_probability(self.estimator.predict_proba(values)) + self.offsets)


@dataclass(frozen=True)
class ClassMembership(Estimand):
    outcome: Classes

    @property
    def labels(self) -> tuple[str, ...]:
        return self.outcome.labels

    @property
    def shares(self) -> Array:
        return self.outcome.sizes / len(self.outcome.y)

    def probability(self, predictions: Array) -> Array:
        return predictions["probability"]

    def truth(self, rows: Array | slice = ALL) -> tuple[Array, Array]:
        return self.outcome.y[rows], np.ones(len(self.outcome.y))[rows]

    def befalls(self, answer: int) -> str:
        return f"would be “{self.labels[answer]}”"

    @property
    def thresholds(self) -> Array:
        return self.outcome.thresholds

    @property
    def takes_prevalence(self) -> bool:
        return len(self.labels) == 2

    def conformal_cutoffs(self, calibrated: Any, held_out: Array) -> Array:
        """Conformal prediction: a class's own rows fall below its cutoff no more often than the confidence allows.

        A class with too few rows for that gets the lowest probability that any of them had.
        """
        probability = replace(calibrated, estimator=_AsGiven()).predict_proba(held_out["probability"])
        cutoffs = np.zeros((len(CONFIDENCES), len(self.labels)))
        for each in range(len(self.labels)):
            if len(own := np.sort(probability[self.outcome.y == each, each])):
                ranks = ((len(own) + 1) * (1 - np.array(CONFIDENCES))).round(6).astype(int)
                cutoffs[:, each] = own[ranks.clip(1) - 1]
        return cutoffs


class _AsGiven:
    def predict_proba(self, probability: Array) -> Array:
        return probability
