"""WEKA's ARFF, dense or sparse. SciPy's reader and liac-arff each fail on real files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cancerdash.data.cells import Cells, check_size
from cancerdash.data.formats.column_types import typed
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r"[,\s]\s*\{[\d.]+\}$")


def read(lines: list[str], layout: Layout) -> Table:
    numbered = [(number, line) for number, line in enumerate(map(_without_comment, lines), 1) if line]
    start = next((i for i, (_, line) in enumerate(numbered) if line.lower().startswith("@data")), None)
    attributes = [match.groups() for _, line in numbered[:start] if (match := _ATTRIBUTE.match(line))]
    if start is None or not attributes:
        raise InputError("it is cut off: an ARFF file needs @attribute lines and then @data.")
    check_size(len(numbered) - start, len(attributes))
    nominal = [i for i, (_, kind) in enumerate(attributes) if kind.startswith("{")]
    # What a sparse row leaves out is 0, or a nominal attribute's first value.
    absent = [_unquoted(_values(kind.strip("{}"))[0]) if kind.startswith("{") else "0" for _, kind in attributes]
    cells = Cells.of(_rows(numbered[start + 1 :], absent))
    if not cells.shape[0]:
        raise InputError("it has no rows below @data.")
    table = typed([_unquoted(name) for name, _ in attributes], cells, layout.changed(decimal="."), set(nominal))
    named = [name for name in table.columns.names if name.lower() == "class"]
    last = [table.columns.names[-1]] if len(attributes) - 1 in nominal else []
    return replace(table, hints=Roles(target=next(iter(named + last), None)))


def _without_comment(line: str) -> str:
    kept = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (kept[0] if kept else line).strip()


def _rows(numbered: list[tuple[int, str]], absent: list[str]) -> Iterator[list[str]]:
    for number, line in numbered:
        line = _WEIGHT.sub("", line) if line.endswith("}") else line
        if line.startswith("{"):
            row = absent.copy()
            for pair in filter(str.strip, _values(line.strip("{}"))):
                position, *value = pair.split(None, 1)
                if not (value and re.fullmatch(r"[0-9]{1,9}", position) and int(position) < len(row)):
                    raise InputError(f"line {number:,} has a value for an attribute that is not declared.")
                row[int(position)] = value[0]
        else:
            row = _values(line if "," in line else line.replace("\t", ","))
            if len(row) < len(absent):  # to WEKA, a space parts values as a comma does
                row = _WORD.findall(line)
        if len(row) != len(absent) and row[len(absent) :] != [""]:
            raise InputError(f"line {number:,} has {len(row):,} values for {len(absent):,} attributes. Is it cut off?")
        yield [_unquoted(value) for value in row[: len(absent)]] if "'" in line or '"' in line else row[: len(absent)]


def _values(line: str) -> list[str]:
    return _VALUE.findall(line) if "'" in line or '"' in line else line.split(",")


def _unquoted(value: str) -> str:
    value = value.strip()
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if quoted else value
