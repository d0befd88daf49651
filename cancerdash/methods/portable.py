"""Fitted scikit-learn models as plain arrays, which predict the same under any later version of it.

A fitted estimator's inner attributes change between releases, so a stored one stops working. These stand-ins keep the
attribute names. They use NumPy alone, which also means that a crafted model file cannot crash compiled code.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from cancerdash import internals
from cancerdash.arrays import Array
from cancerdash.methods.base import Estimator
from cancerdash.metrics.likelihoods import class_probability

LEAF = -1
ROWS_AT_ONCE = 2_000


@dataclass(eq=False)
class TreeArrays:
    """One entry a node, with the root first. A row goes left where its `feature` is at most the `threshold`."""

    children_left: Array  # `LEAF` at a leaf
    children_right: Array
    feature: Array
    threshold: Array
    value: Array  # (nodes, outputs, classes)
    weighted_n_node_samples: Array

    @classmethod
    def of(cls, tree: Any) -> "TreeArrays":
        return cls(*(np.array(getattr(tree, name)) for name in cls.__dataclass_fields__))

    @classmethod
    def of_boosting(cls, nodes: Array) -> "TreeArrays":
        left, right = (np.where(nodes["is_leaf"], LEAF, nodes[side].astype(int)) for side in ("left", "right"))
        rest = nodes["feature_idx"], nodes["num_threshold"], nodes["value"][:, None, None], nodes["count"].astype(float)
        return cls(left, right, *map(np.array, rest))

    def apply(self, X: Array) -> Array:
        """The leaf that each row ends in."""
        leaves, rows, nodes = np.zeros(len(X), int), np.arange(len(X)), np.zeros(len(X), int)
        for _ in range(len(self.feature)):
            inner = self.children_left[nodes] != LEAF
            if not inner.all():
                leaves[rows] = nodes
                rows, nodes = rows[inner], nodes[inner]
            if not len(rows):
                return leaves
            goes_left = X[rows, self.feature[nodes]] <= self.threshold[nodes]
            nodes = np.where(goes_left, self.children_left[nodes], self.children_right[nodes])
        raise ValueError("the tree has a loop")

    def predict(self, X: Array) -> Array:
        values = self.value[self.apply(X)]
        return values[:, 0] if values.shape[1] == 1 else values


@dataclass(eq=False)
class ClassificationTree:
    tree_: TreeArrays
    classes_: Array

    def predict_proba(self, X: Array) -> Array:
        return self.tree_.predict(X.astype(np.float32))


@dataclass(eq=False)
class BoostedTrees:
    baseline: Array  # (outputs,) log odds. Two classes have one output.
    trees: list[list[TreeArrays]]  # by iteration and output
    classes_: Array

    def predict_proba(self, X: Array) -> Array:
        scores = np.tile(self.baseline, (len(X), 1))
        for iteration in self.trees:
            scores += np.hstack([tree.predict(X) for tree in iteration])
        return class_probability(scores)


@dataclass(eq=False)
class LinearModel:
    coef_: Array  # (outputs, features)
    intercept_: Array
    classes_: Array

    def predict_proba(self, X: Array) -> Array:
        return class_probability((X @ self.coef_.T + self.intercept_).astype(float))


@dataclass(eq=False)
class KernelMachine:
    """A support vector machine for two classes."""

    support_vectors_: Array
    dual_coef_: Array
    intercept_: Array
    kernel: str
    gamma: float
    degree: int
    coef0: float

    def decision_function(self, X: Array) -> Array:
        batches = (X[start : start + ROWS_AT_ONCE].astype(float) for start in range(0, len(X), ROWS_AT_ONCE))
        return np.concatenate([self._kernel(rows) @ self.dual_coef_[0] for rows in batches]) + self.intercept_[0]

    def _kernel(self, X: Array) -> Array:
        """(rows, support vectors)."""
        products = X @ self.support_vectors_.T
        if self.kernel == "linear":
            return products
        if self.kernel == "rbf":
            distances = (X**2).sum(axis=1)[:, None] - 2 * products + (self.support_vectors_**2).sum(axis=1)
            return np.exp(-self.gamma * distances.clip(0))
        scaled = self.gamma * products + self.coef0
        return scaled**self.degree if self.kernel == "poly" else np.tanh(scaled)


@dataclass(eq=False)
class StoredNeighbours:
    rows: Array
    y: Array
    n_neighbors: int
    weights: str
    metric: str

    def predict_proba(self, X: Array) -> Array:
        from sklearn.neighbors import KNeighborsClassifier

        # Without a search tree, fitting only notes the rows.
        model = KNeighborsClassifier(self.n_neighbors, weights=self.weights, metric=self.metric, algorithm="brute")
        return model.fit(self.rows, self.y).predict_proba(X)


def _copied(stand_in: Any) -> Callable[[Any], Any]:
    return lambda fitted: stand_in(*(getattr(fitted, name) for name in stand_in.__dataclass_fields__))


def _boosted_trees(fitted: Any) -> BoostedTrees:
    baseline, nodes = internals.boosted_trees(fitted)
    return BoostedTrees(baseline, [list(map(TreeArrays.of_boosting, each)) for each in nodes], fitted.classes_)


def _neighbours(fitted: Any) -> StoredNeighbours:
    return StoredNeighbours(*internals.neighbours(fitted), fitted.n_neighbors, fitted.weights, fitted.metric)


# By the name of the class that each stands in for.
STAND_INS: dict[str, Callable[[Any], Any]] = {
    "Tree": TreeArrays.of,
    "DecisionTree": lambda fitted: ClassificationTree(TreeArrays.of(fitted.tree_), fitted.classes_),
    "HistGradientBoostingClassifier": _boosted_trees,
    "LogisticRegression": _copied(LinearModel),
    "SVC": _copied(KernelMachine),
    "KNeighborsClassifier": _neighbours,
}


def portable(fitted: Any, within_built_in: bool = False) -> Any:
    """A copy of fitted steps and models, with stand-ins inside the built-in ones. Other packages' stay as they are."""
    kind = type(fitted)
    is_ours = kind.__module__.startswith("cancerdash.methods.")
    if kind in (list, tuple):
        return kind(portable(part, within_built_in) for part in fitted)
    if kind.__name__ in STAND_INS and (is_ours or within_built_in):
        return STAND_INS[kind.__name__](fitted)
    if is_ours and hasattr(fitted, "__dict__"):
        fitted = copy(fitted)
        vars(fitted).update(
            {name: portable(part, isinstance(fitted, Estimator)) for name, part in vars(fitted).items()}
        )
    return fitted


def keeps_rows(fitted: Any) -> bool:
    """Whether the values of training rows are in it, as neighbours or support vectors, or may be for all we know."""
    if isinstance(fitted, KernelMachine | StoredNeighbours) or is_foreign(fitted):
        return True
    parts = fitted if isinstance(fitted, list | tuple) else getattr(fitted, "__dict__", {}).values()
    return any(map(keeps_rows, parts))


def is_foreign(fitted: Any) -> bool:
    """Whether it is another package's estimator."""
    return hasattr(fitted, "fit") and not type(fitted).__module__.startswith("cancerdash.")
