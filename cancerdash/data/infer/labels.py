"""The values of an outcome's column, and the classes that they make."""

import re

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError, unknown
from cancerdash.outcomes.classes import Classes

MOST_CLASSES = 50
REST = "the rest"


def label_among(typed: str, labels: list[str], column: str) -> str:
    """The label that the user means, whatever its case."""
    if found := _matching(typed, labels):
        return found
    raise unknown(f"value in “{column}” called", typed.strip(), labels)


def labels_among(typed: str, labels: list[str], column: str) -> list[str]:
    """The labels in a list written with commas or "or". A label may hold those itself, so the longest one is taken."""
    pieces = re.split("(,| or )", typed)
    found = []
    while pieces:
        length = next((n for n in range(len(pieces), 0, -2) if _matching("".join(pieces[:n]), labels)), 1)
        found.append(label_among("".join(pieces[:length]), labels, column))
        pieces = pieces[length + 1 :]
    return [label for label in labels if label in found]


def _matching(typed: str, labels: list[str]) -> str | None:
    return next((label for label in labels if typed.strip().casefold() in (label.casefold(), f"{label}.0")), None)


def recoded(table: Table, name: str, roles: Roles) -> tuple[Array, list[str]]:
    """Each row's position among the labels that `merge` and `omit` leave, -1 for none, and those labels."""
    codes, labels = table.categories(name)
    merged = {label_among(old, labels, name): new for old, new in roles.merge.items()}
    omitted = {label_among(label, labels, name) for label in roles.omit}
    renamed = [None if label in omitted else merged.get(label, label) for label in labels]
    if not any(renamed):
        raise InputError(f"Every value of “{name}” is left out. Keep at least two.", option="omit")
    return _renumbered(codes, renamed, [label for label in dict.fromkeys(renamed) if label is not None])


def _renumbered(codes: Array, renamed: list[str | None], labels: list[str]) -> tuple[Array, list[str]]:
    return np.array([-1 if label is None else labels.index(label) for label in renamed] + [-1])[codes], labels


def classes_of(table: Table, roles: Roles) -> tuple[Classes, Array]:
    """The classes of the rows that have one, and a mask of those rows."""
    name = roles.target or ""
    distinct = len(table.categories(name)[1])
    if not distinct:
        raise InputError(f"The outcome “{name}” is empty in every row. Choose another column.", option="target")
    if distinct > MOST_CLASSES:
        raise InputError(
            f"The outcome “{name}” has {distinct:,} different values, and classes are limited to {MOST_CLASSES}. "
            "Choose a column of classes, or give it as the time to an event.",
            option="target",
        )
    codes, labels = recoded(table, name, roles)
    if roles.positive or len(labels) == 2:
        sizes = np.bincount(codes[codes >= 0]).tolist()
        chosen = (
            labels_among(roles.positive, labels, name) if roles.positive else [vocabulary.positive_of(labels, sizes)]
        )
        others = [label for label in labels if label not in chosen]
        positive, negative = " or ".join(chosen), others[0] if len(others) == 1 else REST
        renamed: list[str | None] = [positive if label in chosen else negative for label in labels]
        codes, labels = _renumbered(codes, renamed, [negative, positive] if others else [positive])
    return Classes(name, codes[codes >= 0], tuple(labels)), codes >= 0
