"""The options of `predict` and `validate` for a file that is coded otherwise than the training data."""

import re
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from cancerdash.errors import InputError

if TYPE_CHECKING:
    from cancerdash.model.rows import Recoding

_COLUMN = re.compile(r"(?P<name>[^=]+)=(?P<given>.*?)(\*(?P<factor>\d*\.?\d+))?")
_VALUE = re.compile(r"(?P<name>[^:]+):(?P<old>[<>]=[^=]+|[^=]+)=(?P<new>.*)")


def add_recoding(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a file that is coded otherwise (COL is the model's name for a column)")
    for flag, metavar, text in [
        ("--map", "COL=NAME", "the file's name for it, as in size=size_cm*10; COL= leaves it out"),
        ("--map-value", "COL:OLD=NEW", "what a value, or a band such as 20-50, becomes, as in meno:pre=0"),
    ]:
        group.add_argument(flag, action="extend", nargs="+", default=[], metavar=metavar, help=text)


def recoding_from(args: Namespace) -> "Recoding":
    from cancerdash.model.rows import Recoding

    columns, factors = {}, {}
    values: dict[str, dict[str, str]] = {}
    for text in args.map:
        if not (parts := _COLUMN.fullmatch(text)):
            raise InputError(f"Write it as COL=NAME or COL=NAME*10, not “{text}”.", option="map")
        columns[parts["name"]] = parts["given"]
        if parts["factor"]:
            factors[parts["name"]] = float(parts["factor"])
    for text in args.map_value:
        if not (parts := _VALUE.fullmatch(text)):
            raise InputError(f"Write it as COL:OLD=NEW, not “{text}”.", option="map_value")
        values.setdefault(parts["name"], {})[parts["old"]] = parts["new"]
    return Recoding(columns=columns, factors=factors, values=values)
