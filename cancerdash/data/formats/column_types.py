"""Giving each column of cells its type: numbers or categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import COMMA, PLAIN, UNSURE_COMMA, UNSURE_POINT, Cells, spelled
from cancerdash.data.columns import Columns
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table, level_key
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding
from cancerdash.words import count, quoted

MOSTLY = 0.8  # a column is numeric when this share of its cells are numbers
MOST_CODES = 20  # so few whole numbers may be the names of categories
_NEGATIVE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")  # as accountants write it
_DECORATED = re.compile(
    r"(?P<bound>[<>≤≥~]=?)? ?(?P<number>[+-]?(\d+[.,]?\d*|[.,]\d+)) ?"
    r"(?P<unit>%|(?<!\.)[^\W\d_][\w/²³]*)?"  # 12.png is a file, and not 12 of a unit
)


class Numbers(NamedTuple):
    """The words of a column, read as numbers. The arrays have one entry a word."""

    values: Array  # NaN where a word gives no number
    inexact: Array  # bounds, such as <0.5
    unread: Array  # neither a number nor a way to say "missing"
    in_other_unit: Array  # the unread ones that are a number with a unit which the column as a whole lacks
    unit: str


def typed(names: Sequence[str], cells: Cells, layout: Layout | None = None, categorical: Collection[int] = ()) -> Table:
    """Give each column of `cells` its type.

    `categorical` has the positions that the format declares to be categories. What `layout` says overrules it.
    """
    layout, names = layout or Layout(), distinct(names)
    values = np.array(cells.numbers, order="C")
    _settle_thousands(names, values, cells.kinds, layout.decimal)
    says_something = np.array([not vocabulary.is_missing(word) for word in cells.words], bool)
    worded = cells.kinds >= 0
    worded[worded] = says_something[cells.kinds[worded]]
    for column_name, codes in missing_codes(layout).items():
        for position in _positions(names, [column_name]):
            gaps = _among(cells, position, values[:, position], codes)
            values[gaps, position], worded[gaps, position] = np.nan, False
    numeric = _positions(names, layout.numeric)
    categorical = ({*categorical} - numeric) | _positions(names, layout.categorical)

    levels, units, unread, strays = {}, {}, {}, {}
    for position in sorted({*np.flatnonzero(worded.any(axis=0)).tolist(), *categorical}):
        name, column, is_word = names[position], values[:, position], worded[:, position]
        kinds, which, times = np.unique(cells.kinds[is_word, position], return_inverse=True, return_counts=True)
        words = [cells.words[kind] for kind in kinds.tolist()]
        if position in categorical or (position not in numeric and _are_labels(name, words, times, column)):
            levels[name] = _as_categories(column, is_word, words, which)
            continue
        plain_numbers = column[~np.isnan(column)]
        read = _as_numbers(name, words, times, len(plain_numbers))
        if position not in numeric and not _is_numeric(read, words, times, plain_numbers):
            levels[name] = _as_categories(column, is_word, words, which)
            continue
        column[is_word] = read.values[which]
        if read.unit:
            units[name] = read.unit
        if len(lost := np.flatnonzero(read.unread[which])):
            unread[name] = {
                row: words[word] for row, word in zip(np.flatnonzero(is_word)[lost].tolist(), which[lost], strict=True)
            }
        if len(odd := np.flatnonzero(read.unread | read.inexact)):
            strays[name] = [words[word] for word in odd]
    return Table("", values, Columns(names, levels), findings=_stray_finding(strays), unread=unread, units=units)


def missing_codes(layout: Layout) -> dict[str, list[str]]:
    """For each column, the values that the user says stand for a gap."""
    codes = defaultdict(list)
    for pair in layout.missing:
        name, _, code = pair.rpartition("=")
        if not name.strip() or not code.strip():
            raise InputError(f"Give a code for a gap as COLUMN=VALUE, such as age=999, and not “{pair}”.", "missing")
        codes[name.strip()].append(code.strip())
    return codes


def _positions(names: Sequence[str], wanted: Collection[str]) -> set[int]:
    """Where the wanted columns are, whatever their case and spacing. Another file may hold those that are absent."""
    loosely = {vocabulary.plain(name) for name in wanted if name not in names}
    exactly = set(wanted)
    return {at for at, name in enumerate(names) if name in exactly or (loosely and vocabulary.plain(name) in loosely)}


def _among(cells: Cells, position: int, numbers: Array, codes: list[str]) -> Array:
    """Which cells of a column hold one of the codes. `9,99` is two codes, unless the column has decimal commas."""
    if COMMA not in cells.kinds[:, position]:
        codes = [*codes, *(part.strip() for code in codes for part in code.split(","))]
    keys = set(map(level_key, codes))
    kinds = [kind for kind, word in enumerate(cells.words) if level_key(word) in keys]
    return np.isin(numbers, Cells.of([codes]).numbers[0]) | np.isin(cells.kinds[:, position], kinds)


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with a number after each that repeats an earlier one, as in `size (2)`."""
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
    if decimal != "," and COMMA not in kinds and UNSURE_COMMA not in kinds:
        # 1.234 alone is a decimal. Beside 987, in a file with no other fraction, it may as well be 1234.
        fractions = ((row[kind == PLAIN] % 1).any() for row, kind in zip(values, kinds, strict=True))
        if not decimal and UNSURE_POINT in kinds and not any(fractions):
            mixed = (kinds == UNSURE_POINT) & (kinds == PLAIN).any(axis=0)
            if mixed.any():
                raise _undecided(names, values, mixed, ".")
        return
    commas, unsure_commas = (kinds == COMMA).sum(axis=0), (kinds == UNSURE_COMMA).any(axis=0)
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
        "number of thousands, and nothing else in the file says which. Choose the decimal mark.",
        option="decimal",
    )


def _are_labels(name: str, words: list[str], times: Array, column: Array) -> bool:
    """Whether a column is plainly no measurement: ids, files, or only words that start with a letter."""
    if np.isnan(column).all() and all(word[0].isalpha() for word in words):
        return True
    # Digits are a word here when they are padded with zeros, or too long for a float.
    coded = all(word.isdecimal() for word in words) and (times.max() == 1 or max(map(len, words)) > 4)
    plain = vocabulary.plain(name)
    return coded or vocabulary.names_an_id(plain) or bool(vocabulary.FILE.search(plain))


def _as_numbers(name: str, words: list[str], times: Array, plain_numbers: int) -> Numbers:
    """`times` is how often each word stands in the column, beside so many `plain_numbers`."""
    matches = [_DECORATED.fullmatch(_NEGATIVE.sub(r"-\1\2", word)) for word in words]
    units = [(match and match["unit"]) or "" for match in matches]
    has_unit = np.array([bool(unit) for unit in units])
    # "12 mm" throughout is a measurement. One "6 cm" among bare numbers may be on another scale than they are.
    unit, *others = sorted(set(units) - {""}) or [""]
    named = unit == "%" or unit.casefold() in vocabulary.plain(name).split()
    unit = unit if not others and (named or times[has_unit].sum() > plain_numbers) else ""
    values = np.array([float(match["number"].replace(",", ".")) if match else np.nan for match in matches])
    values[has_unit & (not unit)] = np.nan
    gaps = np.array([word.casefold() in vocabulary.MISSING_AMONG_NUMBERS for word in words])
    bounds = np.array([bool(match and match["bound"]) for match in matches])
    unread = np.isnan(values) & ~gaps
    in_other_unit = unread & np.array([len(unit) > 1 and not others for unit in units])  # 3a and 3b are stages
    return Numbers(values, bounds & ~unread, unread, in_other_unit, unit)


def _is_numeric(read: Numbers, words: list[str], times: Array, plain_numbers: Array) -> bool:
    different = np.unique(plain_numbers)
    variety = len(different) + (~np.isnan(read.values) & ~read.inexact).sum()
    strays = read.unread & ~read.in_other_unit
    filled = len(plain_numbers) + times[read.unread | ~np.isnan(read.values)].sum()
    if not variety or times[strays].sum() > (1 - MOSTLY) * filled or (strays.any() and variety < 6):
        return False
    # Among a few whole numbers, words that recur, or that start as one of the numbers does, name categories too.
    few_codes = len(different) <= MOST_CODES and not (different % 1).any()
    like_codes = np.array([word[0].isdigit() for word in words])
    recurring = np.where(like_codes, times > 1, times >= max(5, filled / 20))
    return not (few_codes and (read.unread & recurring).any())


def _as_categories(column: Array, is_word: Array, words: list[str], which: Array) -> tuple[str, ...]:
    """Overwrite the column with positions in its levels. Spellings that differ only in case take the commonest."""
    is_number = ~np.isnan(column)
    numbers, number_of = np.unique(column[is_number], return_inverse=True)
    spellings = [*words, *map(spelled, numbers.tolist())]
    spelling_of = np.full(len(column), -1)
    spelling_of[is_word], spelling_of[is_number] = which, len(words) + number_of
    times = np.bincount(spelling_of + 1, minlength=len(spellings) + 1)[1:].tolist()
    keys = list(map(level_key, spellings))
    shown = dict(zip(keys, spellings, strict=True))
    if len(shown) < len(keys):
        shown = {key: spelling for _, spelling, key in sorted(zip(times, spellings, keys, strict=True))}
    if "+" not in shown and len(shown) > 1:  # alone, it may be one patient's negative result
        for dash in "-–—":
            shown.pop(dash, None)
    code = dict(zip(sorted(shown), range(len(shown)), strict=True))
    column[:] = np.array([*map(code.get, keys), None], float)[spelling_of]
    return tuple(map(shown.__getitem__, code))


def _stray_finding(strays: dict[str, list[str]]) -> tuple[Finding, ...]:
    if not strays:
        return ()
    examples = dict.fromkeys(word[:30] for words in strays.values() for word in words)
    message = (
        f"Text among the numbers in {count(len(strays), 'column')} ({quoted(strays)}): {quoted(examples, 4)}. "
        "They stay numeric: a bound such as <0.5 counts as 0.5, and other text as missing."
    )
    undo = Answer(label="Read as categories", options={"categorical": tuple(strays)})
    return (Finding(kind="text-in-numbers", message=message, columns=tuple(strays), undo=undo),)
