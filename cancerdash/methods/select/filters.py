"""Filters that judge each feature alone, and principal components."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import fdtrc
from sklearn.base import TransformerMixin
from sklearn.decomposition import PCA
from sklearn.utils.validation import validate_data

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import FLOATS, Estimator, Selector
from cancerdash.methods.diagnostics import Curves, Diagnostic, Ranking
from cancerdash.methods.prepare.scale import column_means


def fisher_score(X: Array, y: Array) -> Array:
    """Each column's sum of squares between the classes over that within them; 0 for a constant column."""
    between, within = np.zeros((2, X.shape[1]))
    overall = X.mean(axis=0, dtype=float)
    for each in range(y.max() + 1):
        rows = X[y == each]
        mean = rows.mean(axis=0, dtype=float)
        rows -= mean.astype(X.dtype)
        between += len(rows) * (mean - overall) ** 2
        within += np.einsum("rc,rc->c", rows, rows)
    rounding = len(X) * (np.finfo(X.dtype).eps * overall) ** 2 + np.finfo(X.dtype).tiny
    return np.where(np.ptp(X, axis=0) > 0, between / (within + rounding), 0)


def gappy_fisher_score(X: Array, y: Array) -> Array:
    """The same with gaps at their column's mean. It ranks the features among which another selector cannot choose."""
    return fisher_score(np.where(np.isnan(X), column_means(X), X), y)


def largest(scores: Array, number: int) -> Array:
    """A mask of the `number` highest scores; of equal ones, the earlier."""
    mask = np.zeros(len(scores), bool)
    mask[np.argsort(-scores, kind="stable")[:number]] = True
    return mask


class Anova(Selector):
    def __init__(self, k: int | None = None, p: float | None = None) -> None:
        self.k = k
        self.p = p

    def fit(self, X: Array, y: Array) -> Self:
        X, y = self._with_classes(X, y)
        between, within = max(len(self.classes_) - 1, 1), max(len(y) - len(self.classes_), 1)
        self.scores_ = fisher_score(X, y) * within / between
        if self.k:
            return self._keep(largest(self.scores_, self.k), self.scores_)
        return self._keep(fdtrc(between, within, self.scores_) < (0.05 if self.p is None else self.p), self.scores_)

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        return [Ranking.of_largest("Features that differ most", "F statistic", columns.names, self.scores_)]


class Fisher(Selector):
    def __init__(self, k: int | None = None, share: float | None = None) -> None:
        self.k = k
        self.share = share

    def fit(self, X: Array, y: Array) -> Self:
        self.scores_ = fisher_score(*self._with_classes(X, y))
        columns = len(self.scores_)
        number = self.k or (max(columns // 10, 10) if self.share is None else round(columns * self.share))
        return self._keep(largest(self.scores_, number), self.scores_)

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        return [Ranking.of_largest("Features that differ most", "Fisher score", columns.names, self.scores_)]


class Components(TransformerMixin, Estimator):
    def __init__(self, k: int | None = None, variance: float | None = None, random_state: int | None = None) -> None:
        self.k = k
        self.variance = variance
        self.random_state = random_state

    def fit(self, X: Array, y: Array | None = None) -> Self:
        X = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
        pca = PCA(min(self.k, *X.shape) if self.k else None, random_state=self.random_state).fit(X)
        self.shares_ = np.nan_to_num(pca.explained_variance_ratio_)
        wanted = 0.95 if self.variance is None else self.variance
        self.mean_ = pca.mean_
        self.axes_ = pca.components_[: self.k or np.searchsorted(self.shares_.cumsum(), wanted) + 1].copy()
        return self

    def transform(self, X: Array) -> Array:
        return (self._checked(X) - self.mean_) @ self.axes_.T

    def new_columns(self) -> list[str]:
        return [f"Component {number + 1}" for number in range(len(self.axes_))]

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        kept = len(self.axes_)
        shares = self.shares_[: kept + 20]
        return [
            Curves(
                title="Scree plot",
                note=f"The first {kept} were kept, with {shares[:kept].sum():.0%} of the variance.",
                x_label="Component",
                y_label="Share of variance",
                x=list(range(1, len(shares) + 1)),
                lines={"Each": shares.tolist(), "Together": shares.cumsum().tolist()},
            )
        ]
