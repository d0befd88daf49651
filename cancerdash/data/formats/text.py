"""Text files: plain tables, and the formats that put something of their own above one."""

import re
from dataclasses import replace

from bs4 import UnicodeDammit

from cancerdash.data.cells import Cells
from cancerdash.data.formats import arff, geo
from cancerdash.data.formats.delimited import cells_of
from cancerdash.data.formats.layout import arranged, genes_in_rows
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table, typed
from cancerdash.errors import InputError

_ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time", ""}
_ORANGE_FLAGS = {"c", "class", "m", "meta", "i", "ignore", "w", "weight"}


def read(data: bytes, layout: Layout, companion: Table | None) -> Table:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("it is not text, nor a kind of table that is known here. Save it as CSV or Excel.")
    lines = text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    del text
    opening = next((line.strip() for line in lines if line.strip() and not line.startswith("%")), "")
    if opening.lower().startswith("@relation"):
        return arff.read(lines)
    if opening.startswith(("!Series_", "!Sample_")):
        return geo.read(lines)
    if re.fullmatch(r"#1\.[23]", opening):
        return _gct(lines, layout)
    if len(lines) > 2 and re.fullmatch(r"\d+\s+\d+\s+1", opening) and lines[1].startswith("#"):
        return _cls(lines)
    if len(lines) > 3 and _is_orange(lines):
        return _orange(lines, layout)
    return arranged(cells_of(lines), layout, companion)


def _gct(lines: list[str], layout: Layout) -> Table:
    """Version 1.2, or 1.3 with its rows and columns of annotations."""
    sizes = [int(size) for size in re.findall(r"\d{1,9}", "".join(lines[1:2]))]
    if len(sizes) not in (2, 4):
        raise InputError("its second line should give the numbers of genes and samples.")
    genes, samples, gene_notes, sample_notes = sizes if len(sizes) == 4 else (*sizes, 1, 0)
    cells = cells_of(lines[2:], "\t", first_line=3)
    if cells.shape != (1 + sample_notes + genes, 1 + gene_notes + samples):
        raise InputError(
            f"it is cut off or was edited: it does not hold the {genes:,} genes and {samples:,} samples it declares."
        )
    return genes_in_rows(cells[:, [0, *range(1 + gene_notes, cells.shape[1])]], layout)


def _cls(lines: list[str]) -> Table:
    names, labels = lines[1].removeprefix("#").split(), " ".join(lines[2:]).split()
    if len(labels) != int(lines[0].split()[0]):
        raise InputError(f"it declares {lines[0].split()[0]} samples but has {len(labels):,} labels.")
    if not set(labels) <= set(names):
        # Numbers from 0 count through the names. Any other labels take them in order of first appearance.
        counted = [str(number) for number in range(len(names))]
        codes = counted if set(labels) <= set(counted) else list(dict.fromkeys(labels))
        if len(codes) != len(names):
            raise InputError(f"it names {len(names)} classes but uses {len(codes)}.")
        labels = [names[codes.index(label)] for label in labels]
    return replace(typed(["class"], Cells.of([label] for label in labels)), hints=Roles(target="class"))


def _is_orange(lines: list[str]) -> bool:
    types = [cell.strip() for cell in lines[1].split("\t")]
    return (
        len(types) > 1
        and bool(set(types) & (_ORANGE_TYPES - {""}))
        and all(kind in _ORANGE_TYPES or " " in kind for kind in types)  # a discrete column may list its values
        and all("=" in cell or set(cell.split()) <= _ORANGE_FLAGS for cell in lines[2].split("\t"))
    )


def _orange(lines: list[str], layout: Layout) -> Table:
    _, types, flags = ([cell.strip() for cell in line.split("\t")] for line in lines[:3])
    cells = cells_of([lines[0], *lines[3:]], "\t", first_line=3)
    discrete = [i for i, kind in enumerate(types[: cells.shape[1]]) if kind in ("d", "discrete") or " " in kind]
    table = typed(cells[0].texts(), cells[1:], layout.decimal, discrete)
    flagged = {name: set(flag.split()) for name, flag in zip(table.columns.names, flags, strict=False) if flag}
    targets = [name for name, words in flagged.items() if words & {"c", "class"}]
    aside = tuple(name for name, words in flagged.items() if words & {"m", "meta", "i", "ignore", "w", "weight"})
    return replace(table, hints=Roles(target=targets[0] if len(targets) == 1 else None, drop=aside))
