"""New patients, matched to the columns and categories that a model was trained on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import Cells, spelled
from cancerdash.data.columns import Columns
from cancerdash.data.formats.column_types import typed
from cancerdash.data.genes.probes import repeats_among
from cancerdash.data.infer.identifiers import identifiers
from cancerdash.data.read import Data, table_of
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table, level_key
from cancerdash.errors import InputError
from cancerdash.model.intake.recoding import columns_for, recoded
from cancerdash.model.rows import Recoding, Rows


def table_for(trained: Columns, needs: Columns, data: Sequence[Data], layout: Layout) -> Table:
    """One or two samples do not show the reader that genes are in rows, but the model's names do."""
    if isinstance(data[0], Table):
        return data[0]
    if isinstance(data[0], Mapping) or getattr(data[0], "ndim", 0) == 1:  # or a pandas Series
        return _one_patient(data[0])
    if repeats_among(list(compress(trained.names, trained.genes))):  # then training kept a gene's rows apart
        layout = layout.changed(repeated_genes="apart")
    table = table_of(data, layout)
    down_the_side = table.columns.levels.get(table.columns.names[0], ())
    if not layout.genes_in and len(needs.position.keys() & down_the_side) > len(needs) / 2:
        return table_of(data, layout.model_copy(update={"genes_in": "rows"}))
    return table


def matched(columns: Columns, table: Table, recoding: Recoding) -> Rows:
    """The table's rows under these columns of a model. One that the table lacks is all gaps, and is `unmatched`."""
    found = columns_for(columns.names, table, recoding)
    worded = {*columns.levels, *recoding.values}
    numeric = [name for name, given in found.items() if name not in worded and given not in table.columns.levels]
    values = np.full((len(table), len(columns)), np.nan)
    given_at = [table.columns.position[found[name]] for name in numeric]
    values[:, [columns.position[name] for name in numeric]] = table.values[:, given_at]
    unread: dict[int, dict[str, str]] = defaultdict(dict)
    for name in sorted(found.keys() - numeric, key=columns.position.__getitem__):
        codes, texts = table.categories(found[name])
        texts = recoded(texts, recoding.values.get(name, {}))
        read = _levels(table, found[name], texts, columns.levels[name]) if name in columns.levels else _numbers(texts)
        values[:, columns.position[name]] = column = np.r_[read, np.nan][codes]
        for row in np.flatnonzero(np.isnan(column) & (codes >= 0)).tolist():
            if texts[codes[row]]:
                unread[row][name] = texts[codes[row]]
    for name, given in found.items():
        for row, text in table.unread.get(given, {}).items():
            unread[row][name] = text
    for name in recoding.factors.keys() & found:
        values[:, columns.position[name]] *= recoding.factors[name]

    measured = {found[name] for name in numeric}
    notes = [each.message for each in table.findings if each.kind == "layout" or measured.intersection(each.columns)]
    id_name = _id_column(table, set(found.values()))
    absent = [name for name in columns.names if name not in found]
    ids = table.texts(id_name) if id_name else ()
    return Rows(values, ids, id_name or "id", dict(unread), notes=notes, unmatched=absent)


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


def _one_patient(given: Any) -> Table:
    values = dict(given)
    texts = [
        "" if value is None else spelled(value) if isinstance(value, float) else str(value) for value in values.values()
    ]
    if not texts:
        raise InputError("The patient has no values. Give them by the names of the model's columns.")
    table = typed([str(name) for name in values], Cells.of([texts]))
    return replace(table, name="the patient")
