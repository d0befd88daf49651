"""Columns that give the outcome away."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.checks.dictionaries import recorded_afterwards
from cancerdash.data.infer import candidates
from cancerdash.data.infer.evidence import BEYOND_CHANCE, MOST_ROWS, crossed
from cancerdash.data.infer.identifiers import WIDE
from cancerdash.data.table import Table

RESTATES, STRONG_CATEGORY, STRONG_NUMBER = 0.98, 0.9, 0.98  # balanced agreement, or AUC, with the outcome
FEWEST_A_CLASS = 5
MOST_LEVELS = 12  # a numeric column with no more values than this is judged as categories
MOST_PARTING = 3
STATA_OUTCOME = ("_t", "_t0", "_d", "_st")


def known_afterwards(table: Table, names: list[str], outcome_is_event: bool) -> list[str]:
    """Follow-up times, vital status and other endpoints, by their names."""
    found = {name for pair in candidates.named_pairs(table) for name in pair}
    for name in names:
        words = table.plain[name]
        by_its_words = words and vocabulary.AFTERWARDS.search(words) and not vocabulary.EARLIER.search(words)
        if by_its_words or (words and recorded_afterwards(words)) or name in STATA_OUTCOME:
            found.add(name)
    # A bare `time` or `status` may be anything, unless the table is about follow-up. T alone is a stage.
    times = [name for name in candidates.follow_up_times(table) if table.plain[name] != "t"]
    events = [name for name in candidates.event_columns(table) if len(table.plain[name]) > 1]
    if outcome_is_event or found or (times and events):
        found |= {*times, *(events if times or found else ())}
    return [name for name in names if name in found]


def giveaways(table: Table, names: list[str], classes: Array) -> tuple[list[str], list[str]]:
    """The columns that restate `classes`, and those that only come close."""
    sizes = np.bincount(classes)
    if (sizes >= FEWEST_A_CLASS).sum() < 2:
        return [], []
    chance = np.random.default_rng(0).random(len(classes))  # a large class is judged on a sample of its rows
    judged = np.flatnonzero((sizes[classes] >= FEWEST_A_CLASS) & (chance * sizes[classes] < MOST_ROWS))
    classes = np.unique(classes[judged], return_inverse=True)[1]
    restating: list[str] = []
    parting: list[str] = []
    strong: list[str] = []
    for name in _not_genes(table, names):
        column = table[name][judged]
        values, codes = np.unique(column, return_inverse=True)
        worded = name in table.columns.levels
        if not worded and len(values) > MOST_LEVELS:
            codes_to_judge = np.isnan(column).astype(int)  # its gaps may restate the outcome
        elif len(values) <= len(column) / 4:
            codes_to_judge = codes
        else:
            continue
        agreement = _agreement(codes_to_judge, classes)
        if agreement >= RESTATES or _only_in_one_class(~np.isnan(column), classes):
            restating.append(name)
        elif worded or len(values) <= 3:
            if agreement >= STRONG_CATEGORY:
                strong.append(name)
        elif (area := _separation(column, codes, classes)) >= STRONG_NUMBER:
            (parting if area == 1 and np.bincount(classes).min() >= 30 else strong).append(name)
    # One number that parts the classes perfectly was likely made from them. Many are a panel of markers.
    return (restating + parting, strong) if len(parting) <= MOST_PARTING else (restating, parting + strong)


def _not_genes(table: Table, names: list[str]) -> list[str]:
    """Among thousands of genes, some real marker parts the classes perfectly, so only words and codes are judged."""
    columns = table.columns
    if len(columns) <= WIDE and not columns.clinical:
        return names
    top = np.sort(table.values[:: max(1, len(table) // 40)], axis=0)
    coded = (np.diff(top, axis=0) > 0).sum(axis=0) < 3
    # An intensity that is mostly at its floor is no code, and nor is a gene that is seldom read.
    coded &= (np.fmax.reduce(np.abs(top)) < 10) & (not columns.counts)
    judged = coded | ~columns.genes
    return [name for name in names if judged[columns.position[name]]]


def _agreement(codes: Array, classes: Array) -> float:
    """The balanced accuracy of guessing the class from the code."""
    counts = crossed(codes, classes)
    return float((counts / counts.sum(axis=0)).max(axis=1).sum() / counts.shape[1])


def _only_in_one_class(has_value: Array, classes: Array) -> bool:
    """Whether a column is filled in for just one class, as the site of a recurrence is, however often it is not."""
    filled, sizes = np.bincount(classes, has_value), np.bincount(classes)
    most = filled.argmax()
    by_chance = filled.sum() * (1 - sizes[most] / sizes.sum())
    return bool(by_chance >= BEYOND_CHANCE and filled.sum() - filled[most] <= 0.03 * by_chance)


def _separation(column: Array, codes: Array, classes: Array) -> float:
    """The AUC, either way round, of the two classes that the column parts least well."""
    counts = crossed(classes, codes, ~np.isnan(column))
    sizes = counts.sum(axis=1)
    if sizes.min() < FEWEST_A_CLASS:
        return 0.5
    areas = counts @ (counts.cumsum(axis=1) - counts / 2).T / np.outer(sizes, sizes)
    return float(np.maximum(areas, 1 - areas)[np.triu_indices(len(sizes), 1)].min())
