"""Choosing rows by conditions such as `stage=I,II` and `age>=50`."""

import operator
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates
from cancerdash.data.infer.labels import labels_among
from cancerdash.data.roles import DateOrder
from cancerdash.data.table import Table
from cancerdash.errors import InputError

ORDERINGS = {
    "<": operator.lt,
    "<=": operator.le,
    "≤": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "≥": operator.ge,
}
_SIGN = re.compile(r"[!=<>]=|[=<>≤≥]")


def meeting(table: Table, conditions: Sequence[str], date_order: DateOrder | None = None) -> Array:
    """Which rows meet every condition. A gap meets only `COLUMN=`, which asks for gaps."""
    met = np.ones(len(table), bool)
    for condition in conditions:
        try:
            met &= _meeting(table, *parts_of(table, condition), date_order)
        except InputError as error:
            raise InputError(f"Cannot use the condition “{condition}”. {error}", error.option or "where") from None
    return met


def parts_of(table: Table, condition: str) -> tuple[str, str, str]:
    """The column, the sign and the value. The name and the value may hold signs too, as in `size=<=20`."""
    splits = [
        (condition[: sign.start()].strip(), sign[0], condition[sign.end() :].strip())
        for sign in _SIGN.finditer(condition)
    ]
    if not splits:
        raise InputError("Write it as COLUMN=A, COLUMN=A,B, COLUMN!=A or COLUMN>=N.")
    name, sign, value = next((split for split in splits if split[0] in table.columns.position), splits[0])
    return table.find(name), sign, value


def _meeting(table: Table, name: str, sign: str, value: str, date_order: DateOrder | None) -> Array:
    present = ~np.isnan(table[name])
    if sign in ORDERINGS:
        return ORDERINGS[sign](_as_numbers(table, name, date_order), dates.ordinal(value, date_order))
    if not value:
        return present if sign == "!=" else ~present
    if name in table.columns.levels and not dates.holds_dates(table, name):
        levels = list(table.columns.levels[name])
        wanted = [levels.index(label) for label in labels_among(value, levels, name)]
        equal = np.isin(table[name], wanted)
    else:
        numbers = [dates.ordinal(each, date_order) for each in value.split(",")]
        equal = np.isin(_as_numbers(table, name, date_order), numbers)
    return present & ~equal if sign == "!=" else equal


def _as_numbers(table: Table, name: str, date_order: DateOrder | None) -> Array:
    if name not in table.columns.levels:
        return table[name]
    if dates.holds_dates(table, name):
        return dates.orderable(table, name, date_order)
    codes, labels = table.categories(name)
    with suppress(ValueError):
        return np.array([*map(float, labels), np.nan])[codes]
    raise InputError(f"“{name}” holds categories, which have no order. List those that you want, as in {name}=A,B.")
