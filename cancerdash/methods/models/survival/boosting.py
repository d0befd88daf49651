"""Gradient boosting of Cox's partial likelihood."""

from collections.abc import Sequence

import numpy as np
import sklearn
from sklearn.tree import ExtraTreeRegressor

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.errors import InputError
from cancerdash.methods.diagnostics import Diagnostic, Ranking
from cancerdash.methods.models.survival import ProportionalHazards
from cancerdash.metrics.survival.risk_sets import RiskSets

MOST_ROWS_A_TREE = 5_000  # a tree's questions come from half the rows, or this many; its answers from all
QUANTILES = 256
PRIOR_EVENTS = 10  # a leaf that expects this many events gets half of its Newton step


class SurvivalBoosting(ProportionalHazards):
    """Each feature offers one cut at a random quantile. Many such steps add up to a smooth curve on few events."""

    def __init__(
        self, trees: int = 100, rate: float = 0.1, depth: int | None = None, random_state: int | None = None
    ) -> None:
        self.trees = trees
        self.rate = rate
        self.depth = depth
        self.random_state = random_state

    def _learn(self, X: Array, y: Array, groups: Array | None, forced: Array) -> Array:
        if not X.shape[1]:
            raise InputError("There is no feature for its trees to ask about.")
        sets, rng = RiskSets(y), np.random.RandomState(self.random_state)
        self.quantiles_ = np.sort(X, axis=0)[np.linspace(0, len(X) - 1, min(len(X), QUANTILES)).astype(int)]
        ranks, risk = self.ranks(X), np.zeros(len(X))
        size = min((len(X) + 1) // 2, MOST_ROWS_A_TREE)
        grower = ExtraTreeRegressor(
            max_depth=self.depth or (2 if len(sets.events) < 1_000 else 4),
            min_samples_leaf=int(np.clip(size // 20, 1, 20)),
            random_state=rng,
        )
        self.trees_ = []
        with sklearn.config_context(skip_parameter_validation=True):  # it costs as much as a small tree
            for _ in range(self.trees):
                expected = sets.expected(risk)
                excess = sets.happened - expected
                rows = rng.choice(len(X), size, replace=False)
                tree = grower.fit(ranks[rows], excess[rows], check_input=False).tree_
                leaves = tree.apply(ranks)
                gradient, curvature = (np.bincount(leaves, each, tree.node_count) for each in (excess, expected))
                tree.value[:, 0, 0] = steps = self.rate * gradient / (curvature + PRIOR_EVENTS)
                risk += steps[leaves]
                self.trees_.append(tree)
        return risk

    def ranks(self, X: Array) -> Array:
        """Each value's place among the training quantiles, so that cuts fall evenly however skewed a column is."""
        ranks = np.zeros(X.shape, np.float32)
        for column, quantiles in enumerate(self.quantiles_.T):
            ranks[:, column] = quantiles.searchsorted(X[:, column]) + quantiles.searchsorted(X[:, column], "right")
        return ranks

    def _risk(self, X: Array) -> Array:
        ranks, risk = self.ranks(X), np.zeros(len(X))
        for tree in self.trees_:
            risk += tree.predict(ranks)[:, 0]
        return risk

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        gains = np.sum([tree.compute_feature_importances(normalize=False) for tree in self.trees_], axis=0)
        shares = gains / (gains.sum() or 1)
        return [Ranking.of_largest("Features that the trees rely on", "Share of the gain", columns.names, shares)]
