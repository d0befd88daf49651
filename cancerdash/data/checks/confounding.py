"""Whether the classes can be told apart by how the samples were handled: by depth, batch, date or site alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.dates import days_in, holds_dates, order_of
from cancerdash.data.splits import inner_folds
from cancerdash.data.table import Table
from cancerdash.findings import Finding
from cancerdash.metrics.classification import auc
from cancerdash.outcomes.base import Outcome
from cancerdash.words import listing

TELLING_AUC = 0.7
BEYOND_CHANCE = 3  # standard errors
FOLDS = 5
_HANDLING_DATE = re.compile(
    r"^date$|\b(scan|run|hyb\w*|process\w*|sequenc\w*|extract\w*|collect\w*|sampl\w*|array|assay)\b"
)


class Cue(NamedTuple):
    name: str  # as it stands in a sentence
    values: Array  # one a row, NaN where it is not known
    column: str = ""
    ordered: bool = False  # a quantity, and not the codes of categories
    is_batch: bool = False


def confounders(
    values: Array, columns: Columns, annotations: Table | None, outcome: Outcome, groups: Array
) -> Iterator[Finding]:
    """A finding that gives the AUC of each cue which tells some class from the rest by itself."""
    cues = [*_depth(values, columns), *_handling(Table("", values, columns), annotations)]
    telling = [(cue, area) for cue in cues if (area := _best_auc(cue, outcome.y, groups))]
    if not telling:
        return
    scores = listing(f"{cue.name} (AUC {area:.2f})" for cue, area in telling)
    message = f"The classes can be told apart by {scores} alone. "
    message += "A model may have learned how the samples were handled, and not the disease."
    if spanning := [cue.column for cue, _ in telling if cue.is_batch and _spans(cue.values, outcome.y)]:
        message += f" Validating by “{spanning[0]}” would show whether the score holds in a new one."
    yield Finding(
        kind="confounded",
        message=message,
        columns=tuple(dict.fromkeys(cue.column for cue, _ in telling if cue.column)),
        caution=True,
    )


def batch_columns(cohort: Cohort) -> list[str]:
    """The batches, plates, sites and the like that can each be held out, since two or more have several outcomes."""
    cues = _handling(Table("", cohort.values, cohort.columns), cohort.annotations)
    return [cue.column for cue in cues if cue.is_batch and _spans(cue.values, cohort.outcome.strata)]


def _depth(values: Array, columns: Columns) -> list[Cue]:
    if not columns.counts:
        return []
    genes = columns.genes
    reads = np.array([np.nansum(row[genes], dtype=float) for row in values])
    detected = np.array([np.count_nonzero(row[genes] > 0) for row in values], float)
    return [Cue("sequencing depth", reads, ordered=True), Cue("the number of genes detected", detected, ordered=True)]


def _handling(*tables: Table | None) -> Iterator[Cue]:
    for table in (table for table in tables if table is not None):
        for name, plain in table.plain.items():
            if _HANDLING_DATE.search(plain) and holds_dates(table, name):
                days = days_in(table, name, order_of(table, [name], None) or "day-first")
                yield Cue(f"“{name}”", days, name, ordered=True)
                yield Cue(f"the day in “{name}”", _codes(table, name), name)
            elif vocabulary.BATCH.search(plain) and not vocabulary.MEASURED.search(plain):
                codes = _codes(table, name)
                if 0 < np.fmax.reduce(codes) < len(table) / 2:
                    yield Cue(f"“{name}”", codes, name, is_batch=True)


def _codes(table: Table, name: str) -> Array:
    codes, _ = table.categories(name)
    return np.where(codes < 0, np.nan, codes)


def _best_auc(cue: Cue, y: Array, groups: Array) -> float:
    """The highest AUC of a class against the rest, if it is high and beyond chance; else 0."""
    known = ~np.isnan(cue.values)
    values, y, groups = cue.values[known], y[known], groups[known]
    classes = np.unique(y)
    if len(classes) < 2:
        return 0
    once = np.ones((len(y), 1))
    if cue.ordered:
        areas = np.array([auc(y == each, values, once)[0] for each in classes])
        areas = np.maximum(areas, 1 - areas)
    else:
        areas = np.array(
            [auc(y == each, _held_out_share(values.astype(int), y == each, groups), once)[0] for each in classes]
        )
    return float(areas[is_telling(areas, y, groups)].max(initial=0))


def _held_out_share(codes: Array, in_class: Array, groups: Array) -> Array:
    """For each row, how much commoner the class is in its category than overall, among the other folds' patients."""
    share = np.zeros(len(codes))
    for split in inner_folds(in_class, groups, FOLDS, 0):
        train = codes[split.train]
        excess = np.bincount(train, in_class[split.train] - in_class[split.train].mean(), codes.max() + 1)
        share[split.test] = (excess / (np.bincount(train, minlength=len(excess)) + 1))[codes[split.test]]
    return share


def is_telling(areas: Array, y: Array, groups: Array) -> Array:
    """For each class in `y`, whether its AUC is high, and beyond what guessing gives when a group counts as one."""
    own, rest = np.array([[len(np.unique(groups[side])) for side in (y == c, y != c)] for c in np.unique(y)]).T
    error = np.sqrt((own + rest + 1) / (12 * own * rest))
    return areas > np.maximum(TELLING_AUC, 0.5 + BEYOND_CHANCE * error)


def _spans(codes: Array, y: Array) -> bool:
    """Whether two batches or more each hold several classes, so that one can be left out and still be scored."""
    return sum(len(np.unique(y[codes == code])) > 1 for code in np.unique(codes)) > 1
