"""From files to one Table. A format is known by its content, and by its name only where that says nothing."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cancerdash.data.formats import binary, geo, text
from cancerdash.data.formats.column_types import missing_codes
from cancerdash.data.formats.join import joined
from cancerdash.data.formats.stack import belong_together, stacked
from cancerdash.data.genes import probes
from cancerdash.data.genes.matrix import with_genes_marked
from cancerdash.data.genes.names import SUMMARY_ROWS, dates_among
from cancerdash.data.roles import Layout
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.words import quoted

MOST_FILES, MOST_JOINED = 2_000, 4
FORMATS = "CSV, TSV, Excel, ARFF, Orange, GCT, GEO series matrix, SPSS, Stata, Parquet or MATLAB"
NOT_TABLES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"{\\rtf": "a document",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
    b'{"': "a JSON file",
    b"[{": "a JSON file",
}


def read_table(sources: Sequence[Source], layout: Layout | None = None) -> Table:
    """Files with the same columns are stacked, a file of probes names the genes, and the rest are joined."""
    layout = layout or Layout()
    given = [source for source in sources if source.name not in (layout.annotation, *layout.shared_with)]
    files = [file for source in given for file in source.unpacked()]
    if not 0 < len(files) <= MOST_FILES:
        raise InputError(f"Give from one file to {MOST_FILES:,}, not {len(files):,}.")
    groups, annotation = _sorted_out(files, layout)
    if len(groups) > MOST_JOINED:
        raise InputError(
            f"These are {len(groups):,} different tables, and at most {MOST_JOINED} can be joined. "
            "To stack files, give them the same columns."
        )
    table, *extras = sorted((stacked(group, layout) for group in groups), key=lambda table: -table.values.size)
    if not extras and geo.NO_VALUES in table.findings:
        raise InputError(geo.NO_VALUES.message)
    for extra in extras:
        table = joined(table, extra)
    table = replace(
        table,
        findings=tuple(finding for finding in table.findings if finding != geo.NO_VALUES),
        files=tuple(source.sample or source.name for source in given),
    )
    return _finished(table, layout, sources, annotation)


def read_frame(frame: Any, layout: Layout | None = None) -> Table:
    """A pandas DataFrame, with a patient a row."""
    layout = layout or Layout()
    return _finished(binary.from_frame(frame, layout), layout, [], None)


def _sorted_out(files: Sequence[Source], layout: Layout) -> tuple[list[list[Table]], Table | None]:
    """The files' tables, grouped by their columns and in the order given; and the one that lists probes, if any."""
    largest = max(files, key=lambda file: (not _is_platform(file), len(file.read())))
    by_column = layout.changed(sheet=None, genes_in="columns")
    tables = {file: _read(file, by_column) for file in files if file is not largest}
    main = _read(largest, layout, list(tables.values())[:MOST_JOINED])
    genes = probes.genes_of(main) if tables else []
    annotation = None
    for file, table in list(tables.items()):
        if table.turned or len(table) < len(genes) / 2 or not genes:
            continue
        listing, listed = probes.probe_column(table, genes)
        if listed < len(genes) / 2:
            continue
        # It has the same genes down its side: it names them, or it holds more samples.
        if probes.gene_column(table, listing) and len(table.columns) - len(table.columns.levels) < MOST_JOINED:
            annotation = tables.pop(file)
        else:
            tables[file] = _read(file, by_column.changed(genes_in="rows"))
    tables[largest] = main
    groups: list[list[Table]] = []
    for table in (tables[file] for file in files if file in tables):
        group = next((group for group in groups if belong_together(group[0], table)), None)
        if group is None:
            groups.append([table])
        else:
            group.append(table)
    return groups, annotation


def _is_platform(file: Source) -> bool:
    return bool(geo.SOFT.match(file.read()[:20].decode("latin-1")))


def _finished(table: Table, layout: Layout, sources: Sequence[Source], annotation: Table | None) -> Table:
    """What is done once the rows and columns of all files are together."""
    for name in (*layout.categorical, *layout.numeric, *missing_codes(layout)):
        table.find(name)
    if both := set(layout.categorical) & set(layout.numeric):
        raise InputError(f"{quoted(sorted(both))} cannot be both numbers and categories. Choose one.", "numeric")
    if layout.annotation:
        annotation = _beside(layout.annotation, sources)
    table = _with_genes_tidied(table, layout, annotation)
    if layout.shared_with:
        table = probes.shared_with(table, [_beside(name, sources) for name in layout.shared_with])
    return replace(table, layout=layout)


def _with_genes_tidied(table: Table, layout: Layout, annotation: Table | None) -> Table:
    if summaries := sorted(SUMMARY_ROWS.intersection(probes.genes_of(table))):
        message = f"Left out {quoted(summaries)}: they count reads that belong to no gene."
        table = probes.without(table, summaries).noted(Finding(kind="layout", message=message))
    table = with_genes_marked(table)
    if annotation is not None:
        table = probes.annotated(table, annotation)
    elif layout.repeated_genes != "apart":
        table = probes.with_repeats_merged(table)
    return table.noted(*dates_among(probes.genes_of(table)))


def _beside(name: str, sources: Sequence[Source]) -> Table:
    """The file that an option names: one of the sources, or else a path."""
    source = next((source for source in sources if source.name == name), Source(Path(name).name, Path(name)))
    return _read(max(source.unpacked(), key=lambda file: len(file.read())), Layout(genes_in="columns", decimal="."))


def _read(file: Source, layout: Layout, companions: Sequence[Table] = ()) -> Table:
    data = file.read()
    try:
        for magic, what in NOT_TABLES.items():
            if data.startswith(magic):
                raise InputError(f"it is {what}, not a table. Give a {FORMATS} file.")
        reader = binary.reader_for(data, file.suffix) or text.read
        table = reader(data, layout, companions)
        if not len(table) and not table.blanks:
            raise InputError("it has no rows.")
    except InputError as error:
        raise InputError(f"Cannot read “{file.name}”: {str(error)[0].lower()}{str(error)[1:]}", error.option) from None
    return replace(table, name=file.name)
