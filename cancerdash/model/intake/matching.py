"""New patients, matched to the columns and categories that a model was trained on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import Cells, spelled
from cancerdash.data.checks.tables import LARGEST
from cancerdash.data.columns import Columns
from cancerdash.data.infer.identifiers import identifiers
from cancerdash.data.read import Data, table_of
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table, level_key, typed
from cancerdash.errors import InputError
from cancerdash.model.names import matching
from cancerdash.model.rows import NO_FEATURES, Rows
from cancerdash.words import count, quoted


def table_for(needs: Columns, data: Sequence[Data], layout: Layout) -> Table:
    """One or two samples do not show the reader that genes are in rows, but the model's names do."""
    table = table_of(data, layout)
    down_the_side = table.columns.levels.get(table.columns.names[0], ())
    if not layout.genes_in and len(needs.position.keys() & down_the_side) > len(needs) / 2:
        return table_of(data, layout.model_copy(update={"genes_in": "rows"}))
    return table


def matched(needs: Columns, table: Table) -> Rows:
    """The table's rows under the needed columns. One that the table lacks is all gaps."""
    if not len(needs):
        raise InputError(NO_FEATURES)
    found = matching(needs.names, table.columns.names)
    absent = [name for name in needs.names if name not in found]
    if not found:
        raise InputError(
            f"“{table.name}” has none of the columns that the model needs, which are {quoted(absent)}. "
            f"It has {quoted(table.columns.names)}. Check its header, or choose another model."
        )
    values = np.full((len(table), len(needs)), np.nan)
    numeric = [name for name, given in found.items() if name not in needs.levels and given not in table.columns.levels]
    given_at = [table.columns.position[found[name]] for name in numeric]
    values[:, [needs.position[name] for name in numeric]] = table.values[:, given_at]
    unread: dict[int, dict[str, str]] = defaultdict(dict)
    for name in sorted(found.keys() - numeric, key=needs.position.__getitem__):
        codes, texts = table.categories(found[name])
        read = _levels(table, found[name], texts, needs.levels[name]) if name in needs.levels else _numbers(texts)
        values[:, needs.position[name]] = column = np.r_[read, np.nan][codes]
        for row in np.flatnonzero(np.isnan(column) & (codes >= 0)).tolist():
            unread[row][name] = texts[codes[row]]
    for row, position in np.argwhere(np.abs(values) > LARGEST).tolist():
        unread[row][needs.names[position]], values[row, position] = spelled(values[row, position]), np.nan

    measured = {found[name] for name in numeric}
    notes = [
        finding.message
        for finding in table.findings
        if finding.kind == "layout" or measured.intersection(finding.columns)
    ]
    if len(table) > 1 and unread:
        columns = Counter(name for each in unread.values() for name in each)
        notes.append(
            f"{count(len(unread), 'row')} had a category unseen in training, or no usable number, in "
            f"{quoted(name for name, _ in columns.most_common())}. Such a value counts as missing."
        )
    if absent:
        notes.append(f"The data lacks {count(len(absent), 'column')} that the model needs: {quoted(absent)}.")
    id_name = _id_column(table, set(found.values()))
    return Rows(values, table.texts(id_name) if id_name else (), id_name or "id", dict(unread), notes=notes)


def _levels(table: Table, name: str, texts: list[str], levels: tuple[str, ...]) -> Array:
    code = {level_key(level): position for position, level in enumerate(levels)}
    if name not in table.columns.levels:
        # Among a few rows the reader takes categories such as 01 or >50 for numbers, so each is read as it was.
        had_bounds = any(name in finding.columns for finding in table.findings)
        alone = typed(levels, Cells.of([levels]))
        bounds = {level for finding in alone.findings for level in finding.columns}
        numbers = [(alone.texts(each)[0], at) for at, each in enumerate(levels) if had_bounds or each not in bounds]
        times = Counter(text for text, _ in numbers)
        code = {text: at for text, at in numbers if times[text] == 1} | code
    return np.array([code.get(level_key(text), np.nan) for text in texts])


def _numbers(texts: list[str]) -> Array:
    """A few rows with a stray word among them are read as categories, so the numbers are won back here."""
    return Cells.of([texts]).numbers[0] if texts else np.empty(0)


def _id_column(table: Table, features: set[str]) -> str:
    """The column that names the rows: one that looks like an id, or else a first column of distinct words."""
    others = [name for name in table.columns.names[:50] + table.columns.names[50:][-50:] if name not in features]
    found = identifiers(table, others, np.zeros(len(table), int)) if others else {}
    named = [name for name in others if vocabulary.names_an_id(table.plain[name])]
    first = table.columns.names[0]
    distinct = [first] * (first in others and len(table.columns.levels.get(first, ())) == len(table) > 2)
    ids = [*named, *(name for name, what in found.items() if what in ("an id", "a serial number")), *distinct]
    return max(ids, key=lambda name: len(table.categories(name)[1]), default="")


def one_patient(given: Any) -> Table:
    values = dict(given)
    texts = [
        "" if value is None else spelled(value) if isinstance(value, float) else str(value) for value in values.values()
    ]
    if not texts:
        raise InputError("The patient has no values. Give them by the names of the model's columns.")
    table = typed([str(name) for name in values], Cells.of([texts]))
    return Table("the patient", table.values, table.columns, findings=table.findings)
