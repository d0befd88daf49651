"""Stacking files that have the same columns: a file a site, a batch or a sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cancerdash.data import vocabulary
from cancerdash.data.cells import Cells
from cancerdash.data.columns import Columns
from cancerdash.data.formats.column_types import distinct, typed
from cancerdash.data.genes.names import sample_names
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding, Question
from cancerdash.words import count, listing, quoted

SAME_COLUMNS = 0.75  # files are stacked when this share of their columns is common to both


def belong_together(one: Table, other: Table) -> bool:
    if one.columns.names == other.columns.names:
        return True
    own, others = ({name.casefold() for name in table.columns.names} for table in (one, other))
    return len(own & others) >= SAME_COLUMNS * max(len(own), len(others))


def stacked(tables: Sequence[Table], layout: Layout) -> Table:
    """The rows of all, with a column that names each one's file. A column that a file lacks has gaps there."""
    if len(tables) == 1:
        return tables[0]
    tables = _spelled_alike(tables)
    names = tuple(dict.fromkeys(name for table in tables for name in table.columns.names))
    files = distinct(sample_names([table.name for table in tables]))
    file_of = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    one_a_sample = all(table.turned and len(table) == 1 and not table.columns.levels for table in tables)
    source = distinct([*names, "sample" if one_a_sample else "file"])[-1]

    columns = Columns((*names, source))
    values = np.full((len(file_of), len(columns)), np.nan)
    for number, table in enumerate(tables):
        values[np.ix_(file_of == number, [columns.position[name] for name in table.columns.names])] = table.values
    values[:, -1] = file_of
    repeating = _ids_in_several_files(tables, names)
    separate = [name for name in repeating if layout.file_ids == "separate" or not _names_a_patient(name)]
    levels, findings = {source: files}, [finding for table in tables for finding in table.findings]
    for name in names:
        if name in separate or any(name in table.columns.levels for table in tables):
            column = _typed_anew(tables, name, [f"{file}: " if name in separate else "" for file in files])
            values[:, columns.position[name]] = column.values[:, 0]
            levels |= column.columns.levels
            findings += column.findings

    first = tables[0]
    asked = [name for name in repeating if _names_a_patient(name) and not layout.file_ids]
    return replace(
        first,
        name=f"{first.name} and {len(tables) - 1:,} more",
        values=values,
        columns=replace(columns, levels=levels, clinical=first.columns.clinical | {source}),
        hints=first.hints if one_a_sample else first.hints.changed(drop=(*first.hints.drop, source)),
        findings=(*{finding.message: finding for finding in findings}.values(), _what_was_done(tables, names, source)),
        questions=(*(question for table in tables for question in table.questions), *map(_same_patients, asked[:1])),
        blanks=(),
        unread=_unread(tables),
        units=_common_units(tables),
    )


def _spelled_alike(tables: Sequence[Table]) -> list[Table]:
    """With the first file's capitals in every heading."""
    first = tables[0].columns
    spelling = {name.casefold(): name for name in first.names}
    alike = []
    for table in tables:
        columns = table.columns
        if columns.names != first.names:
            names = distinct(
                name if name in first.position else spelling.get(name.casefold(), name) for name in columns.names
            )
            levels = {names[columns.position[name]]: each for name, each in columns.levels.items()}
            columns = replace(columns, names=names, levels=levels)
        alike.append(replace(table, columns=columns))
    return alike


def _texts(table: Table, name: str) -> list[str]:
    return table.texts(name) if name in table.columns.position else [""] * len(table)


def _typed_anew(tables: Sequence[Table], name: str, prefixes: Sequence[str]) -> Table:
    """A column of all the files together, since a small file may have too few numbers to show that it is numeric."""
    texts = (
        text and prefix + text for table, prefix in zip(tables, prefixes, strict=True) for text in _texts(table, name)
    )
    in_all = all(name in table.columns.levels for table in tables)
    return typed(
        [name], Cells.of([text] for text in texts), Layout(decimal="."), {0} if in_all or any(prefixes) else ()
    )


def _names_a_patient(name: str) -> bool:
    plain = vocabulary.plain(name)
    return bool(vocabulary.PATIENT.search(plain)) or plain == "id"


def _ids_in_several_files(tables: Sequence[Table], names: Sequence[str]) -> list[str]:
    """The columns of patients' ids, or of row numbers, in which two files have the same value."""
    patients = [name for name, plain in tables[0].plain.items() if plain and _names_a_patient(name)]
    numbered = all(len(table) > 5 and (np.diff(table.values[:, 0]) == 1).all() for table in tables)
    found = []
    for name in dict.fromkeys([*names[:1], *patients] if numbered else patients):
        ids = [set(_texts(table, name)) - {""} for table in tables]
        if len(set().union(*ids)) < sum(map(len, ids)):
            found.append(name)
    return found


def _same_patients(name: str) -> Question:
    return Question(
        about="patient",
        message=f"Some values of “{name}” are in more than one file. Are they the same patient?",
        option="file_ids",
        answers=(
            Answer(
                label="The same patient",
                evidence="As when the files are visits or years.",
                options={"file_ids": "shared"},
            ),
            Answer(
                label="Different patients",
                evidence="As when each site numbers its own.",
                options={"file_ids": "separate"},
            ),
        ),
    )


def _common_units(tables: Sequence[Table]) -> dict[str, str]:
    units: dict[str, str] = {}
    for table in tables:
        for name, unit in table.units.items():
            if units.setdefault(name, unit) != unit:
                raise InputError(
                    f"“{name}” is in {unit} in “{table.name}”, but in {units[name]} elsewhere. Use one unit."
                )
    return units


def _what_was_done(tables: Sequence[Table], names: Sequence[str], source: str) -> Finding:
    sizes = listing((f"“{table.name}” ({count(len(table), 'row')})" for table in tables), most=4)
    message = (
        f"Stacked {len(tables):,} files with the same columns: {sizes}. The column “{source}” says which is which."
    )
    uneven = [table for table in tables if len(table.columns) < len(names)]
    if lacking := [name for name in names if any(name not in table.columns.position for table in uneven)]:
        message += f" Not every file has {quoted(lacking)}; the rows of the others have gaps there."
    return Finding(kind="layout", message=message)


def _unread(tables: Sequence[Table]) -> dict[str, dict[int, str]]:
    unread: dict[str, dict[int, str]] = {}
    above = 0
    for table in tables:
        for name, texts in table.unread.items():
            unread.setdefault(name, {}).update({above + row: text for row, text in texts.items()})
        above += len(table)
    return unread
