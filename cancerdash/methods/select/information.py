"""Selectors that measure, in bits, what a discretised feature says of the class and of other features."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Selector
from cancerdash.methods.diagnostics import Curves, Diagnostic, Grid, Ranking
from cancerdash.methods.entropy import bits, in_blocks
from cancerdash.methods.select.discretise import discretise
from cancerdash.methods.select.filters import gappy_fisher_score, largest

BETTER = 1e-5  # the least rise in merit that counts


def entropies(codes: Array, together_with: Array | None = None) -> Array:
    """The entropy of each row of `codes`, or the joint entropy of each with one more variable."""
    other = np.zeros(codes.shape[1], int) if together_with is None else together_with.astype(int)
    cells = (int(codes.max()) + 1) * (other.max() + 1)
    found = []
    for block in in_blocks(np.arange(len(codes)), max(cells, len(other))):
        cell = (codes[block] * (other.max() + 1) + other) * len(block) + np.arange(len(block))[:, None]
        found.append(bits(np.bincount(cell.ravel(), minlength=cells * len(block)).reshape(cells, -1)))
    return np.concatenate(found) / len(other)


def information(codes: Array, other: Array) -> Array:
    """The bits that each row of `codes` shares with `other`."""
    return (entropies(codes) + entropies(other[None]) - entropies(codes, other)).round(10).clip(0)


def symmetric_uncertainty(codes: Array, other: Array) -> Array:
    """Shared information on a scale of 0 to 1."""
    return 2 * information(codes, other) / (entropies(codes) + entropies(other[None]))


class InfoGain(Selector):
    takes_gaps = True

    def __init__(self, k: int | None = None, share: float | None = None) -> None:
        self.k = k
        self.share = share

    def fit(self, X: Array, y: Array, categorical: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        self.scores_ = information(discretise(X, y, categorical), y)
        ranks = np.lexsort((gappy_fisher_score(X, y), self.scores_)).argsort()
        if self.k is None and self.share is None:
            return self._keep(self.scores_ > 0, ranks)
        return self._keep(largest(ranks, self.k or round(len(ranks) * (self.share or 0))), ranks)

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        note = f"{np.count_nonzero(self.scores_):,} of {len(columns):,} features have any gain."
        return [Ranking.of_largest("Information gain", "Bits", columns.names, self.scores_, note)]


class BestFirst(Selector):
    """Hall's correlation-based feature selection, searched forwards."""

    takes_gaps = True

    def __init__(self, patience: int = 5) -> None:
        self.patience = patience

    def fit(self, X: Array, y: Array, categorical: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        codes = discretise(X, y, categorical)
        useful = np.flatnonzero(information(codes, y))
        steps = list(self._search(codes[useful], y)) if len(useful) else []
        self.merits_ = np.array([merit for merit, _ in steps])
        self.merit_, best = max(steps, key=lambda step: step[0], default=(0.0, ()))
        self.order_ = useful[list(best)]
        return self._keep(np.isin(np.arange(X.shape[1]), self.order_), gappy_fisher_score(X, y))

    def _search(self, codes: Array, y: Array) -> Iterator[tuple[float, tuple[int, ...]]]:
        """The best new set of each step. A step adds each feature in turn to the best set not yet built on."""
        relevance = symmetric_uncertainty(codes, y)
        redundancy = cache(lambda feature: symmetric_uncertainty(codes, codes[feature]))
        waiting: list[tuple[float, tuple[int, ...]]] = [(0, ())]
        seen: set[frozenset[int]] = set()
        record, stale = 0.0, 0
        while waiting and stale < self.patience:
            _, chosen = waiting.pop(0)
            overlap = sum((redundancy(feature) for feature in chosen), np.zeros(len(codes)))
            # Each chosen feature overlaps itself by 1, so their own overlaps sum to k + k(k - 1) times the mean.
            merits = (relevance[[*chosen]].sum() + relevance) / np.sqrt(overlap[[*chosen]].sum() + 2 * overlap + 1)
            larger = ((-merits[f], (*chosen, int(f))) for f in np.argsort(-merits, kind="stable") if f not in chosen)
            new = list(islice((each for each in larger if frozenset(each[1]) not in seen), self.patience))
            seen.update(frozenset(features) for _, features in new)
            waiting = sorted(waiting + new)[: self.patience]
            stale += 1
            if new:
                yield -new[0][0], new[0][1]
                if -new[0][0] > record + BETTER:
                    record, stale = -new[0][0], 0

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        if not len(self.order_):
            return []
        rows: list[list[str | int | float]] = [[place, columns.names[f]] for place, f in enumerate(self.order_, 1)]
        return [
            Curves(
                title="Merit by step",
                note=f"The best set has merit {self.merit_:.3f}. After it, the search backed up and found no better.",
                x_label="Step",
                y_label="Merit",
                x=list(range(1, len(self.merits_) + 1)),
                lines={"Merit": self.merits_.tolist()},
            ),
            Grid(title="The best set", note="In the order they were added.", header=["Order", "Feature"], rows=rows),
        ]
