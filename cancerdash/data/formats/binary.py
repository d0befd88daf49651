"""Tables from workbooks and the files of statistics programs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from cancerdash.data.cells import BLANK, PLAIN, Cells
from cancerdash.data.formats import parsers
from cancerdash.data.formats.column_types import typed
from cancerdash.data.formats.layout import arranged
from cancerdash.data.isolation import run_isolated
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.source import ZIP
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.words import quoted

Reader = Callable[[bytes, Layout, Sequence[Table]], Table]


def reader_for(data: bytes, suffix: str) -> Reader | None:
    formats: list[tuple[Reader, bytes | tuple[bytes, ...], str | None]] = [
        (_workbook, (ZIP, b"\xd0\xcf\x11\xe0"), None),
        (_spss, (b"$FL2", b"$FL3"), None),
        (_parquet, b"PAR1\x15", None),
        # Older Stata and MATLAB files start with no mark of their own.
        (_stata, b"<stata_dta>", ".dta"),
        (_matlab, b"MATLAB ", ".mat"),
    ]
    marked = [read for read, mark, _ in formats if data.startswith(mark)]
    named = [read for read, _, ending in formats if suffix == ending and b"\0" in data[:512]]
    return next(iter(marked + named), None)


def _damaged(kind: str) -> str:
    return f"it is not a whole {kind} file: it is cut off, damaged, locked, far too large or of another kind."


def _workbook(data: bytes, layout: Layout, companions: Sequence[Table]) -> Table:
    rows, name, names = run_isolated(parsers.sheet, data, layout.sheet, otherwise=_damaged("Excel"))
    table = arranged(Cells.of([_text(cell) for cell in row] for row in rows), layout, companions)
    others = [other for other in names if other != name]
    if others and not layout.sheet:
        message = f"The largest sheet, “{name}”, was read. The workbook also has {quoted(others)}."
        table = replace(table, findings=(Finding(kind="layout", message=message), *table.findings))
    return replace(table, sheets=(name, *others))


def _text(cell: Any) -> str:
    # With an exponent, a true number is never taken for one that has a thousands mark.
    return f"{cell:.16e}" if isinstance(cell, float | Decimal) else str(cell)


def _spss(data: bytes, layout: Layout, companions: Sequence[Table]) -> Table:
    return _from_frame(run_isolated(parsers.labelled_frame, data, "SPSS", otherwise=_damaged("SPSS")), layout)


def _stata(data: bytes, layout: Layout, companions: Sequence[Table]) -> Table:
    return _from_frame(run_isolated(parsers.labelled_frame, data, "Stata", otherwise=_damaged("Stata")), layout)


def _parquet(data: bytes, layout: Layout, companions: Sequence[Table]) -> Table:
    frame = run_isolated(parsers.parquet_frame, data, otherwise=_damaged("Parquet"))
    return _from_frame(frame.rename(columns={"__index_level_0__": "index"}), layout)


def from_frame(frame: Any, layout: Layout) -> Table:
    """A pandas DataFrame as a Table. An index that says more than the row's position becomes a column."""
    unnamed_count = frame.index.names == [None] and frame.index.dtype.kind == "i"
    return replace(_from_frame(frame if unnamed_count else frame.reset_index(), layout), name="table")


def _from_frame(frame: Any, layout: Layout) -> Table:
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
    cells = Cells.blank(*frame.shape)
    numbers = frame.loc[:, numeric].to_numpy(float, na_value=np.nan)
    cells.numbers[:, numeric] = np.where(np.isfinite(numbers), numbers, np.nan)
    cells.kinds[:, numeric] = np.where(np.isfinite(numbers), PLAIN, BLANK)
    others = frame.loc[:, ~numeric].astype(object)
    if others.size:
        worded = Cells.of([_text(cell) for cell in row] for row in others.where(others.notna(), "").to_numpy())
        cells.numbers[:, ~numeric], cells.kinds[:, ~numeric] = worded.numbers, worded.kinds
        cells = replace(cells, words=worded.words)
    categorical = {i for i, dtype in enumerate(frame.dtypes) if dtype.name == "category"}
    return typed([str(name).strip() for name in frame.columns], cells, layout, categorical)


def _matlab(data: bytes, layout: Layout, companions: Sequence[Table]) -> Table:
    """The largest matrix, with every vector that has one value for each of its samples."""
    import pandas as pd

    arrays = run_isolated(parsers.matlab_arrays, data, otherwise=_damaged("MATLAB"))
    matrices = [each for each in arrays.values() if each.ndim == 2 and each.dtype.kind in "biuf"]
    if not matrices:
        raise InputError("it holds no matrix of numbers.")
    matrix = max(matrices, key=np.size)
    vectors = {name: each for name, each in arrays.items() if each.ndim == 1}
    labelled = {len(each) for each in vectors.values() if len(set(map(str, each))) <= len(each) / 2}
    if layout.genes_in == "rows" or (not layout.genes_in and len(matrix) not in labelled and len(matrix.T) in labelled):
        matrix = matrix.T
    names = next(
        (v for v in vectors.values() if v.dtype.kind in "OU" and len(v) == matrix.shape[1] != len(matrix)), None
    )
    frame = pd.DataFrame(
        matrix.astype(float), columns=[f"x{i + 1}" for i in range(matrix.shape[1])] if names is None else names
    )
    beside = pd.DataFrame({name: each for name, each in vectors.items() if len(each) == len(matrix)})
    table = _from_frame(pd.concat([frame, beside], axis=1), layout)
    return replace(table, hints=Roles(target=table.columns.names[-1])) if beside.shape[1] == 1 else table
