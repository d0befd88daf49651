"""Fayyad and Irani's (1993) discretisation: cut where entropy falls most, while a cut saves more bits than it costs."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.entropy import bits, in_blocks

MOST_CATEGORIES = 100  # a column's rarer ones count as one


def discretise(X: Array, y: Array, categorical: Array | None = None) -> Array:
    """(columns, rows) numbers of each value's interval or category. A gap gets its column's commonest."""
    categorical = np.zeros(X.shape[1], bool) if categorical is None else categorical
    codes = np.zeros(X.shape[::-1], np.int32)
    for columns in in_blocks(np.flatnonzero(~categorical), len(X) * (y.max() + 1)):
        codes[columns] = _intervals(X[:, columns].T, y)
    for column in np.flatnonzero(categorical):
        _, code, sizes = np.unique(X[:, column], return_inverse=True, return_counts=True)
        codes[column] = (-sizes).argsort().argsort()[code].clip(max=MOST_CATEGORIES)
    gaps = np.isnan(X.T)
    for column in np.flatnonzero(gaps.any(axis=1)):
        codes[column, gaps[column]] = np.bincount(codes[column, ~gaps[column]], minlength=1).argmax()
    return codes


def _intervals(columns: Array, y: Array) -> Array:
    """The sorted columns are laid end to end, so that one pass tries a cut in every interval of every column."""
    order = columns.argsort(axis=1)
    values = np.take_along_axis(columns, order, axis=1).ravel()
    before = np.pad((y[order].ravel() == np.arange(y.max() + 1)[:, None]).cumsum(axis=1), [(0, 0), (1, 0)])
    places = np.flatnonzero(values[:-1] < values[1:]) + 1
    starts = np.arange(0, columns.size, len(y))
    ends = starts + (~np.isnan(columns)).sum(axis=1)
    cut_before = np.zeros(columns.size, bool)
    while len(starts):
        starts, cuts, ends = _worthwhile_cuts(before, places, starts, ends)
        cut_before[cuts] = True
        starts, ends = np.r_[starts, cuts], np.r_[cuts, ends]
    codes = np.empty_like(order)
    np.put_along_axis(codes, order, cut_before.reshape(order.shape).cumsum(axis=1), axis=1)
    return codes


def _worthwhile_cuts(before: Array, places: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """The start, best cut and end of the intervals worth cutting. `before` counts each class up to each position."""
    first = places.searchsorted(starts, "right")
    choices = places.searchsorted(ends) - first
    starts, ends, first, choices = (each[choices > 0] for each in (starts, ends, first, choices))
    if not len(starts):
        return starts, starts, ends
    owner, offsets = np.repeat(np.arange(len(starts)), choices), choices.cumsum() - choices
    tried = places[np.arange(len(owner)) + (first - offsets)[owner]]
    at = before.take(tried, axis=1)
    left = bits(at - before[:, starts].take(owner, axis=1)) + bits(before[:, ends].take(owner, axis=1) - at)
    least = np.minimum.reduceat(left, offsets)
    best = np.flatnonzero(left == least[owner])
    cuts = tried[best[best.searchsorted(offsets)]]

    lower, upper = before[:, cuts] - before[:, starts], before[:, ends] - before[:, cuts]
    both = lower + upper
    cost = np.log2(choices) + np.log2(3.0 ** (both > 0).sum(axis=0) - 2) - _code(both) + _code(lower) + _code(upper)
    passes_mdl = bits(both) - least > np.maximum(cost, 1e-9)
    return starts[passes_mdl], cuts[passes_mdl], ends[passes_mdl]


def _code(counts: Array) -> Array:
    """The bits that it takes to state a code for the classes: their number times their entropy."""
    return (counts > 0).sum(axis=0) * bits(counts) / counts.sum(axis=0)
