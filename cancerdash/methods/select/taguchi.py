"""Selection by each feature's main effect in an orthogonal array of trials."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Selector
from cancerdash.methods.catalogue import Step
from cancerdash.methods.diagnostics import Diagnostic, Grid, Ranking
from cancerdash.methods.search.taguchi import main_effects, orthogonal_array, signal_to_noise, trials_for
from cancerdash.methods.search.tune import Choice, InnerValidation, Judge, Problem
from cancerdash.methods.select.subsets import NeighbourLoss
from cancerdash.outcomes.classes import Classes

MOST_SHOWN = 32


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
