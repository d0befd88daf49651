"""Columns that give the outcome away."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.table import Table

RESTATES, STRONG_CATEGORY, STRONG_NUMBER = 0.98, 0.9, 0.98  # balanced agreement, or AUC, with the outcome
FEWEST_A_CLASS = 5
MOST_LEVELS = 12  # a numeric column with no more values than this is judged as categories
MANY_COLUMNS = 500  # among this many, some real marker parts the classes perfectly


def known_afterwards(table: Table, names: list[str], outcome_is_event: bool) -> list[str]:
    """Follow-up times, vital status and other endpoints, by their names."""
    found = [
        name
        for name in names
        if vocabulary.AFTERWARDS.search(table.plain[name])
        and not vocabulary.EARLIER.search(table.plain[name].replace("age at death", "death"))
        # One letter is Stata's name for an outcome only after an underscore; T alone is a stage.
        and (len(table.plain[name]) > 2 or name.startswith("_") or table.plain[name] == "os")
    ]
    times = [name for name in names if vocabulary.BARE_TIME.search(table.plain[name]) and len(table.plain[name]) > 1]
    events = [name for name in names if table.plain[name] in ("status", "event", "outcome")]
    if outcome_is_event or found or (times and events):
        found += [name for name in times if name not in table.columns.levels] + (events if times or found else [])
    return list(dict.fromkeys(found))


def giveaways(table: Table, names: list[str], classes: Array) -> tuple[list[str], list[str]]:
    """The columns that restate `classes`, and those that only come close."""
    sizes = np.bincount(classes)
    judged = sizes[classes] >= FEWEST_A_CLASS
    if (sizes >= FEWEST_A_CLASS).sum() < 2:
        return [], []
    classes = np.unique(classes[judged], return_inverse=True)[1]
    many = len(names) > MANY_COLUMNS
    restating: list[str] = []
    strong: list[str] = []
    for name in _coarse(table, names) if many else names:
        column = table[name][judged]
        values, codes = np.unique(column, return_inverse=True)
        if name in table.columns.levels or len(values) <= MOST_LEVELS:
            agreement = _agreement(codes, classes) if len(values) <= len(column) / 4 else 0
            restates, close = agreement >= RESTATES, agreement >= STRONG_CATEGORY
        else:
            area = _separation(column, codes, classes)
            restates = _agreement(np.isnan(column).astype(int), classes) >= RESTATES or (
                area == 1 and not many and np.bincount(classes).min() >= 30
            )
            close = area >= STRONG_NUMBER
        if restates or close:
            (restating if restates else strong).append(name)
    return restating, strong


def repeating(table: Table, names: list[str], time: Array) -> list[str]:
    """The columns that are the follow-up time again, in any unit."""
    if len(time) < 20 or not np.ptp(time):
        return []
    numeric = [name for name in names if name not in table.columns.levels][:MANY_COLUMNS]
    return [name for name in numeric if np.ptp(table[name]) > 0 and abs(np.corrcoef(table[name], time)[0, 1]) > 0.995]


def _coarse(table: Table, names: list[str]) -> list[str]:
    """Of a great many columns, those with no more than three values, or with words."""
    top = np.sort(table.values[:: max(1, len(table) // 40)], axis=0)
    few = (np.diff(top, axis=0) > 0).sum(axis=0) < 3
    few &= np.fmax.reduce(np.abs(top)) < 10  # an intensity that is mostly at its floor is no code
    return [name for name in names if name in table.columns.levels or few[table.columns.position[name]]]


def _crossed(rows: Array, cols: Array, counted: Array | None = None) -> Array:
    """How often each pair of codes occurs."""
    height, width = rows.max() + 1, cols.max() + 1
    return np.bincount(rows * width + cols, counted, height * width).reshape(height, width)


def _agreement(codes: Array, classes: Array) -> float:
    """The balanced accuracy of guessing the class from the code."""
    counts = _crossed(codes, classes)
    return float((counts / counts.sum(axis=0)).max(axis=1).sum() / counts.shape[1])


def _separation(column: Array, codes: Array, classes: Array) -> float:
    """The AUC, either way round, of the two classes that the column parts least well."""
    counts = _crossed(classes, codes, ~np.isnan(column))
    sizes = counts.sum(axis=1)
    if sizes.min() < FEWEST_A_CLASS:
        return 0.5
    areas = counts @ (counts.cumsum(axis=1) - counts / 2).T / np.outer(sizes, sizes)
    return float(np.maximum(areas, 1 - areas)[np.triu_indices(len(sizes), 1)].min())
