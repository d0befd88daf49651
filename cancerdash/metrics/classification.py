"""Scores for classes, computed for many weightings of the rows at once.

`weights` is always (rows, draws). One column of ones gives the plain score, and random columns give its interval.
"""

import math

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.score import Metric

UNBOUNDED = (0, math.inf)
METRICS = {
    "auc": Metric("AUC", "The chance that a patient of a class is ranked above one outside it. Guessing gives 0.5."),
    "accuracy": Metric("Accuracy", "The share of rows given their true class.", percent=True),
    "balanced_accuracy": Metric("Balanced accuracy", "Accuracy with every class counting equally.", percent=True),
    "recall": Metric("Recall", "Of those in the class, the share that was found: its sensitivity.", percent=True),
    "precision": Metric("Precision", "Of those given the class, the share truly in it.", percent=True),
    "f1": Metric("F1", "The harmonic mean of precision and recall."),
    "false_positive_rate": Metric("False-positive rate", "Of those outside the class, the share given it.", True),
    "false_negative_rate": Metric("False-negative rate", "Of those in the class, the share missed.", percent=True),
    "mcc": Metric("MCC", "The correlation of predicted with true class. Guessing gives 0.", bounds=(-1, 1)),
    "kappa": Metric("Kappa", "Agreement with the true class beyond chance. Guessing gives 0.", bounds=(-1, 1)),
    "brier": Metric("Brier score", "The squared error of the probabilities. Lower is better.", bounds=(0, 2)),
    "mae": Metric("MAE", "The mean absolute error of the probabilities. Lower is better."),
    "rmse": Metric("RMSE", "The root mean squared error of the probabilities. Lower is better."),
    "rae": Metric("RAE", "MAE as a share of that from predicting each class's frequency.", True, UNBOUNDED),
    "rrse": Metric("RRSE", "RMSE as a share of that from predicting each class's frequency.", True, UNBOUNDED),
}


def ratio(above: Array, below: Array, otherwise: float = math.nan) -> Array:
    return np.divide(above, below, out=np.full(np.broadcast(above, below).shape, otherwise, float), where=below > 0)


def weight_below(values: Array, weights: Array, limits: Array, counted: Array | float = 1.0) -> Array:
    """For each limit, the weight of the values below it and half that of those equal to it, as (limits, draws).

    `weights` is (values, draws), and each row of it is `counted` so many times.
    """
    from scipy.sparse import csc_array

    # One pass adds each row to its bin between the limits, which is several times quicker than sorting the weights.
    edges, edge_of = np.unique(limits, return_inverse=True)
    bins = np.column_stack([edges.searchsorted(values, side) for side in ("left", "right")])
    halves = np.broadcast_to(np.divide(counted, 2), len(values)).repeat(2)
    binning = csc_array((halves, bins.ravel(), 2 * np.arange(len(values) + 1)), (len(edges) + 1, len(values)))
    binning.sum_duplicates()
    binning.eliminate_zeros()
    return (binning @ weights).cumsum(axis=0)[edge_of]


def auc(positive: Array, score: Array, weights: Array, counted: Array | None = None) -> Array:
    """The weighted share of (positive, other) pairs in which the positive scores higher; a tie counts half.

    `counted` multiplies each row's weights, as censoring asks for.
    """
    counted = np.ones(len(score)) if counted is None else counted
    own, others = weights[positive], counted * ~positive
    won = counted[positive] @ (own * weight_below(score, weights, score[positive], others))
    return ratio(won, (counted[positive] @ own) * (others @ weights))


def measure(truth: Array, probability: Array, called: Array, weights: Array) -> dict[str, Array]:
    """Every metric, as (draws,) under its name, for true and called class numbers and (rows, classes) probabilities.

    Those that exist for each class also stand under `name@0`, `name@1`… and `name@macro`. Under its bare name such
    a metric is that of the second class when there are two, and the macro average when there are more.
    MAE, RMSE, RAE and RRSE are defined as in WEKA.
    """
    classes = probability.shape[1]
    is_true, is_called = np.eye(classes)[truth], np.eye(classes)[called]
    error = probability - is_true
    sums = np.hstack([is_true, is_called, is_true * is_called, np.abs(error), error**2]).T @ weights
    actual, given, right, absolute, squared = np.split(sums, 5)
    total = actual.sum(axis=0)

    if classes == 2:
        areas = np.stack([auc(truth == 1, probability[:, 1], weights)] * 2)
    else:
        areas = np.stack([auc(truth == each, probability[:, each], weights) for each in range(classes)])
    recall = ratio(right, actual)
    by_class = {
        "auc": areas,
        "recall": recall,
        "precision": ratio(right, given, 0),
        "f1": ratio(2 * right, actual + given, 0),
        "false_positive_rate": ratio(given - right, total - actual),
        "false_negative_rate": 1 - recall,
    }
    scores = {}
    for name, values in by_class.items():
        macro = ratio(np.where(actual > 0, values, 0).sum(axis=0), (actual > 0).sum(axis=0))
        scores[name] = values[1] if classes == 2 else macro
        scores |= {f"{name}@{each}": values[each] for each in range(classes)} | {f"{name}@macro": macro}

    by_chance = (actual * given).sum(axis=0)
    beyond_chance = right.sum(axis=0) * total - by_chance
    spread = (actual * (total - actual)).sum(axis=0) * (given * (given.sum(axis=0) - given)).sum(axis=0)
    prior = ratio(actual, total)
    prior_absolute = (actual * (1 - prior) + (total - actual) * prior).sum(axis=0)
    prior_squared = (actual * (1 - prior) ** 2 + (total - actual) * prior**2).sum(axis=0)
    return scores | {
        "accuracy": ratio(right.sum(axis=0), total),
        "balanced_accuracy": scores["recall@macro"],
        "mcc": ratio(beyond_chance, np.sqrt(spread), 0),
        "kappa": ratio(beyond_chance, total**2 - by_chance, 0),
        "brier": ratio(squared[1] if classes == 2 else squared.sum(axis=0), total),
        "mae": ratio(absolute.sum(axis=0), total * classes),
        "rmse": np.sqrt(ratio(squared.sum(axis=0), total * classes)),
        "rae": ratio(absolute.sum(axis=0), prior_absolute),
        "rrse": np.sqrt(ratio(squared.sum(axis=0), prior_squared)),
    }


def confusion(truth: Array, called: Array, classes: int) -> Array:
    """Counts of (true class, called class)."""
    return np.bincount(truth * classes + called, minlength=classes**2).reshape(classes, classes)


def at_threshold(
    positive: Array, probability: Array, threshold: float, prevalence: float | None = None
) -> dict[str, float]:
    """Sensitivity and specificity of `probability >= threshold`, and PPV and NPV where `prevalence` holds."""
    share = positive.mean() if prevalence is None else prevalence
    sensitivity = (probability[positive] >= threshold).mean()
    specificity = (probability[~positive] < threshold).mean()
    right = np.array([sensitivity * share, specificity * (1 - share)])
    wrong = np.array([(1 - specificity) * (1 - share), (1 - sensitivity) * share])
    ppv, npv = ratio(right, right + wrong)
    return {"sensitivity": sensitivity, "specificity": specificity, "ppv": ppv, "npv": npv}


def cut_counts(positive: Array, score: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct score, from the highest down."""
    order = np.argsort(-score)
    last_of_ties = np.r_[np.diff(score[order]) != 0, True]
    return np.cumsum(positive[order])[last_of_ties], np.cumsum(~positive[order])[last_of_ties]
