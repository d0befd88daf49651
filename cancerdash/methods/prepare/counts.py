"""Read counts on a scale that does not depend on how deeply a sample was sequenced."""

import math
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import FLOATS, Estimator

RATIO_TRIM, ABUNDANCE_TRIM = 0.3, 0.05  # the shares that TMM cuts from each end


class LogCPM(TransformerMixin, Estimator):
    """log2 counts per million, with TMM library sizes (Robinson and Oshlack 2010), as edgeR's `cpm(log=TRUE)` gives.

    A gene is kept if, in a `share` of the training samples, it has as many reads as `min_count` is at their median
    depth. A sample is sized against one training sample, over the genes that both have, so a new one needs no others.
    Clinical columns, categories and gaps pass through unchanged.
    """

    takes_gaps = True
    whole_row = True  # each value that it gives depends on all the genes

    def __init__(self, min_count: float = 10, share: float = 0.1, prior: float = 2) -> None:
        self.min_count = min_count
        self.share = share
        self.prior = prior

    def fit(self, X: Array, y: Array | None = None, columns: Columns | None = None) -> Self:
        X = validate_data(self, X, dtype=FLOATS, ensure_all_finite=False)
        genes = np.ones(X.shape[1], bool) if columns is None else columns.genes
        forced = np.zeros_like(genes) if columns is None else columns.mask(columns.forced)
        seen = self._often_seen(X, genes)
        self.profile_ = np.flatnonzero(genes & (seen | forced) if seen.any() else genes)
        self.positions_ = np.union1d(self.profile_, np.flatnonzero(~genes))
        self.reference_ = self._counts(X[self._typical(X)])
        sizes = np.array([_tmm(self._counts(row), self.reference_) for row in X])
        # As in edgeR, the factors that correct the depths multiply to 1.
        self.scale_ = float(np.exp(np.log(sizes[:, 1]).mean()))
        self.mean_size_ = float(sizes.prod(axis=1).mean() / self.scale_)
        return self

    @property
    def positions(self) -> Array:
        """The columns that it hands on."""
        return self.positions_

    @property
    def whole_profile(self) -> Array:
        """The genes from which a sample's size is worked out."""
        return self.profile_

    def transform(self, X: Array) -> Array:
        X = self._checked(X)
        result = X.take(self.positions_, axis=1)
        genes = np.searchsorted(self.positions_, self.profile_)
        for row in result:
            counts = row[genes].astype(float).clip(0)
            size = np.prod(_tmm(np.nan_to_num(counts), self.reference_)) / self.scale_
            prior = self.prior * size / self.mean_size_
            row[genes] = np.log2((counts + prior) * (1e6 / (size + 2 * prior)))
        return result

    def _counts(self, row: Array) -> Array:
        return np.fmax(row[self.profile_], 0, dtype=float)

    def _often_seen(self, X: Array, genes: Array) -> Array:
        depths = np.array([np.fmax(row, 0)[genes].sum(dtype=float) for row in X]).clip(1)
        enough = (self.min_count * depths / np.median(depths)).astype(X.dtype).clip(np.finfo(X.dtype).tiny)
        return genes & (np.count_nonzero(enough[:, None] <= X, axis=0) >= max(1, self.share * len(X)))

    def _typical(self, X: Array) -> int:
        """The sample whose upper quartile is nearest the mean of all, or the richest where most have none."""
        if not len(self.profile_):
            return 0
        quartiles = np.array([_upper_quartile(counts) / max(counts.sum(), 1) for counts in map(self._counts, X)])
        if np.median(quartiles) > 0:
            return int(np.abs(quartiles - quartiles.mean()).argmin())
        return int(np.argmax([np.sqrt(counts).sum() for counts in map(self._counts, X)]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _upper_quartile(counts: Array) -> float:
    """As `np.quantile` gives it, which is several times slower than a sort."""
    ordered, rank = np.sort(counts), 0.75 * (len(counts) - 1)
    below, above = ordered[int(rank)], ordered[math.ceil(rank)]
    return float(below + (above - below) * (rank % 1))


def _tmm(counts: Array, reference: Array) -> tuple[float, float]:
    """A sample's reads, and the factor that corrects them: the trimmed mean of its log ratios to the reference."""
    depth, reference_depth = max(counts.sum(), 1), max(reference.sum(), 1)
    both = np.flatnonzero((counts > 0) & (reference > 0))
    if not len(both):
        return depth, 1
    own, other = counts[both] / depth, reference[both] / reference_depth
    middle = np.flatnonzero(_untrimmed(own / other, RATIO_TRIM) & _untrimmed(own * other, ABUNDANCE_TRIM))
    own, other = own[middle], other[middle]
    variance = (1 - own) / (own * depth) + (1 - other) / (other * reference_depth)
    if not len(middle) or not variance.all():
        return depth, 1
    return depth, float(2 ** np.average(np.log2(own / other), weights=1 / variance))


def _untrimmed(values: Array, trim: float) -> Array:
    """A mask of the values whose rank is not within `trim` of either end. Equal values share their mean rank."""
    first = int(len(values) * trim)
    last = len(values) - 1 - first
    ordered = np.sort(values)
    low, high = ordered[first], ordered[last]

    def rank(value: float) -> float:
        return (ordered.searchsorted(value, "left") + ordered.searchsorted(value, "right") - 1) / 2

    above = values >= low if first <= rank(low) else values > low
    return above & (values <= high if rank(high) <= last else values < high)
