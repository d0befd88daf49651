"""From files to one Table. A format is known by its content, and by its name only where that says nothing."""

from collections.abc import Sequence
from dataclasses import replace

from cancerdash.data.formats import binary, text
from cancerdash.data.formats.join import joined
from cancerdash.data.roles import Layout
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.errors import InputError

MOST_FILES = 4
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
    """The largest file, with the others joined to it."""
    layout = layout or Layout()
    files = [file for source in sources for file in source.unpacked()]
    if not 0 < len(files) <= MOST_FILES:
        raise InputError(f"Give one table, and at most {MOST_FILES - 1} more to join to it, not {len(files):,} files.")
    main, *others = sorted(files, key=lambda file: -len(file.read()))
    extras = [_read(file, Layout(decimal=layout.decimal, genes_in="columns"), None) for file in others]
    table = _read(main, layout, extras[0] if extras else None)
    for extra in extras:
        table = joined(table, extra)
    return replace(table, files=tuple(source.sample or source.name for source in sources), layout=layout)


def _read(file: Source, layout: Layout, companion: Table | None) -> Table:
    data = file.read()
    try:
        for magic, what in NOT_TABLES.items():
            if data.startswith(magic):
                raise InputError(f"it is {what}, not a table. Give a {FORMATS} file.")
        reader = binary.reader_for(data, file.suffix) or text.read
        table = reader(data, layout, companion)
        if not len(table) and not table.blanks:
            raise InputError("it has no rows.")
    except InputError as error:
        raise InputError(f"Cannot read “{file.name}”: {str(error)[0].lower()}{str(error)[1:]}") from None
    return replace(table, name=file.name)
