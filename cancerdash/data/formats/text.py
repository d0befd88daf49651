"""Text files: plain tables, and the formats that put something of their own above one."""

import re
from collections.abc import Sequence

from bs4 import UnicodeDammit

from cancerdash.data.formats import arff, geo, gsea, sequencing
from cancerdash.data.formats.delimited import cells_of
from cancerdash.data.formats.layout import arranged
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table
from cancerdash.errors import InputError


def read(data: bytes, layout: Layout, companions: Sequence[Table]) -> Table:
    lines = _lines_of(data)
    opening = next((line.strip() for line in lines if line.strip() and not line.lstrip().startswith("%")), "")
    if opening.lower().startswith("@relation"):
        return arff.read(lines, layout)
    if opening.startswith(("!Series_", "!Sample_")):
        return geo.read_series(lines, layout)
    if geo.SOFT.match(opening):
        return geo.read_platform(lines)
    if re.fullmatch(r"#1\.[23]", opening):
        return gsea.read_gct(lines, layout)
    if len(lines) > 2 and re.fullmatch(r"\d+\s+\d+\s+1", opening) and lines[1].startswith("#"):
        return gsea.read_cls(lines, layout)
    if (sample := sequencing.read(lines, layout)) is not None:
        return sample
    cells = cells_of(lines)
    del lines  # as large as the file
    return arranged(cells, layout, companions)


def _lines_of(data: bytes) -> list[str]:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("it is not text, nor a kind of table that is known here. Save it as CSV or Excel.")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return text.rstrip("\x1a").split("\n")
