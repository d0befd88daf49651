"""A time to an event as two answers: whether the event comes by one time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.survival.curves import cumulative_incidence
from cancerdash.metrics.survival.scores import known_by
from cancerdash.outcomes.estimand import ALL, Estimand


@dataclass(frozen=True, eq=False)
class EventByHorizon(Estimand):
    y: Array
    time: float
    position: int  # of that time among a prediction's
    event: str  # such as "recurrence within 5 years"
    reported: Mapping[str, int]  # the other times that a prediction lists, by key
    warnings: Sequence[str]

    @property
    def labels(self) -> tuple[str, ...]:
        return f"no {self.event}", self.event

    @cached_property
    def shares(self) -> Array:
        (chance,) = cumulative_incidence(self.y).at(np.array([self.time])).chance
        return np.array([1 - chance, chance])

    def probability(self, predictions: Array) -> Array:
        free = predictions["survival"][:, self.position].astype(float)
        return np.c_[free, 1 - free]

    def truth(self, rows: Array | slice = ALL) -> tuple[Array, Array]:
        (happened,), (sample_weight,) = known_by(self.y[rows], np.array([self.time]))
        # Where the last of these rows was censored before the time, none is left to stand for those who were lost.
        stand_for_all = np.isclose(sample_weight.sum(), len(happened))
        return happened.astype(int), sample_weight if stand_for_all else np.zeros(len(happened))

    def befalls(self, answer: int) -> str:
        return f"would have {self.labels[answer]}"

    def details(self, predictions: Array) -> dict[str, Array]:
        chance = 1 - predictions["survival"].astype(float)
        return {"risk": predictions["risk"]} | {key: chance[:, at] for key, at in self.reported.items()}

    def cautions(self) -> list[str]:
        return list(self.warnings)
