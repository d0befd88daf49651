"""Orange's two headers, in any kind of sheet: three lines of names, types and flags, or one line such as `cD#class`."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cancerdash.data.cells import BLANK, Cells
from cancerdash.data.formats.column_types import typed
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table

TYPES = {
    "c": "c",
    "continuous": "c",
    "d": "d",
    "discrete": "d",
    "s": "s",
    "string": "s",
    "text": "s",
    "t": "t",
    "time": "t",
}
FLAGS = {"c", "class", "m", "meta", "i", "ignore", "w", "weight"}
UNKNOWN = "~"
_PREFIXED = re.compile(r"(?P<letters>[cmiw]?[CDST]|[CDST]?[cmiw])#(?P<name>.+)")


class Attribute(NamedTuple):
    name: str
    type: str  # c, d, s or t, for continuous, discrete, string or time; "" where it is left to the values
    flags: frozenset[str]  # of c, m, i and w, for class, meta, ignore and weight


def read(cells: Cells, layout: Layout) -> Table | None:
    """The table, or None if these cells have neither header."""
    if attributes := _three_lines(cells):
        body = cells[3:]
    elif attributes := _one_line(cells):
        body = cells[1:]
    else:
        return None
    if UNKNOWN in body.words:
        body = replace(body, kinds=np.where(body.kinds == body.words.index(UNKNOWN), BLANK, body.kinds))
    discrete = [position for position, each in enumerate(attributes) if each.type == "d"]
    table = typed([each.name for each in attributes], body[(body.kinds != BLANK).any(axis=1)], layout, discrete)
    named = dict(zip(table.columns.names, attributes, strict=True))
    targets = [name for name, each in named.items() if "c" in each.flags]
    aside = tuple(name for name, each in named.items() if each.flags - {"c"} or each.type == "s")
    return replace(table, hints=Roles(target=targets[0] if len(targets) == 1 else None, drop=aside))


def _three_lines(cells: Cells) -> list[Attribute]:
    if cells.shape[0] < 4 or cells.shape[1] < 2 or (cells.kinds[1:3] < BLANK).any():
        return []
    names, types, flags = (cells[row].texts() for row in range(3))
    flag_words = [{word for word in text.split() if "=" not in word} for text in flags]
    typed_as_orange = all(not text or text in TYPES or " " in text for text in types)  # a list of discrete values
    marked = any(text in TYPES for text in types) or {"class"} in flag_words
    if not (marked and typed_as_orange and all(words <= FLAGS for words in flag_words)):
        return []
    return [
        Attribute(name, TYPES.get(text, "d" if text else ""), frozenset(word[0] for word in words))
        for name, text, words in zip(names, types, flag_words, strict=True)
    ]


def _one_line(cells: Cells) -> list[Attribute]:
    headings = cells[0].texts() if cells.shape[0] > 1 else []
    if not any(map(_PREFIXED.fullmatch, headings)):
        return []
    attributes = []
    for heading in headings:
        match = _PREFIXED.fullmatch(heading)
        name, letters = (match["name"], match["letters"]) if match else (heading, "")
        attributes.append(
            Attribute(name, "".join(filter(str.isupper, letters)).lower(), frozenset(filter(str.islower, letters)))
        )
    return attributes
