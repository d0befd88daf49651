"""Exact SHAP values for linear and tree models, on the scale of their own scores, such as log odds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.models.forest import Forest
from cancerdash.methods.models.linear import LinearForm
from cancerdash.methods.models.survival.boosting import SurvivalBoosting
from cancerdash.methods.portable import LEAF, BoostedTrees, ClassificationTree, TreeArrays, portable
from cancerdash.metrics.likelihoods import class_probability
from cancerdash.metrics.splines import spline_terms, with_splines

MOST_NODES = 2**15 - 1  # shap numbers a tree's nodes in 16 bits


class Additive(ABC):
    """Some of a model's scores. `X` is (rows, features), and a `background` is one such row."""

    @abstractmethod
    def scores(self, X: Array) -> Array:
        """(rows, scores)."""

    @abstractmethod
    def shap_values(self, X: Array, background: Array) -> Array:
        """(rows, features, scores) effects, which add up to the rows' scores less the background's."""


@dataclass(frozen=True, eq=False)
class Linear(Additive):
    form: LinearForm

    def scores(self, X: Array) -> Array:
        return with_splines(X, self.form.knots) @ self.form.coefficients.T + self.form.intercepts

    def shap_values(self, X: Array, background: Array) -> Array:
        coefficients, start = self.form.coefficients.T, X.shape[1]
        effects = (X - background)[:, :, None] * coefficients[:start]
        for feature, knots in self.form.knots:
            bends = spline_terms(X[:, feature], knots) - spline_terms(background[[feature]], knots)
            effects[:, feature] += bends @ coefficients[start : start + bends.shape[1]]
            start += bends.shape[1]
        return effects


@dataclass(frozen=True, eq=False)
class Trees(Additive):
    """The scores are `base` plus `scale` times the sum of the trees' values, for the features that `seen` gives."""

    trees: Sequence[TreeArrays]
    seen: Callable[[Array], Array] = np.asarray
    scale: float = 1
    base: float = 0

    def scores(self, X: Array) -> Array:
        seen = self.seen(X)
        return self.base + self.scale * np.sum([tree.predict(seen).reshape(len(X), -1) for tree in self.trees], axis=0)

    def shap_values(self, X: Array, background: Array) -> Array:
        import shap

        features, scores = list(self._cuts), self.trees[0].value[0].size
        effects = np.zeros((*X.shape, scores))
        if features:
            explainer = shap.TreeExplainer(self._ensemble, self._places(background[None]))
            found = explainer.shap_values(self._places(X), check_additivity=False)
            effects[:, features] = found.reshape(len(X), len(features), scores)
        return effects

    @property
    def fit_for_shap(self) -> bool:
        """Its compiled code trusts every index, and a model file may hold any."""
        for tree in self.trees:
            nodes, inner = len(tree.feature), np.flatnonzero(tree.children_left != LEAF)
            children = np.r_[tree.children_left[inner], tree.children_right[inner]]
            leaves_end = (tree.children_right == LEAF).sum() == nodes - len(inner)
            if not (leaves_end and np.array_equal(np.sort(children), np.arange(1, nodes)) and nodes <= MOST_NODES):
                return False
        return len(self._cuts) <= MOST_NODES

    @cached_property
    def _cuts(self) -> dict[int, Array]:
        """For each feature that a tree asks about, the thresholds in order."""
        asked = [
            (tree.feature[inner], tree.threshold[inner])
            for tree in self.trees
            if (inner := tree.children_left != LEAF).any()
        ]
        features, thresholds = map(np.concatenate, zip(*asked, strict=True)) if asked else np.empty((2, 0))
        return {int(feature): np.unique(thresholds[features == feature]) for feature in np.unique(features)}

    def _places(self, X: Array) -> Array:
        """Each value as its place among the thresholds, since shap rounds those and could then send a row astray."""
        seen = self.seen(X)
        return np.column_stack([cuts.searchsorted(seen[:, feature]) for feature, cuts in self._cuts.items()]) * 1.0

    @cached_property
    def _ensemble(self) -> dict[str, Any]:
        number = {feature: position for position, feature in enumerate(self._cuts)}
        trees = []
        for tree in self.trees:
            features, thresholds = np.full(len(tree.feature), LEAF), np.zeros(len(tree.feature))
            for node in np.flatnonzero(tree.children_left != LEAF):
                features[node] = number[tree.feature[node]]
                thresholds[node] = self._cuts[tree.feature[node]].searchsorted(tree.threshold[node]) + 0.5
            trees.append(
                {
                    "children_left": tree.children_left,
                    "children_right": tree.children_right,
                    "children_default": tree.children_left,
                    "features": features,
                    "thresholds": thresholds,
                    "values": self.scale * tree.value.reshape(len(features), -1),
                    "node_sample_weight": np.ones(len(features)),
                }
            )
        return {"trees": trees}


@dataclass(frozen=True, eq=False)
class ScoredModel:
    """An estimator in two halves: `parts` give its scores, and this object answers as it does from those scores."""

    parts: list[Additive]
    predict_proba: Callable[[Array], Array] = class_probability
    classes_: Array | None = None

    def predict(self, scores: Array) -> Array:
        return scores[:, 0]

    def predict_causes(self, scores: Array) -> Array:
        return scores


def scored_model(estimator: Any) -> ScoredModel | None:
    """None for an estimator that is neither linear nor a sum of trees."""
    classes = getattr(estimator, "classes_", None)
    if hasattr(estimator, "linear_form"):
        return ScoredModel([Linear(estimator.linear_form())], classes_=classes)
    parts, link = _trees_of(portable(estimator))
    return ScoredModel([*parts], link, classes) if parts and all(part.fit_for_shap for part in parts) else None


def _trees_of(estimator: Any) -> tuple[list[Trees], Callable[[Array], Array]]:
    match getattr(estimator, "model_", estimator):
        case Forest(trees_=trees):
            return [Trees(trees, np.float32, 1 / len(trees))], _shares  # type: ignore[arg-type]
        case ClassificationTree(tree_=tree):
            return [Trees([tree], np.float32)], _shares  # type: ignore[arg-type]
        case BoostedTrees(trees=rounds, baseline=baseline):
            by_class = zip(zip(*rounds, strict=True), baseline.ravel(), strict=True)
            return [Trees(trees, base=base) for trees, base in by_class], class_probability
        case SurvivalBoosting(competing_=competing):
            causes = filter(None, (estimator, competing))
            return [Trees(each.trees_, each._ranks, base=-each.centre_) for each in causes], class_probability
    return [], class_probability


def _shares(scores: Array) -> Array:
    """Sums of effects are rounded and may stray past 0 or 1, where calibration is at its steepest."""
    shares = scores.clip(0, 1)
    return np.c_[1 - shares, shares] if shares.shape[1] == 1 else shares
