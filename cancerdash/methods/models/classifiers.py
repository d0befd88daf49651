"""scikit-learn's classifiers, with settings that suit the number of rows."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import ThreadpoolController

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.base import Classifier
from cancerdash.methods.diagnostics import Diagnostic, Ranking, Tree
from cancerdash.methods.models.diagram import diagram
from cancerdash.methods.models.linear import LinearForm, log_odds_weights, ridge_logistic
from cancerdash.methods.portable import LinearModel
from cancerdash.metrics.likelihoods import Multinomial
from cancerdash.words import count

_thread_pools = cache(ThreadpoolController)


class Configured(Classifier):
    """A library classifier that is set up once the training rows are known."""

    def fit(self, X: Array, y: Array) -> Self:
        X, y = self._with_classes(X, y)
        self.model_ = self._model(len(X)).fit(X, y)
        return self

    def _model(self, rows: int) -> Any:
        raise NotImplementedError

    def predict_proba(self, X: Array) -> Array:
        X = self._checked(X)
        # A hundred small trees make a hundred OpenMP barriers, which take seconds when a study has the other cores.
        with _thread_pools().limit(limits=1, user_api="openmp"):
            return self.model_.predict_proba(X)


class Logistic(Configured):
    def __init__(self, c: float = 1.0) -> None:
        self.c = c

    def fit(self, X: Array, y: Array, forced: Array | None = None) -> Self:
        if forced is None or not forced.any():
            return super().fit(X, y)
        X, y = self._with_classes(X, y)
        form = ridge_logistic(X, Multinomial(y, len(self.classes_)), 1 / self.c, forced)
        self.model_ = LinearModel(form.coefficients, form.intercepts, self.classes_)
        return self

    def _model(self, rows: int) -> Any:
        return LogisticRegression(C=self.c, max_iter=1000)

    def linear_form(self) -> LinearForm:
        return LinearForm(self.model_.coef_, self.model_.intercept_)

    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        return log_odds_weights(self.model_.coef_, columns, [labels[each] for each in self.classes_])


class Neighbours(Configured):
    def __init__(self, k: int = 5, weights: str = "equal") -> None:
        self.k = k
        self.weights = weights

    def _model(self, rows: int) -> Any:
        return KNeighborsClassifier(
            min(self.k, rows),
            weights="uniform" if self.weights == "equal" else "distance",
            metric="sqeuclidean" if self.weights == "inverse-square" else "euclidean",
            algorithm="brute",
        )


class Boosting(Configured):
    def __init__(
        self, trees: int = 100, rate: float = 0.1, leaves: int | None = None, random_state: int | None = None
    ) -> None:
        self.trees = trees
        self.rate = rate
        self.leaves = leaves
        self.random_state = random_state

    def _model(self, rows: int) -> Any:
        return HistGradientBoostingClassifier(
            max_iter=self.trees,
            learning_rate=self.rate,
            max_leaf_nodes=self.leaves or int(np.clip(rows // 200, 4, 31)),
            min_samples_leaf=int(np.clip(rows // 15, 1, 20)),
            l2_regularization=1.0,
            max_bins=63,
            early_stopping=False,  # its own inner split would part a patient's rows
            random_state=self.random_state,
        )


class NaiveBayes(GaussianNB):
    """Gaussian naive Bayes."""


class DecisionTree(DecisionTreeClassifier):
    def diagnostics(self, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
        root = diagram(self.tree_, self.tree_.value[:, 0], columns, [labels[each] for each in self.classes_])
        title = f"{self.criterion.capitalize()} importance"
        return [
            Tree(title="The tree", note=f"It has {count(self.get_n_leaves(), 'leaf', 'leaves')}.", root=root),
            Ranking.of_largest(title, "Share of impurity removed", columns.names, self.feature_importances_),
        ]
