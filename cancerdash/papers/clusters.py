"""Clustering, scored as if it were a classifier."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import pairwise_distances_argmin

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split
from cancerdash.methods import clustering
from cancerdash.methods.chain import Complete
from cancerdash.metrics.score import Score
from cancerdash.outcomes.classes import Classes
from cancerdash.study.intervals import HeldOut, Resampling

METHODS: dict[str, Callable[[Array, int], Array]] = {
    "k-means": clustering.k_means,
    "DBSCAN": lambda values, _: clustering.dbscan(values, clustering.default_radius(values)),
    "Spectral": clustering.spectral,
}


def agreement(cohort: Cohort, splits: list[Split], method: str) -> tuple[Score, Score]:
    """With the classes: of all rows clustered at once, and of rows that the splits hold out."""
    rows = np.arange(len(cohort))
    return _score(cohort, method, [Split(rows, rows)]), _score(cohort, method, splits)


def _score(cohort: Cohort, method: str, splits: list[Split]) -> Score:
    outcome = cohort.outcome
    assert isinstance(outcome, Classes)
    classes = len(outcome.labels)
    rows = np.concatenate([split.test for split in splits])
    called = np.concatenate([_called(cohort, method, split, classes) for split in splits])
    called = np.where(called == clustering.NOISE, (outcome.y[rows] + 1) % classes, called)  # no answer is a wrong one
    held_out = HeldOut(rows, outcome.call(np.eye(classes)[called]))
    return Resampling(outcome, cohort.groups, inflation=1).scores([held_out])["accuracy"]


def _called(cohort: Cohort, method: str, split: Split, classes: int) -> Array:
    """For each test row, the class that is paired with the cluster of its nearest training row."""
    complete = Complete.fit(cohort.values[split.train], cohort.columns.categorical)
    training, test = (complete.transform(cohort.values[rows]) for rows in (split.train, split.test))
    found = METHODS[method](training, classes)
    counts = np.zeros((classes, found.max() + 2))  # the last column takes the noise
    np.add.at(counts, (cohort.outcome.y[split.train], found), 1)
    paired_classes, paired = linear_sum_assignment(counts[:, :-1], maximize=True)
    class_of = np.full(counts.shape[1], clustering.NOISE)
    class_of[paired] = paired_classes
    return class_of[found[pairwise_distances_argmin(test, training)]]
