"""What the values of columns say of one another."""

from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.classification import auc

MOST_ROWS = 5000  # more rows add time, and no certainty
BEYOND_CHANCE = 15  # rows. Where chance would give so many, to see none is no accident.


class Shorter(NamedTuple):
    """How far some rows' times are shorter than the rest's, by Mann and Whitney's test."""

    share: float  # of the pairs of one of each, in which it is; 0.5 by chance
    z: float

    @classmethod
    def of(cls, time: Array, chosen: Array) -> "Shorter":
        time, chosen = time[~np.isnan(time)], chosen[~np.isnan(time)]
        pairs = int(chosen.sum()) * int((~chosen).sum())
        if not pairs:
            return cls(0.5, 0)
        share = float(auc(chosen, -time, np.ones((len(time), 1)))[0])
        return cls(share, (share - 0.5) / np.sqrt((len(time) + 1) / (12 * pairs)))


def never_above(column: Array, time: Array, least: float) -> bool:
    """Whether a column all but never exceeds the time, though by chance it would in `least` rows or more."""
    both = ~np.isnan(column) & ~np.isnan(time)
    column, time = column[both], time[both]
    by_chance = np.searchsorted(np.sort(time), column).sum() / max(1, len(time))
    return bool(by_chance >= least and (column > time).sum() <= 0.03 * by_chance)


def sampled(rows: int) -> Array:
    """At most `MOST_ROWS` row numbers, in order, and the same ones each time."""
    if rows <= MOST_ROWS:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))


def distinct(column: Array, most: int) -> Array:
    """The values in a column, without gaps. Of more than `most` values, only some may be given."""
    for part in (column[:1000], column):
        values = np.unique(part[~np.isnan(part)])
        if len(values) > most:
            break
    return values


def crossed(rows: Array, columns: Array, weights: Array | None = None) -> Array:
    """How often each pair of codes, counted from 0, occurs."""
    height, width = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * width + columns, weights, height * width).reshape(height, width)


def determines(finer: Array, coarser: Array) -> bool:
    """Whether a row's value in one column gives its value in the other, in 98% of the rows that have both."""
    both = ~np.isnan(finer) & ~np.isnan(coarser)
    if not both.any():
        return False
    counts = crossed(*(np.unique(column[both], return_inverse=True)[1] for column in (finer, coarser)))
    counts = counts / counts.sum(axis=0)  # so that a rare value counts as much as a common one
    return bool(counts.max(axis=1).sum() >= 0.98 * counts.shape[1])
