"""A filter that judges each feature alone against a time to an event."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import chdtrc

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Selector
from cancerdash.methods.diagnostics import Diagnostic, Ranking
from cancerdash.methods.select.filters import largest
from cancerdash.metrics.classification import ratio
from cancerdash.metrics.spread import are_rare
from cancerdash.metrics.survival.risk_sets import RiskSets

CELLS_AT_ONCE = 2_000_000


def cox_score(X: Array, sets: RiskSets) -> Array:
    """Each column's chi-squared in the score test of a Cox model with that column alone.

    A column that is the same in all but a few rows gets 0, since one early event would give it a huge score.
    """
    varies, no_risk = ~are_rare(X), np.zeros(len(X))
    X = (X - X.mean(axis=0, dtype=float)) * varies
    expected = sets.expected(no_risk)
    information = expected @ X**2 - (sets.means(X, no_risk) ** 2).sum(axis=0)
    return ratio(((sets.happened - expected) @ X) ** 2, information, 0)


class CoxScore(Selector):
    def __init__(self, k: int | None = None, p: float | None = None) -> None:
        self.k = k
        self.p = p

    def fit(self, X: Array, y: Array) -> Self:
        sets, width = RiskSets(y), max(1, CELLS_AT_ONCE // len(X))
        self.n_features_in_ = X.shape[1]
        self.scores_ = np.concatenate([cox_score(X[:, c : c + width], sets) for c in range(0, X.shape[1], width)])
        if self.k:
            return self._keep(largest(self.scores_, self.k), self.scores_)
        return self._keep(chdtrc(1, self.scores_) < (0.05 if self.p is None else self.p), self.scores_)

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        return [Ranking.of_largest("Features most tied to the event", "Chi-squared", columns.names, self.scores_)]
