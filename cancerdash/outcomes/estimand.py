"""What a probability is of: any outcome as a few answers, so that one piece of code words and scores them all."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError

CONFIDENCES = (0.8, 0.9, 0.95, 0.99)
ALL = slice(None)


class Estimand(ABC):
    """Of two answers, the second is the disease or the event."""

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def shares(self) -> Array:
        """How common each answer is among the outcome's rows."""

    @abstractmethod
    def probability(self, predictions: Array) -> Array:
        """(rows, answers) from the outcome's own predictions."""

    @abstractmethod
    def truth(self, rows: Array | slice = ALL) -> tuple[Array, Array]:
        """Each row's true answer, and how many rows it stands for: none where it is not known."""

    @abstractmethod
    def befalls(self, answer: int) -> str:
        """What follows "of 100 patients, about 12"."""

    @property
    def thresholds(self) -> Array:
        """The answer called is the one furthest above its threshold, as a ratio."""
        return np.full(2, 0.5)

    @property
    def takes_prevalence(self) -> bool:
        return False

    def shares_at(self, prevalence: float) -> Array:
        if not self.takes_prevalence:
            raise InputError("A prevalence can be given only for a model of two classes.")
        if not 0 < prevalence < 1:
            raise InputError(f"The prevalence must lie between 0 and 1, as 0.05 does for 5%, not {prevalence:g}.")
        return np.array([1 - prevalence, prevalence])

    def conformal_cutoffs(self, calibrated: Any, held_out: Array) -> Array:
        """(confidences, answers): the probability below which an answer may be set aside. Empty if none ever is."""
        return np.empty(0)

    def details(self, predictions: Array) -> dict[str, Array]:
        """What else there is to say of each row."""
        return {}

    def cautions(self) -> list[str]:
        return []


def reweighted(probability: Array, shares: Array, instead: Array) -> Array:
    """Bayes' rule: the probabilities where the answers are as common as `instead` says, and not as `shares` does."""
    odds = probability * (instead.clip(1e-12) / shares.clip(1e-12))
    return odds / odds.sum(axis=-1, keepdims=True)
