"""Columns that are one measurement under two names."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.infer.evidence import sampled
from cancerdash.data.table import Table

FEWEST_ROWS = 20
MOST_CODES = 12
SAME = 0.999  # a correlation that leaves room for rounding, as between centimetres and inches


def twins(table: Table, names: list[str]) -> dict[str, str]:
    """Each column that repeats another, with that other: the one with fewer gaps, or else the earlier."""
    if len(names) < 2:
        return {}
    rows = sampled(len(table))
    columns = np.array([table[name][rows] for name in names])
    gaps = np.isnan(columns)
    codes = np.array([len(np.unique(column[~gap])) for column, gap in zip(columns, gaps, strict=True)])
    coded = np.array([name in table.columns.levels for name in names]) | (codes <= MOST_CODES)
    # Categories may be numbered in any order, so they need not correlate unless there are just two.
    suspects = (coded[:, None] == coded) & (np.abs(_rough_correlations(columns)) > 0.5)
    suspects |= np.outer(coded, coded) & (codes[:, None] == codes) & (codes > 2)
    found: dict[str, str] = {}
    kept = np.zeros(len(names), bool)
    for this in np.argsort(gaps.sum(axis=1), kind="stable"):
        present, same = ~gaps[this], _one_to_one if coded[this] else _in_line
        for other in np.flatnonzero(suspects[this] & kept):
            if (
                present.sum() >= FEWEST_ROWS
                and not gaps[other, present].any()
                and same(columns[this, present], columns[other, present])
            ):
                found[names[this]] = names[other]
                break
        else:
            kept[this] = True
    return found


def _rough_correlations(columns: Array) -> Array:
    """Between each two of (columns, rows), with gaps at the mean."""
    means = np.nansum(columns, axis=1, keepdims=True) / (~np.isnan(columns)).sum(axis=1, keepdims=True).clip(1)
    centred = np.nan_to_num(columns - means)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-300)
    return centred @ centred.T


def _one_to_one(first: Array, second: Array) -> bool:
    _, leader, code, sizes = np.unique(first, return_index=True, return_inverse=True, return_counts=True)
    # Two rare findings may well be in the same one or two patients.
    telling = len(first) - max(sizes.max(), len(sizes)) >= 5
    return bool(telling and (second[leader][code] == second).all() and len(set(second[leader])) == len(leader))


def _in_line(first: Array, second: Array) -> bool:
    if not np.ptp(second) or abs(np.corrcoef(first, second)[0, 1]) <= SAME:
        return False
    # One wild value can make two columns correlate, so their middles must do so as well.
    middle = np.argsort(first)[len(first) // 10 : -len(first) // 10]
    first, second = first[middle], second[middle]
    return bool(np.ptp(first) and np.ptp(second) and abs(np.corrcoef(first, second)[0, 1]) > 0.99)
