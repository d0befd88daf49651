"""A file's columns, named and typed, before any has a role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import spelled
from cancerdash.data.columns import Columns
from cancerdash.data.roles import Layout, Roles
from cancerdash.errors import unknown
from cancerdash.findings import Finding, Question

EDGE = 500  # a matrix's clinical columns are within this many of either end
_GENE_CODE = re.compile(r"\d{3}|^[A-Z0-9-]+$")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    values: Array  # (rows, columns) of float64
    columns: Columns
    hints: Roles = field(default_factory=Roles)  # the roles that the format itself declares
    findings: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()  # what the files leave open; meanwhile the first answer is the one read
    sheets: tuple[str, ...] = ()  # of a workbook, starting with the one that was read
    files: tuple[str, ...] = ()
    layout: Layout = field(default_factory=Layout)
    blanks: tuple[int, ...] = ()  # for each row of empty cells that was passed over, how many rows came before it
    turned: bool = False  # whether the file had its genes in rows
    unread: Mapping[str, Mapping[int, str]] = field(default_factory=dict)  # by column and row: text that became a gap
    units: Mapping[str, str] = field(default_factory=dict)  # of the columns whose cells name one, as in "12 mm"

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Array:
        return self.values[:, self.columns.position[name]]

    def take(self, rows: Array) -> "Table":
        sources = np.arange(len(self))[rows]
        return replace(self, values=self.values[rows], blanks=(), unread=self._unread_of(sources))

    def only(self, positions: Sequence[int] | Array) -> "Table":
        """With just the columns at these positions."""
        return replace(self, values=self.values.take(positions, axis=1), columns=self.columns.take(positions))

    def noted(self, *findings: Finding) -> "Table":
        return replace(self, findings=(*self.findings, *findings))

    def with_blanks(self) -> "Table":
        """With its empty rows back in their places, for when every row must get an answer."""
        values = np.insert(self.values, list(self.blanks), np.nan, axis=0)
        sources = np.insert(np.arange(len(self)), list(self.blanks), -1)
        return replace(self, values=values, blanks=(), unread=self._unread_of(sources))

    def _unread_of(self, sources: Array) -> dict[str, dict[int, str]]:
        """`unread` for a table whose rows come from these rows."""
        return {
            name: {row: texts[sources[row]] for row in np.flatnonzero(np.isin(sources, list(texts))).tolist()}
            for name, texts in self.unread.items()
        }

    def find(self, typed: str) -> str:
        """The column that the user means, whatever its case and spacing."""
        if typed in self.columns.position:
            return typed
        words = vocabulary.plain(typed)
        if len(alike := [name for name in self.columns.names if vocabulary.plain(name) == words]) == 1:
            return alike[0]
        raise unknown("column", typed, self.columns.names)

    @cached_property
    def plain(self) -> dict[str, str]:
        """Each name in plain words. The codes of genes, deep inside a matrix, have none."""
        names = self.columns.names
        codes = {name for name in names[EDGE:-EDGE] if _GENE_CODE.search(name)} - self.columns.levels.keys()
        return {name: "" if name in codes else vocabulary.plain(name) for name in names}

    def categories(self, name: str) -> tuple[Array, list[str]]:
        """Any column as categories: each row's position among the labels, -1 for a gap, and the labels."""
        column = self[name]
        present = ~np.isnan(column)
        codes = np.full(len(self), -1)
        seen, codes[present] = np.unique(column[present], return_inverse=True)
        levels = self.columns.levels.get(name)
        return codes, [levels[int(value)] if levels else spelled(value) for value in seen.tolist()]

    def texts(self, name: str) -> list[str]:
        codes, labels = self.categories(name)
        return [labels[code] if code >= 0 else "" for code in codes.tolist()]


def level_key(text: str) -> str:
    """What two spellings of one category have in common."""
    return text if "." in text and vocabulary.names_a_file(text) else text.casefold().removesuffix(".")
