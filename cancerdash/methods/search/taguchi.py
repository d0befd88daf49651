"""Taguchi's method: a few balanced trials show each factor's own effect, where all combinations would take for ever."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.errors import InputError
from cancerdash.methods.base import Selector
from cancerdash.methods.catalogue import Step
from cancerdash.methods.diagnostics import Diagnostic, Grid, Ranking
from cancerdash.methods.search.gwo import Remembered, Round
from cancerdash.methods.search.tune import Choice, InnerValidation, Judge, Problem, Search
from cancerdash.methods.select.subsets import NeighbourLoss
from cancerdash.outcomes.classes import Classes

MOST_FACTORS = 2**15 - 1
TRIALS_AT_ONCE = 64
MOST_SHOWN = 32


def trials_for(factors: int) -> int:
    """The first power of two above the number of factors."""
    if factors > MOST_FACTORS:
        raise InputError(
            f"A Taguchi array takes at most {MOST_FACTORS:,} features, not {factors:,}. "
            "Put a filter before it, such as anova:k=100."
        )
    return 1 << factors.bit_length()


def orthogonal_array(factors: int) -> Iterator[Array]:
    """A few rows at a time of Sylvester's Hadamard matrix, less its first column. True is the high level.

    Any two columns hold each of the four pairs of levels equally often.
    """
    trials = np.arange(trials_for(factors))
    for start in trials[::TRIALS_AT_ONCE]:
        yield np.bitwise_count(trials[start : start + TRIALS_AT_ONCE, None] & np.arange(1, factors + 1)) % 2 == 0


def signal_to_noise(losses: Array) -> Array:
    """Smaller is better, in decibels. The losses are mean squared errors already."""
    return -10 * np.log10(np.clip(losses, 1e-4, 1e4))


def main_effects(factors: int, ratios: Array) -> Array:
    """For each factor, the mean ratio of the trials at its high level less that of the others."""
    parts = np.split(ratios - ratios.mean(), range(TRIALS_AT_ONCE, len(ratios), TRIALS_AT_ONCE))
    at_high = sum((part @ rows for part, rows in zip(parts, orthogonal_array(factors), strict=True)), np.zeros(factors))
    return (4 * at_high / len(ratios)).round(10)


class Taguchi(Selector):
    def __init__(self, model: str = "knn", random_state: int | None = None) -> None:
        self.model = model
        self.random_state = random_state

    def fit(self, X: Array, y: Array, groups: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        judge, losses = self.judge(X, y, groups), []
        guessing = (1 - ((np.bincount(y) / len(y)) ** 2).sum()) / 2  # the loss of a trial with no feature
        for rows in orthogonal_array(X.shape[1]):
            losses.append(np.full(len(rows), guessing))
            losses[-1][rows.any(axis=1)] = judge([Choice((), row.tobytes()) for row in rows if row.any()])
        self.ratios_ = signal_to_noise(np.concatenate(losses))
        self.effects_ = main_effects(X.shape[1], self.ratios_)
        return self._keep(self.effects_ > 0, self.effects_)

    def judge(self, X: Array, y: Array, groups: Array | None) -> Judge:
        if self.model == "knn":
            return NeighbourLoss(X, y, groups, self.random_state)
        outcome = Classes("", y, tuple(map(str, range(y.max() + 1))))
        groups = np.arange(len(y)) if groups is None else groups
        step, numeric = Step.parse("model", self.model), np.zeros(X.shape[1], bool)
        return InnerValidation(Problem(step, X, numeric, outcome, groups, self.random_state or 0))

    def trials(self, columns: int) -> int:
        return trials_for(columns)

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        corner = next(orthogonal_array(len(columns)))[:MOST_SHOWN, :MOST_SHOWN].astype(int).tolist()
        part = " Only its corner is shown." if len(self.ratios_) > MOST_SHOWN else ""
        effects_note = "Features above 0 were kept: the trials that had them did better than those that did not."
        return [
            Ranking.of_largest(
                "Main effects", "Signal to noise gained, dB", columns.names, self.effects_, effects_note
            ),
            Grid(
                title=f"The orthogonal array, of {len(self.ratios_):,} trials",
                note=f"1 marks the features that a trial had.{part}",
                header=["Trial", "Signal to noise, dB", *columns.names[:MOST_SHOWN]],
                rows=[[number + 1, round(self.ratios_[number], 2), *row] for number, row in enumerate(corner)],
            ),
        ]


@dataclass
class TaguchiSearch(Search):
    """Each round tries the middles of both halves of every range, keeps the better halves, and confirms them."""

    rounds: int
    features: bool

    def trials(self, dimensions: int) -> int:
        return self.rounds * (trials_for(dimensions) + 1)

    def _rounds(self, fitness: Remembered[Choice], lowest: Array, rng: np.random.Generator) -> Iterator[Round]:
        centre, reach = (1 + lowest) / 2, (1 - lowest) / 4
        leader, best = centre[None], np.array([np.inf])
        for _ in range(self.rounds):
            trials = (centre + np.where(rows, reach, -reach) for rows in orthogonal_array(len(centre)))
            losses = np.concatenate([fitness(positions) for positions in trials])
            centre = centre + np.where(main_effects(len(centre), signal_to_noise(losses)) > 0, reach, -reach)
            reach = reach / 2
            if (confirmed := fitness(centre[None])) < best:
                leader, best = centre[None], confirmed
            yield Round(leader, best, losses)
