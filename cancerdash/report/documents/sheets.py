"""Tables as CSV and Excel files, in which text stays text."""

import io
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

from cancerdash.errors import InputError

MOST_EXCEL_ROWS = 1_048_575
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def csv_bytes(frame: "DataFrame") -> bytes:
    """A spreadsheet runs a cell that starts with =, +, - or @, so such text gets the apostrophe that marks text."""
    safe = frame.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].map({text: _as_text(text) for text in safe[column].unique()})
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode("utf-8-sig")


def _as_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def excel_bytes(frame: "DataFrame") -> bytes:
    import xlsxwriter

    if len(frame) > MOST_EXCEL_ROWS:
        raise InputError(f"Excel holds at most {MOST_EXCEL_ROWS:,} rows. Save them as CSV.")
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        # Cell by cell and by type, since the general `write` takes some texts for formulas or links.
        for column, (name, values) in enumerate(frame.items()):
            sheet.write_string(0, column, name)
            for row, value in enumerate(values.tolist(), 1):
                if value != "" and value == value:
                    (sheet.write_string if isinstance(value, str) else sheet.write_number)(row, column, value)
        sheet.freeze_panes(1, 0)
    return file.getvalue()
