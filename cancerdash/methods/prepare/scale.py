"""Steps that put numeric columns on a better scale. Gaps and categories pass through unchanged."""

from typing import Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import FLOATS, Estimator

LONG_TAIL = 0.5  # the skewness above which a column counts as skewed


def column_means(values: Array) -> Array:
    """Means that pass over gaps, with 0 for an empty column. Only the columns that have gaps pay for them."""
    means = values.mean(axis=0, dtype=float)
    gappy = np.flatnonzero(np.isnan(means))
    part = values[:, gappy]
    means[gappy] = np.nansum(part, axis=0, dtype=float) / (~np.isnan(part)).sum(axis=0).clip(1)
    return means


class Columnwise(OneToOneFeatureMixin, TransformerMixin, Estimator):
    takes_gaps = True
    spares_clinical = False  # whether it leaves the clinical columns beside genes as they are

    def fit(
        self, X: Array, y: Array | None = None, categorical: Array | None = None, columns: Columns | None = None
    ) -> Self:
        X = validate_data(self, X, dtype=FLOATS, ensure_all_finite=False)
        numeric = np.ones(X.shape[1], bool) if categorical is None else ~categorical
        self._learn(X, columns.genes if self.spares_clinical and columns is not None else numeric)
        return self

    def _learn(self, X: Array, numeric: Array) -> None:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Rescale(Columnwise):
    def _learn(self, X: Array, numeric: Array) -> None:
        origin, unit = self._origin_and_unit(X)
        varies = unit > 10 * np.finfo(X.dtype).eps * np.abs(origin)
        self.origin_ = np.where(numeric, np.nan_to_num(origin), 0)
        self.unit_ = np.where(numeric & varies, unit, 1)

    def _origin_and_unit(self, X: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def transform(self, X: Array) -> Array:
        X = self._checked(X)
        moved = X - self.origin_.astype(X.dtype)
        moved /= self.unit_.astype(X.dtype)
        return moved


class Standardize(Rescale):
    def _origin_and_unit(self, X: Array) -> tuple[Array, Array]:
        mean = column_means(X)
        deviations = X - mean.astype(X.dtype)
        return mean, np.sqrt(column_means(np.square(deviations, out=deviations)))


class MinMax(Rescale):
    def _origin_and_unit(self, X: Array) -> tuple[Array, Array]:
        lowest = np.fmin.reduce(X)
        return lowest, np.fmax.reduce(X) - lowest


class Log(Columnwise):
    """log2(1 + x), keeping the sign."""

    spares_clinical = True

    def __init__(self, skewed: bool = False) -> None:
        self.skewed = skewed

    def _learn(self, X: Array, numeric: Array) -> None:
        self.logged_ = numeric.copy()
        if self.skewed:
            self.logged_ &= np.fmin.reduce(X) >= 0
            standard = X[:, self.logged_]
            if standard.size:
                standard = Standardize().fit_transform(standard)
                self.logged_[self.logged_] = column_means(standard * standard * standard) > LONG_TAIL

    def transform(self, X: Array) -> Array:
        X = self._checked(X)
        if not self.logged_.any():
            return X
        return np.where(self.logged_, np.copysign(np.log2(1 + np.abs(X)), X), X)
