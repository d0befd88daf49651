"""The tree as a classifier, alone or boosted, and as a selector."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Classifier, Estimator, Selector
from cancerdash.methods.diagnostics import Diagnostic
from cancerdash.methods.models.c50.grow import Grower
from cancerdash.methods.models.c50.prune import Pruner, prune_globally
from cancerdash.methods.models.c50.show import shown
from cancerdash.methods.models.c50.tree import Branch, Cases, whole
from cancerdash.methods.select.filters import gappy_fisher_score

NEARLY_PERFECT = 0.1  # a tree that gets less weight than this wrong leaves nothing to boost


class Trees(Estimator):
    takes_gaps = True

    def __init__(self, trials: int = 1, confidence: float = 0.25, leaf: int = 2) -> None:
        self.trials = trials
        self.confidence = confidence
        self.leaf = leaf

    def _grow(self, X: Array, y: Array, categorical: Array | None) -> None:
        categorical = np.zeros(X.shape[1], bool) if categorical is None else categorical
        self.trees_ = list(self._boosted(Grower(X, y, categorical, len(self.classes_), self.leaf)))

    def _boosted(self, grower: Grower) -> Iterator[Branch]:
        X, y, cases = grower.X, grower.y, whole(len(grower.y))
        for trial in range(self.trials):
            tree = Pruner(X, y, self.confidence).prune(grower.grow(cases), cases)
            prune_globally(tree)
            wrong = tree.probability(X).argmax(axis=1) != y
            missed = cases.weights[wrong].sum()
            if missed < len(y) / 2 or not trial:
                yield tree
            if not NEARLY_PERFECT <= missed < len(y) / 2:
                return
            # The wrong cases' weight moves halfway to a half, by equal additions; the others' shrinks to match.
            moved = (len(y) / 2 - missed) / 2
            weights = np.where(
                wrong, cases.weights + moved / wrong.sum(), cases.weights * (1 - moved / (len(y) - missed))
            )
            cases = Cases(cases.rows, weights)

    def usage(self, X: Array) -> Array:
        """For each column, the share of these rows that some tree asks about it."""
        asked = np.zeros(X.shape, bool)
        for tree in self.trees_:
            for branch, (rows, _) in tree.visits(X, whole(len(X))):
                if branch.question:
                    asked[rows, branch.question.column] = True
        return (asked & ~np.isnan(X)).mean(axis=0)

    def diagnostics(self, columns: Columns, labels: Sequence[str], X: Array) -> list[Diagnostic]:
        return shown(self.trees_, self.usage(X), columns, [labels[each] for each in self.classes_])


class C50(Trees, Classifier):
    def fit(self, X: Array, y: Array, categorical: Array | None = None) -> Self:
        self._grow(*self._with_classes(X, y), categorical)
        return self

    def predict_proba(self, X: Array) -> Array:
        X = self._checked(X)
        each = np.array([tree.probability(X) for tree in self.trees_])
        if len(each) == 1:
            return each[0]
        # Each tree votes for its likeliest class, with its confidence in that class.
        votes = (each * (each == each.max(axis=2, keepdims=True))).sum(axis=0)
        return votes / votes.sum(axis=1, keepdims=True)


class C50Selector(Trees, Selector):
    """Keeps the features that the pruned trees ask about."""

    def fit(self, X: Array, y: Array, categorical: Array | None = None) -> Self:
        X, y = self._with_classes(X, y)
        self._grow(X, y, categorical)
        return self._keep(self.usage(X) > 0, gappy_fisher_score(X, y))
