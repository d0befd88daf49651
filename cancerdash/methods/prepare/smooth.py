"""Smoothing by bins (Han, Kamber and Pei 2011), for a table's columns or for each image's pixels."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.diagnostics import Curves, Diagnostic
from cancerdash.methods.prepare.scale import Columnwise

MOST_POINTS = 300
GREY_LEVELS = np.arange(256, dtype=np.float32)[:, None]


class BinSmooth(Columnwise):
    """A value that falls in a bin with no training value stays as it is."""

    spares_clinical = True

    def __init__(self, bins: int = 10, equal: str = "frequency", by: str = "mean") -> None:
        self.bins = bins
        self.equal = equal
        self.by = by

    def fit(
        self, X: Array, y: Array | None = None, categorical: Array | None = None, columns: Columns | None = None
    ) -> Self:
        return self if _are_images(X) else super().fit(X, y, categorical, columns)

    def transform(self, X: Array) -> Array:
        if not _are_images(X):
            X = self._checked(X)
            return _smoothed(X, self.edges_, self.low_, self.high_)
        smoothed = np.empty_like(X)
        for image, result in zip(X, smoothed, strict=True):
            own = self._bins(image.reshape(-1, 1).astype(np.float32))
            result[:] = _smoothed(GREY_LEVELS, *own).round().astype(X.dtype).ravel()[image]
        return smoothed

    def _learn(self, X: Array, numeric: Array) -> None:
        self.edges_, self.low_, self.high_ = self._bins(X)
        self.low_[:, ~numeric] = self.high_[:, ~numeric] = np.nan

    def _bins(self, X: Array) -> tuple[Array, Array, Array]:
        """(bins - 1, columns) edges, and the (bins, columns) values that a bin's lower and upper half become."""
        ordered, known = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0)

        def at(ranks: Array) -> Array:
            return np.take_along_axis(ordered, ranks.clip(0, len(X) - 1), axis=0)

        inner = np.arange(1, self.bins)[:, None]
        if self.equal == "width":
            edges = ordered[:1] + (at(known[None] - 1) - ordered[:1]) * inner / self.bins
        else:
            last = (known * inner - 1) // self.bins
            edges = at(last) / 2 + at(np.minimum(last + 1, known - 1)) / 2
        numbers = np.where(np.isnan(ordered), self.bins, _bin_numbers(ordered, edges))
        ends = np.array([(numbers <= number).sum(axis=0) for number in range(self.bins)])
        starts = np.vstack([np.zeros_like(known), ends[:-1]])
        if self.by == "boundary":
            low, high = at(starts), at(ends - 1)
        elif self.by == "median":
            low = high = (at((starts + ends - 1) // 2) + at((starts + ends) // 2)) / 2
        else:
            sums = [ordered.sum(axis=0, dtype=float, where=numbers == number) for number in range(self.bins)]
            low = high = np.array(sums) / (ends - starts).clip(1)
        return edges, np.where(ends > starts, low, np.nan), np.where(ends > starts, high, np.nan)

    def diagnostics(self, columns: Columns, labels: Sequence[str], X: Array) -> list[Diagnostic]:
        if _are_images(X) or not (binned := np.isfinite(self.low_).sum(axis=0)).any():
            return []
        column = [int(binned.argmax())]
        before = np.sort(X[:, column], axis=0)[: np.isfinite(X[:, column]).sum() : -(-len(X) // MOST_POINTS)]
        after = _smoothed(before, self.edges_[:, column], self.low_[:, column], self.high_[:, column])
        name = columns.names[column[0]]
        return [
            Curves(
                title=f"{name}, before and after",
                note="Each step is a bin. Differences within a bin are taken for noise.",
                x_label="Percentile",
                y_label=name,
                x=np.linspace(0, 100, len(before)).tolist(),
                lines={"Before": before.ravel().tolist(), "After": after.ravel().tolist()},
            )
        ]


def _are_images(X: Array) -> bool:
    return getattr(X, "ndim", 2) == 4


def _bin_numbers(X: Array, edges: Array) -> Array:
    """A value so common that several edges lie on it gets a bin between them, and so swallows no neighbour."""
    passed = np.zeros(X.shape, np.int16)
    for edge in edges:
        passed += edge < X
        passed += edge <= X
    return passed // 2


def _smoothed(X: Array, edges: Array, lows: Array, highs: Array) -> Array:
    numbers = _bin_numbers(X, edges)
    low, high = (np.take_along_axis(ends.astype(X.dtype), numbers, axis=0) for ends in (lows, highs))
    return np.where(np.isnan(X + low), X, np.where(X - low <= high - X, low, high))
