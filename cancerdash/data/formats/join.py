"""Joining a second file, such as labels, to the first."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.columns import Columns
from cancerdash.data.formats.layout import join_key
from cancerdash.data.genes.matrix import gene_mask
from cancerdash.data.infer.patients import patient_stem
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.words import count

MOST_WORDS = 20  # of an id, when a part of it is looked for


def joined(main: Table, extra: Table) -> Table:
    """`main` with the columns of `extra`, matched by id or, where one of them has no ids, by order."""
    own, other = _id_columns(main), _id_columns(extra)
    if own and other:
        rows, key, message = _matched(main, own, extra, other)
    elif len(main) == len(extra):
        rows, key, message = np.arange(len(main)), None, f"“{extra.name}” was joined by the order of its rows."
    else:
        raise InputError(
            f"“{main.name}” has {count(len(main), 'sample')} and “{extra.name}” has {len(extra):,}, and they share "
            "no ids. Give both a column of sample ids, or the same samples in the same order."
        )
    added = [name for name in extra.columns.names if name != key]
    renamed = {name: f"{name} ({extra.name})" if name in main.columns.position else name for name in added}
    values = np.column_stack(
        [np.where(rows >= 0, extra[name][rows], np.nan) for name in added] or [np.empty((len(main), 0))]
    )
    levels = {renamed[name]: extra.columns.levels[name] for name in added if name in extra.columns.levels}
    target = extra.hints.target or (added[0] if len(added) == 1 else None)
    drop = (*main.hints.drop, *(renamed[name] for name in extra.hints.drop if name in renamed))
    hints = main.hints.changed(drop=drop, target=renamed.get(target or "", main.hints.target))
    clinical = {*_clinical(main), *(renamed[name] for name in _clinical(extra) if name in renamed)}
    unread = {
        renamed[name]: {row: texts[rows[row]] for row in np.flatnonzero(np.isin(rows, list(texts))).tolist()}
        for name, texts in extra.unread.items()
        if name in renamed
    }
    return replace(
        main,
        values=np.hstack([main.values, values]),
        columns=Columns(
            (*main.columns.names, *renamed.values()), {**main.columns.levels, **levels}, frozenset(clinical)
        ),
        hints=hints,
        findings=(*main.findings, *extra.findings, Finding(kind="layout", message=message)),
        questions=(*main.questions, *extra.questions),
        turned=main.turned or extra.turned,
        unread={**main.unread, **unread},
        units={**main.units, **{renamed[name]: unit for name, unit in extra.units.items() if name in renamed}},
    )


def _clinical(table: Table) -> Collection[str]:
    """Beside a matrix of genes, all of a narrow file is clinical."""
    return table.columns.clinical if gene_mask(table).any() else table.columns.names


def _id_columns(table: Table) -> dict[str, list[str]]:
    """The columns that could be keys, as keys."""
    found = {}
    for name, plain in table.plain.items():
        if vocabulary.names_an_id(plain) or len(table.columns.levels.get(name, ())) > 0.9 * len(table):
            found[name] = [join_key(text) if text else " " for text in table.texts(name)]
    return found


def _matched(
    main: Table, own: dict[str, list[str]], extra: Table, other: dict[str, list[str]]
) -> tuple[Array, str, str]:
    """For each row of `main` its row in `extra`, or -1; the key column of `extra`; and what was done."""

    def rows_for(pair: tuple[str, str]) -> Array:
        row_of = _places(other[pair[1]])
        return np.array([row_of.get(key, row_of.get(patient_stem(key), -1)) for key in own[pair[0]]])

    pairs = [(a, b) for a in own for b in other]
    matches = [(pair, rows_for(pair)) for pair in pairs]
    if all((rows < 0).mean() > 0.5 for _, rows in matches):
        matches += [(pair, _loosely(own[pair[0]], other[pair[1]])) for pair in pairs]
    pair, rows = max(matches, key=lambda match: len(set(match[1]) - {-1}))
    if (rows < 0).all():
        raise InputError(
            f"No id in “{extra.name}” (such as “{extra.texts(pair[1])[0]}”) is in “{main.name}” (such as "
            f"“{main.texts(pair[0])[0]}”). Spell the ids alike, or remove them from one file to join by order."
        )
    for key, times in Counter(other[pair[1]]).items():
        twins = extra.values[[each == key for each in other[pair[1]]]] if times > 1 and key != " " else None
        if twins is not None and not np.array_equal(twins[1:], twins[:-1], equal_nan=True):
            shown = extra.texts(pair[1])[other[pair[1]].index(key)]
            raise InputError(f"“{extra.name}” has {times} different rows for “{shown}”. Keep one row for each id.")
    return (
        rows,
        pair[1],
        f"“{extra.name}” was joined by “{pair[1]}”: {(rows >= 0).sum():,} of {len(main):,} rows match.",
    )


def _places(keys: list[str]) -> dict[str, int]:
    return {key: row for row, key in enumerate(keys) if key != " "}


def _loosely(own: list[str], other: list[str]) -> Array:
    """For each own id, the row of the other that is part of it, or that it is part of: `s1` and `gsm101-s1-counts`."""
    own_places, other_places = _places(own), _places(other)
    rows = np.array([_contained(key, other_places) for key in own])
    holders = [_contained(key, own_places) for key in other]
    times = Counter(holders)
    for row, held in enumerate(holders):
        if held >= 0 and times[held] == 1 and rows[held] < 0:
            rows[held] = row
    return rows


def _contained(key: str, places: Mapping[str, int]) -> int:
    """The place of the longest run of a key's words that is an id, or -1. A bare number might be anything."""
    words = key.split("-")[:MOST_WORDS]
    for length in range(len(words), 0, -1):
        runs = {"-".join(words[start : start + length]) for start in range(len(words) - length + 1)}
        if found := [run for run in runs if run in places and not run.isdigit()]:
            return places[found[0]] if len(found) == 1 else -1
    return -1
