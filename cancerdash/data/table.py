"""A file's columns, named and typed, before any has a role."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import COMMA, PLAIN, UNSURE_COMMA, UNSURE_POINT, Cells, spelled
from cancerdash.data.columns import Columns
from cancerdash.data.roles import Layout, Roles
from cancerdash.errors import InputError, unknown
from cancerdash.findings import Finding, Question
from cancerdash.words import count, quoted

MOSTLY = 0.8  # a column is numeric when this share of its cells are numbers
EDGE = 500  # a matrix's clinical columns are within this many of either end
_GENE_CODE = re.compile(r"\d{3}|^[A-Z0-9-]+$")
_NEGATIVE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")  # as accountants write it
_DECORATED = re.compile(
    r"(?P<bound>[<>≤≥~]=?)? ?(?P<number>[+-]?(\d+[.,]?\d*|[.,]\d+)) ?"
    r"(?P<unit>%|(?<!\.)[^\W\d_][\w/²³]*)?"  # 12.png is a file, and not 12 of a unit
)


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

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Array:
        return self.values[:, self.columns.position[name]]

    def take(self, rows: Array) -> "Table":
        return replace(self, values=self.values[rows], blanks=())

    def with_blanks(self) -> "Table":
        """With its empty rows back in their places, for when every row must get an answer."""
        return replace(self, values=np.insert(self.values, list(self.blanks), np.nan, axis=0), blanks=())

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


def typed(names: Sequence[str], cells: Cells, decimal: str | None = None, categorical: Collection[int] = ()) -> Table:
    """Give each column of `cells` its type. The columns at the `categorical` positions are so whatever they hold."""
    names = _distinct(names)
    values = np.array(cells.numbers, order="C")
    _settle_thousands(names, values, cells.kinds, decimal)
    says_something = np.array([not vocabulary.is_missing(word) for word in cells.words] + [False] * -UNSURE_COMMA)
    worded = says_something[cells.kinds]
    levels, strays = {}, {}
    for position in sorted({*np.flatnonzero(worded.any(axis=0)).tolist(), *categorical}):
        name, column, is_word = names[position], values[:, position], worded[:, position]
        kinds, which, times = np.unique(cells.kinds[is_word, position], return_inverse=True, return_counts=True)
        words = [cells.words[kind] for kind in kinds]
        if position not in categorical and (read := _as_numbers(name, words, times, column)):
            column[is_word] = np.array(read[0])[which]
            if read[1]:
                strays[name] = read[1]
        else:
            levels[name] = _as_categories(column, is_word, words, which)
    return Table("", values, Columns(names, levels), findings=_stray_finding(strays))


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    taken: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, given in enumerate(names, 1):
        name = base = given or f"column {position}"
        while name in taken:
            copies[base] += 1
            name = f"{base} ({copies[base] + 1})"
        taken[name] = None
    return tuple(taken)


def _settle_thousands(names: Sequence[str], values: Array, kinds: Array, decimal: str | None) -> None:
    """Decide whether 1.234 and 1,234 are thousands: by the column's other numbers, else by the whole file's."""
    commas, unsure_commas = (kinds == COMMA).sum(axis=0), (kinds == UNSURE_COMMA).any(axis=0)
    if decimal != "," and not commas.any() and not unsure_commas.any():
        # 1.234 alone is a decimal. Beside 987, in a file with no other fraction, it may as well be 1234.
        mixed = (kinds == UNSURE_POINT).any(axis=0) & (kinds == PLAIN).any(axis=0)
        fractions = ((row[kind == PLAIN] % 1).any() for row, kind in zip(values, kinds, strict=True))
        if not decimal and mixed.any() and not any(fractions):
            raise _undecided(names, values, (kinds == UNSURE_POINT) & mixed, ".")
        return
    points = ((kinds == PLAIN) & (values % 1 > 0)).sum(axis=0)
    usual = {".": 1, ",": -1, None: np.sign(points.sum() - commas.sum())}[decimal]
    leaning = np.where(points == commas, usual, np.sign(points - commas))
    if (undecided := unsure_commas & (leaning == 0)).any():
        raise _undecided(names, values, (kinds == UNSURE_COMMA) & undecided, ",")
    thousands = ((kinds == UNSURE_COMMA) & (leaning > 0)) | ((kinds == UNSURE_POINT) & (leaning < 0))
    values[thousands] = np.round(values[thousands] * 1000)


def _undecided(names: Sequence[str], values: Array, unsure: Array, mark: str) -> InputError:
    row, position = np.argwhere(unsure)[0]
    return InputError(
        f"in column “{names[position]}”, {f'{values[row, position]:.3f}'.replace('.', mark)} may be a decimal or a "
        "number of thousands, and nothing else in the file says which. "
        "Choose the decimal mark (--decimal , or --decimal .)."
    )


def _as_numbers(name: str, words: list[str], times: Array, column: Array) -> tuple[list[float], list[str]] | None:
    """The value of each word in a numeric column, and the words not taken at face value. None if it is not numeric."""
    numbers = column[~np.isnan(column)]
    # Digits are a word here when they are padded with zeros, or too long for a float.
    coded = all(word.isdecimal() for word in words) and (times.max() == 1 or max(map(len, words)) > 4)
    plain = vocabulary.plain(name)
    if coded or vocabulary.names_an_id(plain) or vocabulary.FILE.search(plain):
        return None
    matches = [_DECORATED.fullmatch(_NEGATIVE.sub(r"-\1\2", word)) for word in words]
    gaps = np.array([word.casefold() in vocabulary.MISSING_AMONG_NUMBERS for word in words])
    units = {match["unit"] for match in matches if match and match["unit"]}
    with_unit = sum(n for match, n in zip(matches, times, strict=True) if match and match["unit"])
    # "12 mm" throughout is a measurement; 1, 2, 3a and 3b are stages.
    measured = len(units) == 1 and (with_unit > len(numbers) or len(min(units)) > 1 or units == {"%"})
    read = [float(m["number"].replace(",", ".")) if m and (measured or not m["unit"]) else np.nan for m in matches]
    exact = np.array([bool(m and not m["bound"]) for m in matches]) & ~np.isnan(read)
    unread = times[np.isnan(read) & ~gaps].sum()
    variety = len(np.unique(numbers)) + exact.sum()
    if variety == 0 or unread > (1 - MOSTLY) * (len(numbers) + times[~gaps].sum()) or (unread and variety < 6):
        return None
    return read, [word for word, fine in zip(words, exact | gaps, strict=True) if not fine]


def _as_categories(column: Array, is_word: Array, words: list[str], which: Array) -> tuple[str, ...]:
    """Overwrite the column with positions in its levels. Spellings that differ only in case take the commonest."""
    is_number = ~np.isnan(column)
    numbers, number_of = np.unique(column[is_number], return_inverse=True)
    spellings = [*words, *map(spelled, numbers.tolist())]
    spelling_of = np.full(len(column), -1)
    spelling_of[is_word], spelling_of[is_number] = which, len(words) + number_of
    times = np.bincount(spelling_of + 1, minlength=len(spellings) + 1)[1:].tolist()
    shown: dict[str, str] = {}
    for _, spelling in sorted(zip(times, spellings, strict=True)):
        shown[level_key(spelling)] = spelling
    if "+" not in shown and len(shown) > 1:  # alone, it may be one patient's negative result
        shown = {key: spelling for key, spelling in shown.items() if key not in ("-", "–", "—")}
    code = {key: position for position, key in enumerate(sorted(shown))}
    column[:] = np.array([code.get(level_key(spelling), np.nan) for spelling in spellings] + [np.nan])[spelling_of]
    return tuple(shown[key] for key in code)


def level_key(text: str) -> str:
    """What two spellings of one category have in common."""
    return text if vocabulary.names_a_file(text) else text.casefold().removesuffix(".")


def _stray_finding(strays: dict[str, list[str]]) -> tuple[Finding, ...]:
    if not strays:
        return ()
    examples = dict.fromkeys(word[:30] for words in strays.values() for word in words)
    message = (
        f"Text among the numbers in {count(len(strays), 'column')} ({quoted(strays)}): {quoted(examples, 4)}. "
        "They stay numeric: a bound such as <0.5 counts as 0.5, and other text as missing."
    )
    return (Finding(kind="text-in-numbers", message=message, columns=tuple(strays)),)
