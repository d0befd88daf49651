"""Scores with intervals that allow for how cross-validation errs. The reasoning is in `docs/validation.md`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.metrics.classification import ratio
from cancerdash.metrics.score import Score
from cancerdash.outcomes.base import Outcome

# Folds share training rows, so their errors go together, and a score varies more than independent rows would make
# it. The patients' weights are given this many times the variance: least for a model that does not overfit.
# The most is greater where features outnumber rows, since which of them look useful is then largely luck.
LEAST_INFLATION, MOST_IF_NARROW, MOST_IF_WIDE = 1.1, 2.0, 3.2
# Rows whose prediction and outcome are paired at random, together worth this many patients. Without them a perfect
# score on few rows would have an interval of no width.
CHANCE_ROWS, CHANCE_WEIGHT = 30, 1
MOST_DRAWS, FEWEST_DRAWS = 1000, 200
WEIGHTS_IN_ALL, WEIGHTS_AT_ONCE = 20_000_000, 4_000_000


class HeldOut(NamedTuple):
    """One repeat's predictions, and the rows that they are for."""

    rows: Array
    predictions: Array


Repeats = Sequence[HeldOut]
Measured = dict[str, Array]


@dataclass(frozen=True)
class Resampling:
    """A Bayesian bootstrap over patients. Every model meets the same weights, so differences are paired.

    For predictions from a model that never saw any of these rows, `inflation` is 1.
    """

    outcome: Outcome
    groups: Array
    seed: int = 0
    inflation: float = MOST_IF_NARROW
    ranking_only: bool = False  # which is several times quicker than every metric

    @classmethod
    def of(cls, cohort: Cohort, seed: int) -> "Resampling":
        """For a model that has learned nothing but noise from this cohort. `eased` suits it to a better one."""
        crowding = min(1, cohort.values[0].size / len(np.unique(cohort.groups)))
        return cls(cohort.outcome, cohort.groups, seed, MOST_IF_NARROW + (MOST_IF_WIDE - MOST_IF_NARROW) * crowding)

    def eased(self, training: float, held_out: float) -> "Resampling":
        """For a model with this ranking metric on its training rows and on held-out rows, where guessing gives 0.5.

        The share of its apparent skill that is lost on new rows shows how much it depends on the rows it learned from.
        """
        lost = max(0, (training - held_out) / (training - 0.5)) if min(training, held_out) > 0.5 else 1
        return replace(self, inflation=LEAST_INFLATION + (self.inflation - LEAST_INFLATION) * math.sqrt(lost))

    @property
    def metrics(self) -> list[str]:
        return [self.outcome.ranking_metric] if self.ranking_only else list(self.outcome.metrics)

    def values(self, repeats: Repeats) -> dict[str, float]:
        """The plain scores, as means over the repeats."""
        measured = self._over(repeats, np.ones((len(self.groups), 1)), self._measured)
        return {name: float(values[0]) for name, values in measured.items()}

    def draws(self, models: Mapping[str, Repeats]) -> dict[str, Measured]:
        """For each model and metric, (draws,) scores that the data leaves plausible."""
        parts: dict[str, list[Measured]] = {name: [] for name in models}
        rng = np.random.default_rng([self.seed, 0])
        for size in self._batches():
            weights = rng.standard_gamma(1 / self.inflation, (self._patients, size))[self._patient]
            chance = rng.standard_gamma(CHANCE_WEIGHT / CHANCE_ROWS, (CHANCE_ROWS, size))
            for number, (name, repeats) in enumerate(models.items()):
                each = [self._measure(held_out, weights, chance, number) for held_out in repeats]
                parts[name].append({metric: _mean([one[metric] for one in each]) for metric in each[0]})
        return {name: {m: np.concatenate([part[m] for part in own]) for m in own[0]} for name, own in parts.items()}

    def scores(self, repeats: Repeats) -> dict[str, Score]:
        draws = self.draws({"": repeats})[""]
        return {name: interval(value, draws[name]) for name, value in self.values(repeats).items()}

    def picked(self, models: Mapping[str, Repeats]) -> tuple[Array, dict[str, float]]:
        """The bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (2018).

        Each draw picks its best model on a sample of the patients and scores it on the others. Returns the pick of
        each draw, and for each metric how far the picks came out above the mean of all models on those others.
        """
        rng = np.random.default_rng([self.seed, 1])
        picks, gains = [], []
        for size in self._batches():
            drawn = rng.integers(self._patients, size=(self._patients, size)) * size + np.arange(size)
            times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)[self._patient].astype(float)
            ranks = [self._over(repeats, times, lambda o, p, w: {"": o.rank(p, w)})[""] for repeats in models.values()]
            picks.append(np.nan_to_num(ranks).argmax(axis=0))
            others = (times == 0).astype(float)
            left_out = [self._over(repeats, others, self._measured) for repeats in models.values()]
            stacked = {metric: np.array([one[metric] for one in left_out]) for metric in self.metrics}
            gains.append({m: each[picks[-1], np.arange(size)] - each.mean(axis=0) for m, each in stacked.items()})
        return np.concatenate(picks), {m: float(_mean(np.concatenate([part[m] for part in gains]))) for m in gains[0]}

    def _measure(self, held_out: HeldOut, weights: Array, chance: Array, number: int) -> Measured:
        """Each model guesses anew on the chance rows, so two that seldom differ are not thought surely to differ."""
        rows, predictions = held_out
        drawn = np.random.default_rng(self.seed).integers(len(rows), size=(number + 2, CHANCE_ROWS))
        outcome_from, prediction_from = drawn[0], drawn[-1]
        outcome = self.outcome.take(np.r_[rows, rows[outcome_from]])
        predictions = np.concatenate([predictions, predictions[prediction_from]])
        return self._measured(
            outcome, predictions, np.vstack([weights[rows], chance * len(self.groups) / self._patients])
        )

    def _measured(self, outcome: Outcome, predictions: Array, weights: Array) -> Measured:
        if self.ranking_only:
            return {outcome.ranking_metric: outcome.rank(predictions, weights)}
        return outcome.measure(predictions, weights)

    def _over(self, repeats: Repeats, weights: Array, measure: Callable[..., Measured]) -> Measured:
        each = [measure(self.outcome.take(rows), predictions, weights[rows]) for rows, predictions in repeats]
        return {metric: _mean([one[metric] for one in each]) for metric in each[0]}

    @cached_property
    def _patient(self) -> Array:
        return np.unique(self.groups, return_inverse=True)[1]

    @property
    def _patients(self) -> int:
        return int(self._patient.max()) + 1

    def _batches(self) -> Iterator[int]:
        draws = int(np.clip(WEIGHTS_IN_ALL // len(self.groups), FEWEST_DRAWS, MOST_DRAWS))
        size = max(1, WEIGHTS_AT_ONCE // len(self.groups))
        return (min(size, draws - done) for done in range(0, draws, size))


def interval(value: float, draws: Array) -> Score:
    """The middle 95% of the draws, stretched if need be to hold the value."""
    draws = draws[np.isfinite(draws)]
    if math.isnan(value) or not len(draws):
        return Score(value=value, low=math.nan, high=math.nan)
    low, high = np.quantile(draws, [0.025, 0.975])
    return Score(value=value, low=min(low, value), high=max(high, value))


def paired_difference(resampling: Resampling, first: Repeats, second: Repeats) -> dict[str, Score]:
    """Every metric of `second` less that of `first`. Both meet the same weights, so shared luck cancels."""
    draws = resampling.draws({"first": first, "second": second})
    before, after = resampling.values(first), resampling.values(second)
    return {
        metric: interval(after[metric] - before[metric], draws["second"][metric] - draws["first"][metric])
        for metric in resampling.metrics
    }


def widened_by(score: Score, margin: float, bounds: tuple[float, float]) -> Score:
    """The score with a further, independent margin of error."""
    low = score.value - math.hypot(score.value - score.low, margin)
    high = score.value + math.hypot(score.high - score.value, margin)
    return Score(value=score.value, low=max(low, bounds[0]), high=min(high, bounds[1]))


def _mean(values: Sequence[Array] | Sequence[float] | Array) -> Array:
    """The mean over the first axis of the values that exist."""
    stacked = np.asarray(values)
    return stacked[0] if len(stacked) == 1 else ratio(np.nansum(stacked, axis=0), np.isfinite(stacked).sum(axis=0))
