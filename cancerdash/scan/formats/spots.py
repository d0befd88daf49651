"""A table of spots in many scans."""

import math
from pathlib import Path
from typing import NamedTuple

from cancerdash.data.formats.read import read_table
from cancerdash.data.roles import Layout
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.errors import InputError


class Listed(NamedTuple):
    path: str  # relative to the table
    col: float
    row: float
    z_mm: float | None


def listed_spots(file: Path) -> list[Listed]:
    sources = [Source(file.name, file)]
    try:
        table = read_table(sources, Layout(genes_in="columns"))
    except InputError:  # no coordinate has a thousands mark, so 123.375 leaves nothing to ask; other faults recur
        table = read_table(sources, Layout(genes_in="columns", decimal="."))
    paths = table.texts(table.find("path"))
    cols, rows = _numbers(table, "col"), _numbers(table, "row")
    has_z = len(table.columns.names) > 3 and any(name.lower().startswith("z") for name in table.columns.names)
    heights = _numbers(table, "z_mm") if has_z else [math.nan] * len(table)
    spots = []
    for number, (path, col, row, z_mm) in enumerate(zip(paths, cols, rows, heights, strict=True), 1):
        if not path or math.isnan(col + row):
            raise InputError(f"Spot {number} of “{file.name}” lacks its path, col or row.")
        spots.append(Listed(path.replace("\\", "/"), col, row, None if math.isnan(z_mm) else z_mm))
    return spots


def _numbers(table: Table, typed: str) -> list[float]:
    name = table.find(typed)
    if words := table.columns.levels.get(name):
        raise InputError(f"The column “{name}” of “{table.name}” must hold numbers, not “{words[-1]}”.")
    return table[name].tolist()
