"""What each library finds in a binary file. These run apart, where any failure counts as damage, so they do no more."""

import io
from typing import Any

import numpy as np

from cancerdash.data.cells import check_size
from cancerdash.errors import InputError, unknown


def sheet(data: bytes, wanted: str | None) -> tuple[list[list[Any]], str, list[str]]:
    """The rows and name of the wanted sheet, or else of the largest, and the names of all."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None and wanted not in names:
        raise unknown("sheet", wanted, names)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in ([wanted] if wanted else names))
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    check_size(largest.height, largest.width)
    return largest.to_python(), largest.name, names


def labelled_frame(data: bytes, kind: str) -> Any:
    """An SPSS or Stata file, with labels in place of the codes that have them."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "SPSS" else pyreadstat.read_dta
    _, declared = read(io.BytesIO(data), metadataonly=True)
    check_size(declared.number_rows or 0, declared.number_columns)
    return read(io.BytesIO(data), apply_value_formats=True, formats_as_category=False)[0]


def parquet_frame(data: bytes) -> Any:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(data))
    check_size(file.metadata.num_rows, file.metadata.num_columns)
    table = file.read()
    table.validate(full=True)  # pandas keeps Arrow's text as it is, and would meet damage only later
    return table.to_pandas(ignore_metadata=True)


def matlab_arrays(data: bytes) -> dict[str, Any]:
    """By name, with those one level down in a struct."""
    from scipy.io import loadmat, whosmat
    from scipy.sparse import issparse

    if data.startswith(b"MATLAB 7.3"):
        raise InputError("it is in MATLAB's version 7.3 format. Save it with save(…, '-v7').")
    for _, shape, _ in whosmat(io.BytesIO(data)):
        check_size(shape[0], int(np.prod(shape[1:])))
    stored = loadmat(io.BytesIO(data), simplify_cells=True)
    stored |= {name: each for struct in stored.values() if isinstance(struct, dict) for name, each in struct.items()}
    arrays = {name: each for name, each in stored.items() if hasattr(each, "ndim")}
    return {name: each.toarray().squeeze() if issparse(each) else each for name, each in arrays.items()}
