"""Columns that are one measurement under two names."""

from collections.abc import Callable

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.infer.evidence import distinct, sampled
from cancerdash.data.table import Table

FEWEST_ROWS = 20
MOST_CODES = 12
SAME = 0.999  # a correlation that leaves room for rounding, as between centimetres and inches


def twins(table: Table, names: list[str]) -> dict[str, str]:
    """Each column that repeats another, with that other: the one with fewer gaps, or else the earlier."""
    rows = sampled(len(table))
    columns = {name: table[name][rows] for name in names}
    found: dict[str, str] = {}
    kept: dict[int, list[str]] = {}  # by their number of codes, or 0 for measurements
    for name in sorted(names, key=lambda name: np.isnan(columns[name]).sum()):
        codes = len(distinct(columns[name], len(rows)))
        coded = name in table.columns.levels or codes <= MOST_CODES
        alike, same = kept.setdefault(codes if coded else 0, []), _one_to_one if coded else _in_line
        if original := next((other for other in alike if _repeats(columns[name], columns[other], same)), None):
            found[name] = original
        else:
            alike.append(name)
    return found


def _repeats(column: Array, original: Array, same: Callable[[Array, Array], bool]) -> bool:
    present = ~np.isnan(column)
    column, original = column[present], original[present]
    return len(column) >= FEWEST_ROWS and not np.isnan(original).any() and same(column, original)


def _one_to_one(first: Array, second: Array) -> bool:
    _, leader, code, sizes = np.unique(first, return_index=True, return_inverse=True, return_counts=True)
    # Two rare findings may well be in the same one or two patients.
    telling = len(first) - max(sizes.max(), len(sizes)) >= 5
    return bool(telling and (second[leader][code] == second).all() and len(set(second[leader])) == len(leader))


def _in_line(first: Array, second: Array) -> bool:
    # One wild value can make two columns correlate, so their middles must do so as well.
    middle = np.argsort(first)[len(first) // 10 : -len(first) // 10]
    return all(
        np.ptp(x) and np.ptp(y) and abs(np.corrcoef(x, y)[0, 1]) > least
        for x, y, least in ((first, second, SAME), (first[middle], second[middle], 0.99))
    )
