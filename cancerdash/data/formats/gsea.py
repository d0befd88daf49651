"""The files of GSEA and GenePattern: a GCT matrix, and the CLS file of its classes."""

import re
from collections import Counter
from dataclasses import replace

from cancerdash.data.cells import Cells
from cancerdash.data.formats.column_types import typed
from cancerdash.data.formats.delimited import cells_of
from cancerdash.data.formats.layout import genes_in_rows
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Question
from cancerdash.words import listing

CONVENTIONS = {
    "first-seen": "As GSEA reads it: the first label that occurs takes the first name.",
    "numbered": "As GenePattern reads it: the lowest number takes the first name.",
}


def read_gct(lines: list[str], layout: Layout) -> Table:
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


def read_cls(lines: list[str], layout: Layout) -> Table:
    names, labels = lines[1].removeprefix("#").split(), " ".join(lines[2:]).split()
    if len(labels) != int(lines[0].split()[0]):
        raise InputError(f"it declares {lines[0].split()[0]} samples but has {len(labels):,} labels.")
    readings = _readings(names, labels)
    classes = readings.get(layout.label_order or "", next(iter(readings.values())))
    table = replace(typed(["class"], Cells.of([name] for name in classes), layout), hints=Roles(target="class"))
    if layout.label_order or all(reading == classes for reading in readings.values()):
        return table
    return replace(table, questions=(_which_reading(readings),))


def _readings(names: list[str], labels: list[str]) -> dict[str, list[str]]:
    """Each sample's class, under each convention that can apply."""
    if set(labels) <= set(names):
        return {"named": labels}
    seen = list(dict.fromkeys(labels))
    codes = {"first-seen": seen} if len(seen) == len(names) else {}
    for first in (1, 0):
        numbers = [str(first + position) for position in range(len(names))]
        if set(seen) <= set(numbers):
            codes["numbered"] = numbers
    if not codes:
        raise InputError(f"it names {len(names)} classes but uses {len(seen)}.")
    return {convention: [names[order.index(label)] for label in labels] for convention, order in codes.items()}


def _which_reading(readings: dict[str, list[str]]) -> Question:
    answers = (
        Answer(
            label=listing(f"{size:,} {name}" for name, size in Counter(classes).items())
            + f"; the first is {classes[0]}",
            evidence=CONVENTIONS[convention],
            options={"label_order": convention},
        )
        for convention, classes in readings.items()
    )
    message = "Which name goes with which label? The CLS file's labels start out of order, and programs differ on that."
    return Question(about="classes", message=message, option="label_order", answers=tuple(answers))
