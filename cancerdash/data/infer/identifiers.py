"""Columns that say who a row is rather than how the patient is."""

import re
from enum import StrEnum

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.infer.evidence import MOST_ROWS
from cancerdash.data.table import Table

FEWEST_ROWS = 20  # below this, any column's values may all differ or be in order by chance
WIDE = 200  # a table with more columns is a matrix, such as of genes
MOST_LEVELS = 100  # of a category, unless each has ten rows on average
_CLOCK = re.compile(r"\d{1,2}:\d\d")
_DISEASE_CODE = re.compile(r"\d{4}/\d\b|[CD]\d\d\.\d")  # ICD-O morphology, and ICD-10 sites of tumours


class Identifier(StrEnum):
    ID = "an id"
    POSSIBLE_ID = "perhaps an id"
    SERIAL = "a serial number"
    DATE = "a date"
    TEXT = "free text"
    PERSONAL = "a name or a note"
    CONTACT = "contact details"
    CODE = "a code with too many values"

    @property
    def could_be_patient(self) -> bool:
        return self in (Identifier.ID, Identifier.POSSIBLE_ID, Identifier.SERIAL, Identifier.PERSONAL)


def clinical_columns(table: Table) -> list[str]:
    """The columns that are not genes or, in a matrix that does not say which those are, its text and its edges."""
    columns = table.columns
    if len(columns) <= WIDE and not (columns.clinical or columns.counts):
        return list(columns.names)
    edges = () if columns.clinical or columns.counts else (*columns.names[:5], *columns.names[-5:])
    others = {*columns.clinical, *columns.levels, *edges}
    return [name for name in columns.names if name in others]


def part_of(table: Table, rows: Array) -> Table:
    """These rows of the clinical columns, for checks that need neither every row nor the genes."""
    positions = [table.columns.position[name] for name in clinical_columns(table)]
    return Table(table.name, table.values[rows[:, None], positions], table.columns.take(positions))


def identifiers(table: Table, names: list[str], strata: Array) -> dict[str, Identifier]:
    """Those of `names` that identify rows, each with what it seems to be. `strata` numbers each row's outcome."""
    clinical = set(clinical_columns(table))
    found: dict[str, Identifier | None] = {}
    unnamed = []
    for name in names:
        words = table.plain[name]
        if name in table.columns.levels:
            found[name] = _text_identifier(table, name, strata)
        elif name in clinical and dates.holds_dates(table, name):
            found[name] = Identifier.DATE
        elif words and vocabulary.names_an_id(words) and _is_whole(table[name]):
            found[name] = _number_identifier(table, name, strata)
        elif name in clinical and not vocabulary.MEASURED.search(words) and _is_whole(table[name]):
            unnamed.append(name)
    for name in _serial_numbers(table, unnamed, strata):
        codes = np.unique(table[name], return_inverse=True)[1]
        repeats = codes.max() + 1 < len(table)
        found[name] = (
            (_repeated_id(table, name, codes, strata) or Identifier.POSSIBLE_ID) if repeats else Identifier.SERIAL
        )
    for name in unnamed:
        if name not in found and _in_sorted_runs(table[name]):
            kind = _repeated_id(table, name, np.unique(table[name], return_inverse=True)[1], strata)
            found[name] = kind if kind is Identifier.ID else None  # a file may as well be sorted by a measurement
    return {name: kind for name, kind in found.items() if kind}


def _in_sorted_runs(column: Array) -> bool:
    steps = np.diff(column[:MOST_ROWS])
    return bool((steps >= 0).all() and max(FEWEST_ROWS, len(steps) / 20) < (steps > 0).sum() < len(steps))


def _number_identifier(table: Table, name: str, strata: Array) -> Identifier | None:
    """Under a name such as `number`, `index` or `case`, numbers that often repeat may be a count, or an answer."""
    words = table.plain[name]
    if vocabulary.COUNTER.search(words) and len(table) >= FEWEST_ROWS:
        codes, labels = table.categories(name)
        if len(labels) < 0.8 * (codes >= 0).sum():
            return _repeated_id(table, name, codes, strata) if len(labels) > 5 else None
    return _named_identifier(words)


def _named_identifier(words: str) -> Identifier:
    return Identifier.CONTACT if vocabulary.CONTACT.search(words) else Identifier.ID


def _is_whole(column: Array) -> bool:
    return not (column[:10] % 1 > 0).any() and not (np.floor(column) < column).any()


def _text_identifier(table: Table, name: str, strata: Array) -> Identifier | None:
    codes, labels = table.categories(name)
    filled, words = int((codes >= 0).sum()), table.plain[name]
    if not labels:
        return None
    if dates.holds_dates(table, name) or all(map(_CLOCK.match, labels[:50])):
        return Identifier.DATE
    varied, ambiguous = len(labels) > filled / 2, vocabulary.COUNTER.search(words)
    if vocabulary.names_an_id(words) and (varied or len(labels) > (FEWEST_ROWS if ambiguous else 2)):
        return _named_identifier(words)
    if varied and np.mean([label.count(" ") for label in labels[:200]]) > 4:
        return Identifier.TEXT
    if vocabulary.PERSONAL.search(words) and (varied or len(labels) > FEWEST_ROWS):
        return Identifier.PERSONAL
    coded = vocabulary.CODED.search(words) or all(map(_DISEASE_CODE.match, labels[:50]))
    if varied and filled >= 10:
        return Identifier.CODE if coded else Identifier.ID
    if len(labels) <= max(FEWEST_ROWS, filled / 50):
        return None
    if not (coded or name in table.layout.categorical) and (kind := _repeated_id(table, name, codes, strata)):
        return kind
    return Identifier.CODE if len(labels) > max(MOST_LEVELS, filled / 10) else None


def _repeated_id(table: Table, name: str, codes: Array, strata: Array) -> Identifier | None:
    """Whether a column that repeats under no telling name is a patient's id, as it is when its rows are alike."""
    sizes = np.bincount(codes[codes >= 0])
    if sizes.max() > 0.2 * len(codes) or sizes.sum() < 0.8 * len(codes):
        return None
    rng = np.random.default_rng(0)
    by_code = np.lexsort([rng.random(len(codes)), codes])[(codes < 0).sum() :]  # a file's order must not pair its rows
    same = np.flatnonzero(np.diff(codes[by_code]) == 0)[:2000]
    first, second = by_code[same], by_code[same + 1]
    strangers = rng.choice(by_code, len(second))

    def spread(column: Array, is_category: bool) -> float:
        """How far rows with one value differ, as a share of how far any two rows do."""
        within, between = (np.nan_to_num(np.abs(column[first] - column[rows])) for rows in (second, strangers))
        if is_category:
            within, between = within > 0, between > 0
        return within.sum() / between.sum() if between.any() else np.nan

    others = [other for other in table.columns.names[:WIDE] if other != name]
    spreads = np.array([spread(table[other], other in table.columns.levels) for other in others])
    if (spreads < 0.6).sum() > (spreads >= 0.6).sum():
        return Identifier.ID
    # A patient's age, the outcome, or the order of the file could as well go with a category.
    in_runs = np.count_nonzero(np.diff(codes)) < 1.1 * len(sizes)
    hinted = in_runs or sizes.min() == sizes.max() or spread(strata, True) < 0.5 or (spreads < 0.05).sum() > 1
    return Identifier.POSSIBLE_ID if hinted and len(sizes) > len(codes) / 20 else None


def _serial_numbers(table: Table, names: list[str], strata: Array) -> list[str]:
    """Whole numbers that were handed out and not measured, as their order or their spacing shows."""
    rows = len(table)
    if rows < FEWEST_ROWS or not names:
        return []
    # A measurement of few values shows itself in the first rows, which spares sorting a long table.
    names = [name for name in names if len(np.unique(table[name][:MOST_ROWS])) >= min(rows, MOST_ROWS) // 50]
    values = table.values[:, [table.columns.position[name] for name in names]]
    ordered = np.sort(values, axis=0)
    changes = np.diff(ordered, axis=0) > 0
    n_values, span = changes.sum(axis=0) + 1, ordered[-1] - ordered[0] + 1
    # n measurements within a span of n²/30 all differ in fewer than one column in a million.
    crowded = span <= (2 * rows if len(names) > 100 else max(2 * rows, rows**2 / 30))
    by_stratum = np.argsort(strata, kind="stable")
    steps = np.diff(values[by_stratum], axis=0)[np.diff(strata[by_stratum]) == 0]
    in_order = (steps > 0).all(axis=0) | (steps < 0).all(axis=0)
    serial = (n_values == rows) & (crowded | in_order) & (len(steps) >= FEWEST_ROWS / 2)
    # A patient's number on each of several rows: every value comes equally often, or they count up without a gap.
    for column in np.flatnonzero((n_values >= FEWEST_ROWS) & (n_values < rows) & ~np.isnan(span)):
        even = (
            rows % n_values[column] == 0
            and changes[rows // n_values[column] - 1 :: rows // n_values[column], column].all()
        )
        counting = values[0, column] <= 1 and set(np.diff(values[:, column])) == {0, 1}
        serial[column] = even or counting
    return [name for name, is_serial in zip(names, serial, strict=True) if is_serial]
