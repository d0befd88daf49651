"""Exact SHAP values for linear and tree models, on the scale of their own scores, such as log odds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.chain import through
from cancerdash.methods.models.linear import LinearForm
from cancerdash.methods.portable import LEAF, TreeArrays
from cancerdash.metrics.splines import spline_terms, with_splines
from cancerdash.model.lineage import Lineage

MOST_NODES = 2**15 - 1  # shap numbers a tree's nodes in 16 bits


class Additive(ABC):
    """Some of a model's scores. `X` is (rows, features), and a `background` is one such row."""

    @property
    @abstractmethod
    def width(self) -> int:
        """How many scores it gives."""

    @abstractmethod
    def scores(self, X: Array) -> Array:
        """(rows, scores)."""

    @abstractmethod
    def shap_values(self, X: Array, background: Array) -> Array:
        """(rows, features, scores) effects, which add up to the rows' scores less the background's."""


@dataclass(frozen=True, eq=False)
class Linear(Additive):
    form: LinearForm

    @property
    def width(self) -> int:
        return len(self.form.intercepts)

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

    @property
    def width(self) -> int:
        return self.trees[0].value[0].size

    def scores(self, X: Array) -> Array:
        seen = self.seen(X)
        return self.base + self.scale * np.sum([tree.predict(seen).reshape(len(X), -1) for tree in self.trees], axis=0)

    def shap_values(self, X: Array, background: Array) -> Array:
        import shap

        features, effects = list(self._cuts), np.zeros((*X.shape, self.width))
        if features:
            explainer = shap.TreeExplainer(self._ensemble, self._places(background[None]))
            found = explainer.shap_values(self._places(X), check_additivity=False)
            effects[:, features] = found.reshape(len(X), len(features), self.width)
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
        features = np.concatenate([tree.feature[tree.children_left != LEAF] for tree in self.trees])
        thresholds = np.concatenate([tree.threshold[tree.children_left != LEAF] for tree in self.trees])
        return {int(feature): np.unique(thresholds[features == feature]) for feature in np.unique(features)}

    def _places(self, X: Array) -> Array:
        """Each value as its place among the thresholds, since shap rounds those and could then send a row astray."""
        seen = self.seen(X)
        return np.array([cuts.searchsorted(seen[:, feature]) for feature, cuts in self._cuts.items()], float).T

    @cached_property
    def _ensemble(self) -> dict[str, Any]:
        asked, trees = list(self._cuts), []
        for tree in self.trees:
            inner = tree.children_left != LEAF
            features, thresholds = np.where(inner, np.searchsorted(asked, tree.feature), LEAF), np.zeros(len(inner))
            for feature in np.unique(tree.feature[inner]):
                nodes = inner & (tree.feature == feature)
                thresholds[nodes] = self._cuts[feature].searchsorted(tree.threshold[nodes]) + 0.5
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
class AfterSteps(Additive):
    """A member of an average, which has steps of its own that treat each feature alone."""

    part: Additive
    lineage: Lineage

    @property
    def width(self) -> int:
        return self.part.width

    def scores(self, X: Array) -> Array:
        return self.part.scores(through(self.lineage.steps, X))

    def shap_values(self, X: Array, background: Array) -> Array:
        lineage, effects = self.lineage, np.zeros((*X.shape, self.width))
        own = self.part.shap_values(through(lineage.steps, X), through(lineage.steps, background[None])[0])
        np.add.at(effects.swapaxes(0, 1), lineage.needed[lineage.sources], own.swapaxes(0, 1))
        return effects
