"""GEO's files: a series matrix, with genes in rows below lines that describe each sample, and a platform's probes."""

import csv
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from cancerdash.data.cells import Cells
from cancerdash.data.columns import Columns
from cancerdash.data.formats.column_types import distinct, typed
from cancerdash.data.formats.delimited import cells_of
from cancerdash.data.formats.layout import genes_in_rows
from cancerdash.data.genes.probes import SYMBOL_HEADINGS
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table
from cancerdash.data.vocabulary import plain
from cancerdash.errors import InputError
from cancerdash.findings import Finding

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"
SOFT = re.compile(r"\^(DATABASE|SERIES|SAMPLE|PLATFORM|DATASET|Annotation)\b|#ID =")
_FIELD = re.compile(r"!Sample_(title|description|source|characteristics)(?:_name)?(?:_ch(\d))?\t")
NO_VALUES = Finding(
    kind="no-values",
    message="The series matrix describes the samples, but has no expression values. For sequencing, GEO keeps "
    "those in a supplementary file: give it together with this one.",
)


def read_series(lines: list[str], layout: Layout) -> Table:
    """With no expression values, as for sequencing, it is a sheet of the samples."""
    marks = {line.strip(): number for number, line in enumerate(lines) if line.startswith("!series_matrix")}
    if BEGIN not in marks or END not in marks:
        raise InputError(f"it is cut off: there is no line “{END}”. Download it again.")
    layout = layout.changed(decimal=".")
    cells = cells_of([*lines[marks[BEGIN] + 1 : marks[END]], ""], "\t", first_line=marks[BEGIN] + 2)
    accessions = cells[0].texts()[1:] if cells.shape[0] else []
    if not accessions:
        raise InputError("its table names no samples. Download it again.")
    is_sheet = cells.shape[0] < 2
    described = _described(lines[: marks[BEGIN]], len(accessions), with_descriptions=is_sheet)
    names, texts = ["sample", *(name for name, _ in described)], [accessions, *described.values()]
    samples = typed(names, Cells.of(zip(*texts, strict=True)), layout)
    if is_sheet:
        return samples.noted(NO_VALUES)
    matrix = genes_in_rows(cells, layout)
    if len(matrix) < len(samples):  # a sample with no values has no row
        samples = samples.take(np.isin(accessions, matrix.texts(matrix.columns.names[0])))
    names = list(distinct([*samples.columns.names, *matrix.columns.names[1:]]))
    columns = Columns(
        tuple(names), {**matrix.columns.levels, **samples.columns.levels}, frozenset(samples.columns.names)
    )
    values = np.hstack([samples.values, matrix.values[:, 1:]])
    return replace(samples, values=values, columns=columns, turned=True).noted(*matrix.findings)


def _described(lines: list[str], samples: int, with_descriptions: bool) -> dict[tuple[str, int], list[str]]:
    """Each sample's title, source and characteristics, under a name and a number that tells equal names apart.

    A characteristic written as `name: value` may stand on any line. One without a name is known by its line.
    """
    columns: dict[tuple[str, int], list[str]] = {}
    times_named: list[Counter[str]] = [Counter() for _ in range(samples)]
    for number, line in enumerate(lines):
        match = _FIELD.match(line)
        if not match or (match[1] == "description" and not with_descriptions):
            continue
        field, channel = match[1], "" if match[2] in (None, "1") else f" (channel {match[2]})"
        for sample, text in enumerate(next(csv.reader([line], delimiter="\t"))[1 : samples + 1]):
            name, colon, value = text.partition(":")
            if colon and field == "characteristics":
                name = name.strip() + channel
                times_named[sample][name] += 1
                key = (name, -times_named[sample][name])
            else:
                key, value = (field + channel, number), text
            if value.strip():
                columns.setdefault(key, [""] * samples)[sample] = value
    return columns


def read_platform(lines: list[str]) -> Table:
    """The probes of a platform, and the columns that name their genes. Any other SOFT file is refused."""
    if any(line.startswith(("^SERIES", "^SAMPLE", "^DATASET")) for line in lines):
        raise InputError(
            "it is a GEO SOFT file. Give the series matrix instead: GSE…_series_matrix.txt.gz, on the same page of GEO."
        )
    rows = [line.split("\t") for line in lines if line.strip() and line[0] not in "^!#"]
    if len(rows) < 2:
        raise InputError("it describes a GEO platform, but has no table of probes. Download the full table.")
    wanted = [0] + [at for at, name in enumerate(rows[0]) if any(each.search(plain(name)) for each in SYMBOL_HEADINGS)]
    cells = Cells.of([row[at] if at < len(row) else "" for at in wanted] for row in rows)
    return typed(cells[0].texts(), cells[1:], Layout(decimal="."), categorical=range(len(wanted)))
