"""Breiman's random forest, on scikit-learn's trees."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Classifier
from cancerdash.methods.diagnostics import Curves, Diagnostic, Ranking, Tree
from cancerdash.methods.models.diagram import diagram

MOST_ROWS_A_TREE = 10_000  # beyond this, more rows give each tree other rows instead of a longer fit
MOST_ROWS_SCORED = 5_000


class Forest(Classifier):
    """The trees regress on class indicators, which splits exactly as the Gini index does.

    On a few hundred rows most of `RandomForestClassifier`'s time goes on checking the same labels for every tree.
    """

    def __init__(
        self,
        trees: int = 100,
        depth: int | None = None,
        leaf: int = 1,
        share: float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.trees = trees
        self.depth = depth
        self.leaf = leaf
        self.share = share
        self.random_state = random_state

    def fit(self, X: Array, y: Array) -> Self:
        X, y = self._with_classes(X, y)
        X = np.asfortranarray(X, np.float32)
        indicators = np.eye(len(self.classes_))[y]
        targets = np.ascontiguousarray(indicators[:, 1:] if len(self.classes_) == 2 else indicators)
        rng = check_random_state(self.random_state)
        self.sampling_seed_ = int(rng.randint(2**31))
        tried = max(1, int(X.shape[1] * self.share)) if self.share else "sqrt"
        grower = DecisionTreeRegressor(
            max_depth=self.depth, min_samples_leaf=self.leaf, max_features=tried, random_state=rng
        )
        self.trees_: list[Any] = []
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for drawn in self._samples(len(X)):
                self.trees_.append(grower.fit(X, targets, drawn.astype(float), check_input=False).tree_)
        return self

    def _samples(self, rows: int) -> Iterator[Array]:
        """For each tree, how often each row is drawn. They are drawn again when needed, instead of kept."""
        rng = np.random.default_rng(self.sampling_seed_)
        for _ in range(self.trees):
            yield np.bincount(rng.integers(rows, size=min(rows, MOST_ROWS_A_TREE)), minlength=rows)

    def predict_proba(self, X: Array) -> Array:
        X = np.ascontiguousarray(self._checked(X), np.float32)
        return self._by_class(np.asarray(sum(tree.predict(X) for tree in self.trees_)) / len(self.trees_))

    def _by_class(self, outputs: Array) -> Array:
        shares = outputs.reshape(len(outputs), -1)
        return np.c_[1 - shares, shares] if len(self.classes_) == 2 else shares

    def out_of_bag_errors(self, X: Array, y: Array, groups: Array) -> Array:
        """The error rate after each tree, where a tree answers only for patients of whom it drew no row."""
        patient, scored = np.unique(groups, return_inverse=True)[1], slice(None, None, -(-len(X) // MOST_ROWS_SCORED))
        values, truth = np.ascontiguousarray(X[scored], np.float32), y[scored]
        votes, errors = np.zeros((len(truth), len(self.classes_))), []
        for tree, drawn in zip(self.trees_, self._samples(len(X)), strict=True):
            unseen = (np.bincount(patient, drawn) == 0)[patient[scored]]
            votes += self._by_class(tree.predict(values)) * unseen[:, None]
            wrong = (self.classes_[votes.argmax(axis=1)] != truth)[votes.any(axis=1)]
            errors.append(wrong.mean() if len(wrong) else np.nan)
        return np.array(errors)

    def diagnostics(
        self, columns: Columns, labels: Sequence[str], X: Array, y: Array, groups: Array
    ) -> list[Diagnostic]:
        importance = np.mean([tree.compute_feature_importances() for tree in self.trees_], axis=0)
        first, errors = self.trees_[0], self.out_of_bag_errors(X, y, groups)
        root = diagram(first, self._by_class(first.value), columns, [labels[each] for each in self.classes_])
        return [
            Ranking.of_largest("Gini importance", "Share of impurity removed", columns.names, importance),
            Curves(
                title="Out-of-bag error",
                note="Where it levels off, more trees add nothing. The steps before the forest saw these rows.",
                x_label="Trees",
                y_label="Error rate",
                x=list(range(1, self.trees + 1)),
                lines={"Error rate": errors.tolist()},
            ),
            Tree(title="The first tree", note="Each of the others asks different questions.", root=root),
        ]
