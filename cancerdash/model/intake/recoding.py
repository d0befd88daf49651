"""Applying what the user says of a file that is coded otherwise than the training data."""

import math
import re
from collections.abc import Mapping, Sequence

from cancerdash.data.columns import Columns
from cancerdash.data.table import Table, level_key
from cancerdash.errors import InputError, unknown
from cancerdash.model.names import matching
from cancerdash.model.rows import Recoding

_NUMBER = r"-?\d+(?:\.\d+)?"
_BOUND = re.compile(rf"([<>])(=?) ?({_NUMBER})")
_BAND = re.compile(rf"({_NUMBER}) ?[-–] ?({_NUMBER})")


def spelled_as(columns: Columns, recoding: Recoding) -> Recoding:
    """The recoding, with its keys spelled as the model's columns are."""
    names: dict[str, str] = {}
    for typed in {*recoding.columns, *recoding.factors, *recoding.values}:
        if not (found := matching([typed], columns.names)):
            raise unknown("column of the model called", typed, columns.names)
        names |= found
    if worded := [name for name in recoding.factors if names[name] in columns.levels]:
        raise InputError(f"The model's “{worded[0]}” holds categories, which cannot be multiplied. Map its values.")
    parts = recoding.model_dump().items()
    return Recoding(**{part: {names[name]: value for name, value in each.items()} for part, each in parts})


def with_gaps(recoding: Recoding, codes: Mapping[str, Sequence[str]]) -> Recoding:
    """The recoding, in which each column's codes for a gap also become gaps."""
    gaps = {name: dict.fromkeys(own, "") | recoding.values.get(name, {}) for name, own in codes.items()}
    return recoding.model_copy(update={"values": recoding.values | gaps})


def columns_for(names: Sequence[str], table: Table, recoding: Recoding) -> dict[str, str]:
    """For each of the model's names, the table's column that holds it, where there is one."""
    found = matching([name for name in names if name not in recoding.columns], table.columns.names)
    return found | {name: table.find(given) for name, given in recoding.columns.items() if given and name in names}


def recoded(texts: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Each text as what it becomes. One that `values` does not cover stays as it is."""
    exact = {level_key(old): new for old, new in values.items()}
    return [
        exact.get(level_key(text), next((new for old, new in values.items() if _in_band(text, old)), text))
        for text in texts
    ]


def _in_band(text: str, band: str) -> bool:
    number = float(text) if re.fullmatch(_NUMBER, text) else math.nan
    if bound := _BOUND.fullmatch(band):
        side, inclusive, limit = bound[1], bool(bound[2]), float(bound[3])
        return (number < limit if side == "<" else number > limit) or (inclusive and number == limit)
    ends = _BAND.fullmatch(band)
    return bool(ends and float(ends[1]) <= number <= float(ends[2]))
