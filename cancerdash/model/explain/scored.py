"""An estimator in two halves: scores that are sums of exact effects, and the answer that follows from them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.models.forest import Forest
from cancerdash.methods.models.survival.boosting import SurvivalBoosting
from cancerdash.methods.models.vote import Average
from cancerdash.methods.portable import BoostedTrees, ClassificationTree, portable
from cancerdash.metrics.likelihoods import class_probability
from cancerdash.model.explain.additive import Additive, AfterSteps, Linear, Trees
from cancerdash.model.lineage import Lineage


@dataclass(frozen=True, eq=False)
class ScoredModel:
    """The `parts` give (rows, scores), and this object answers from those as the estimator does from features."""

    parts: list[Additive]
    predict_proba: Callable[[Array], Array] = class_probability
    classes_: Array | None = None

    def predict(self, scores: Array) -> Array:
        return scores[:, 0]

    def predict_causes(self, scores: Array) -> Array:
        return scores


def scored_model(estimator: Any) -> ScoredModel | None:
    """None unless the estimator is linear, a sum of trees, or an average of such models."""
    classes = getattr(estimator, "classes_", None)
    if hasattr(estimator, "linear_form"):
        return ScoredModel([Linear(estimator.linear_form())], classes_=classes)
    if type(estimator) is Average:
        return _average(estimator)
    parts, link = _trees(portable(estimator))
    return ScoredModel([*parts], link, classes) if parts and all(part.fit_for_shap for part in parts) else None


def _trees(estimator: Any) -> tuple[list[Trees], Callable[[Array], Array]]:
    match getattr(estimator, "model_", estimator):
        case Forest(trees_=trees):
            return [Trees(trees, _single_precision, 1 / len(trees))], _shares
        case ClassificationTree(tree_=tree):
            return [Trees([tree], _single_precision)], _shares
        case BoostedTrees(trees=rounds, baseline=baseline):
            by_class = zip(zip(*rounds, strict=True), baseline.ravel(), strict=True)
            return [Trees(trees, base=base) for trees, base in by_class], class_probability
        case SurvivalBoosting(competing_=competing):
            causes = filter(None, (estimator, competing))
            return [Trees(each.trees_, each.ranks, base=-each.centre_) for each in causes], class_probability
    return [], class_probability


def _average(estimator: Average) -> ScoredModel | None:
    parts: list[Additive] = []
    links, widths = [], []
    for member in estimator.members_:
        scored, lineage = scored_model(member.model), Lineage(member.steps, estimator.n_features_in_)
        if not scored or lineage.mixing:
            return None
        parts += [AfterSteps(part, lineage) for part in scored.parts]
        links.append(scored.predict_proba)
        widths.append(sum(part.width for part in scored.parts))

    def mean_probability(scores: Array) -> Array:
        own_scores = np.hsplit(scores, list(accumulate(widths[:-1])))
        return np.mean([link(own) for link, own in zip(links, own_scores, strict=True)], axis=0)

    return ScoredModel(parts, mean_probability, estimator.classes_)


def _single_precision(X: Array) -> Array:
    return X.astype(np.float32)


def _shares(scores: Array) -> Array:
    """The trees' own scores are probabilities, which a sum of only some effects may take past 0 or 1."""
    shares = scores.clip(0, 1)
    return np.c_[1 - shares, shares] if shares.shape[1] == 1 else shares
