"""Selectors that search among whole sets of features, judging each set by nearest neighbours."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.splits import hold_out
from cancerdash.methods.base import Selector
from cancerdash.methods.prepare.scale import Standardize
from cancerdash.methods.search.tune import Choice, RandomSearch, Search, WolfSearch

NEIGHBOURS = 5
MOST_ROWS = 1_000  # the cost grows with their square, so a longer table is sampled


class NeighbourLoss:
    """Half the Brier score of five neighbours on standardised features, leaving out one patient at a time."""

    def __init__(self, X: Array, y: Array, groups: Array | None, seed: int | None) -> None:
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)
        if len(y) > MOST_ROWS:
            rows = hold_out(y, np.arange(len(y)), MOST_ROWS / len(y), np.random.default_rng(seed)).test
            X, y, groups = X[rows], y[rows], groups[rows]
        self.features = np.ascontiguousarray(Standardize().fit_transform(X).T, np.float32)
        self.truth = np.eye(y.max() + 1)[y]
        same_patient = groups[:, None] == groups
        self.same_patient = np.flatnonzero(same_patient)
        self.neighbours = int(np.clip(len(y) - same_patient.sum(axis=1).max(), 1, NEIGHBOURS))

    def __call__(self, choices: Sequence[Choice]) -> Array:
        """The loss of a whole pack. Distances go through one buffer, which stays in the processor's cache."""
        buffer = np.empty((len(self.truth),) * 2, np.float32)
        nearest = np.array([self._nearest(self.features[choice.kept], buffer) for choice in choices])
        errors = self.truth.take(nearest, axis=0).mean(axis=1) - self.truth
        return np.einsum("crk,crk->c", errors, errors) / (2 * len(self.truth))

    def _nearest(self, features: Array, closeness: Array) -> list[Array]:
        """For each row a, the rows b with the greatest a·b - b·b / 2, which are the nearest."""
        halves = np.einsum("fr,fr->r", features, features) / 2
        np.matmul(np.vstack([features, np.full_like(halves, -1)]).T, np.vstack([features, halves]), out=closeness)
        flat, row_starts = closeness.ravel(), np.arange(0, closeness.size, len(closeness))
        flat[self.same_patient] = -np.inf
        nearest = []
        for _ in range(self.neighbours):  # a few passes of argmax take a fraction of one argpartition
            nearest.append(closeness.argmax(axis=1))
            flat[row_starts + nearest[-1]] = -np.inf
        return nearest


class SubsetSearch(Selector):
    random_state: int | None

    def fit(self, X: Array, y: Array, groups: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        best = self._search.run(self.judge(X, y, groups), [], X.shape[1], self.random_state)
        kept = np.frombuffer(best.mask or b"", bool).copy()
        return self._keep(kept, kept)

    def judge(self, X: Array, y: Array, groups: Array | None) -> NeighbourLoss:
        return NeighbourLoss(X, y, groups, self.random_state)

    def trials(self, columns: int) -> int:
        return self._search.trials(columns)

    @property
    def _search(self) -> Search:
        raise NotImplementedError


class WolfSubset(SubsetSearch):
    def __init__(self, wolves: int = 10, iterations: int = 20, random_state: int | None = None) -> None:
        self.wolves = wolves
        self.iterations = iterations
        self.random_state = random_state

    @property
    def _search(self) -> Search:
        return WolfSearch(self.wolves, self.iterations, features=True)


class RandomSubset(SubsetSearch):
    def __init__(self, evaluations: int = 200, random_state: int | None = None) -> None:
        self.evaluations = evaluations
        self.random_state = random_state

    @property
    def _search(self) -> Search:
        return RandomSearch(self.evaluations, features=True)
