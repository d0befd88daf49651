"""A GEO series matrix: genes in rows, below lines that describe each sample."""

import csv
from dataclasses import replace

from cancerdash.data.cells import Cells
from cancerdash.data.formats.delimited import cells_of
from cancerdash.data.formats.join import joined
from cancerdash.data.formats.layout import genes_in_rows
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table, typed
from cancerdash.errors import InputError

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"


def read(lines: list[str]) -> Table:
    marks = {line.strip(): number for number, line in enumerate(lines) if line.startswith("!series_matrix")}
    if BEGIN not in marks or END not in marks:
        raise InputError(f"it is cut off: there is no line “{END}”. Download it again.")
    cells = cells_of([*lines[marks[BEGIN] + 1 : marks[END]], ""], "\t", first_line=marks[BEGIN] + 2)
    if cells.shape[0] < 2:
        raise InputError("it holds no expression values. For sequencing, GEO keeps those in a supplementary file.")
    matrix = genes_in_rows(cells, Layout(decimal="."))
    described = _described(lines[: marks[BEGIN]], len(matrix))
    described = {"sample": matrix.texts(matrix.columns.names[0]), **described}
    samples = typed(list(described), Cells.of(zip(*described.values(), strict=True)), ".")
    table = joined(matrix, replace(samples, name="the sample lines"))
    return replace(table, findings=samples.findings)


def _described(lines: list[str], samples: int) -> dict[str, list[str]]:
    """Each sample's title, source and characteristics. A characteristic may stand on any line, as `name: value`."""
    columns: dict[str, list[str]] = {}
    wanted = ("!Sample_title", "!Sample_source_name_ch1", "!Sample_characteristics")
    for field, *texts in csv.reader((line for line in lines if line.startswith(wanted)), delimiter="\t"):
        for sample, text in enumerate(texts[:samples]):
            name, colon, value = text.partition(":")
            if not colon or "characteristics" not in field:
                name, value = field.split("_")[1], text
            if value.strip():
                columns.setdefault(name.strip(), [""] * samples)[sample] = value
    return columns
