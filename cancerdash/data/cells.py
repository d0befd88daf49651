"""A rectangle of cells, each a number, a word or blank, before anything is known of headers or columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cancerdash.arrays import Array
from cancerdash.errors import InputError

MOST_CELLS = 150_000_000
CELLS_AT_ONCE = 1_000_000
JOINT = "\0"  # no text file holds it

# What a cell holds when it is not a word. 1.234 and 1,234 are read as decimals until their column says otherwise.
BLANK, PLAIN, COMMA, UNSURE_POINT, UNSURE_COMMA = -1, -2, -3, -4, -5
_LOOK_ALIKES = str.maketrans("−", "-", "\u200b\u200e\u200f\u2060\ufeff\xad")
_EXPONENT = r"([eE][+-]?\d{1,3})?"
_WHOLE = r"(0|[1-9]\d{0,14})"  # a leading zero or a sixteenth digit marks a code, which a float would change
_GROUPED = r"[1-9]\d{{0,2}}([{0} '’]\d{{3}})+"
# In order: the kind, its pattern, the marks to remove and the decimal mark.
SPELLINGS = [
    (UNSURE_POINT, r"[1-9]\d{0,2}\.\d{3}", "", "."),
    (PLAIN, rf"({_WHOLE}\.?|\d*\.\d+){_EXPONENT}", "", "."),
    (UNSURE_COMMA, r"[1-9]\d{0,2},\d{3}", "", ","),
    (COMMA, rf"\d*,\d+{_EXPONENT}", "", ","),
    (PLAIN, _GROUPED.format(",") + r"(\.\d+)?", r"[, '’]", "."),
    (COMMA, _GROUPED.format(".") + r"(,\d+)?", r"[. '’]", ","),
]


@dataclass(frozen=True, eq=False)
class Cells:
    """`numbers` is NaN wherever there is no number. `kinds` is a position in `words`, or one of the kinds above."""

    numbers: Array
    kinds: Array
    words: Sequence[str]

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> "Cells":
        """Cells from rows of text. Short rows are filled with blanks."""
        words: dict[str, int] = {}
        joined = (JOINT.join(cell.replace(JOINT, "") for cell in row) for row in rows)
        return cls.stacked(blocks_of_rows(joined, words), words)

    @classmethod
    def stacked(cls, blocks: Iterable["Cells"], words: dict[str, int]) -> "Cells":
        """Blocks of rows, one below the other. Their kinds are positions in `words`, which grows as they are made."""
        kept, height, width = [], 0, 0
        for block in blocks:
            height, width = height + block.shape[0], max(width, block.shape[1])
            check_size(height, width)
            kept.append(block)
        numbers = np.empty((height, width), order="F" if height > width else "C")  # as the blocks mostly lie
        cells, top = cls(numbers, np.empty_like(numbers, np.int32), list(words)), 0
        while kept:  # each block is freed as it is copied
            block = kept.pop(0)
            rows, filled = slice(top, top + block.shape[0]), block.shape[1]
            cells.numbers[rows, :filled], cells.kinds[rows, :filled] = block.numbers, block.kinds
            cells.numbers[rows, filled:], cells.kinds[rows, filled:] = np.nan, BLANK
            top = rows.stop
        return cells

    @classmethod
    def blank(cls, height: int, width: int) -> "Cells":
        return cls(np.full((height, width), np.nan), np.full((height, width), BLANK, np.int32), [])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.kinds.shape

    def transposed(self) -> "Cells":
        return Cells(self.numbers.T, self.kinds.T, self.words)

    def __getitem__(self, place: Any) -> "Cells":
        return Cells(self.numbers[place], self.kinds[place], self.words)

    def with_first_column(self, texts: Sequence[str]) -> "Cells":
        """With these words, one a row, in place of what the first column holds."""
        kinds = self.kinds.copy("K")
        kinds[:, 0] = len(self.words) + np.arange(len(texts))
        return Cells(self.numbers, kinds, [*self.words, *texts])

    def texts(self) -> list[str]:
        """One row or column as text."""
        return [
            self.words[kind] if kind >= 0 else "" if kind == BLANK else spelled(number)
            for kind, number in zip(self.kinds.tolist(), self.numbers.tolist(), strict=True)
        ]


def spelled(number: float) -> str:
    return f"{number:.15g}"


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(f"it has more than the limit of {MOST_CELLS:,} cells. Use fewer rows or columns.")


def blocks_of_rows(rows: Iterable[str], words: dict[str, int]) -> Iterator[Cells]:
    """From rows with `JOINT` between their cells, which spares Python a string for each cell."""
    for batch in _batches(rows):
        split = pc.split_pattern(pa.array(batch, pa.large_string()), JOINT)
        lengths = pc.list_value_length(split).to_numpy()
        present = np.arange(lengths.max()) < lengths[:, None]
        block = Cells.blank(*present.shape)
        block.numbers[present], block.kinds[present] = _parsed(split.flatten().dictionary_encode(), words)
        yield block


class SortedColumns(NamedTuple):
    """Most of a long table is plain numbers. Sorting them out shares nothing, so threads can do it side by side."""

    numbers: Array  # (columns, rows), NaN wherever a cell needs a closer look
    others: pa.DictionaryArray  # those cells, column by column

    @classmethod
    def of(cls, columns: Sequence[pa.StringArray]) -> "SortedColumns":
        numbers = np.array([_plain_numbers(column) for column in columns])
        others = [column.filter(pa.array(mask)) for column, mask in zip(columns, np.isnan(numbers), strict=True)]
        return cls(numbers, pa.concat_arrays(others).dictionary_encode())

    def block(self, words: dict[str, int]) -> Cells:
        kinds, is_other = np.full(self.numbers.shape, PLAIN, np.int32), np.isnan(self.numbers)
        self.numbers[is_other], kinds[is_other] = _parsed(self.others, words)
        return Cells(self.numbers.T, kinds.T, ())


def _plain_numbers(texts: pa.StringArray) -> Array:
    """The texts that are `PLAIN` at a glance at their bytes, as numbers. NaN for all that need a closer look."""
    offsets = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset).astype(np.intp)
    starts, ends, numbers = offsets[:-1], offsets[1:], np.full(len(texts), np.nan)
    if starts[0] == ends[-1]:
        return numbers
    data = np.frombuffer(texts.buffers()[2], np.uint8)

    def is_digit(places: Array) -> Array:
        return data.take(places, mode="clip") - ord("0") < 10  # bytes below "0" wrap round

    starts = starts + (data.take(starts, mode="clip") == ord("-"))
    lengths, zero_first = ends - starts, data.take(starts, mode="clip") == ord("0")
    numeric = (lengths > 0) & is_digit(starts) & is_digit(ends - 1)
    try:
        candidates = texts if numeric.all() else texts.filter(pa.array(numeric))
        candidates[:100].cast(pa.float64())  # dates and decimal commas show at once
        numbers[numeric] = candidates.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return numbers
    padded = zero_first & (lengths > 1) & is_digit(starts + 1)
    maybe_thousands = ~zero_first & (lengths > 4) & (data.take(ends - 4, mode="clip") == ord("."))
    numbers[padded | maybe_thousands | (np.abs(numbers) >= 1e15)] = np.nan
    return numbers


def _batches(rows: Iterable[str]) -> Iterator[list[str]]:
    batch, width = [], 1
    for row in rows:
        batch.append(row)
        width = max(width, row.count(JOINT) + 1)
        if len(batch) * width >= CELLS_AT_ONCE:
            yield batch
            batch = []
    if batch:
        yield batch


def _parsed(texts: pa.DictionaryArray, words: dict[str, int]) -> tuple[Array, Array]:
    """The number and kind of each text. Each spelling is read once, and new words are added to `words`."""
    rest = texts.dictionary
    if not pc.all(pc.string_is_ascii(rest)).as_py():  # one spelling for what looks alike, and no invisible marks
        rest = pa.array([normalize("NFKC", text).translate(_LOOK_ALIKES) for text in rest.to_pylist()], rest.type)
    rest = pc.utf8_trim_whitespace(rest)
    numbers, kinds = np.full(len(rest), np.nan), np.full(len(rest), BLANK, np.int32)
    unread = np.arange(len(rest))
    for kind, pattern, marks, decimal in SPELLINGS:
        matches = pc.match_substring_regex(rest, f"^[+-]?{pattern}$")
        if not matches.true_count:
            continue
        found, mask = rest.filter(matches), matches.to_numpy(zero_copy_only=False)
        found = pc.replace_substring_regex(found, marks, "") if marks else found
        found = pc.replace_substring(found, ",", ".") if decimal == "," else found
        numbers[unread[mask]], kinds[unread[mask]] = found.cast(pa.float64()).to_numpy(), kind
        rest, unread = rest.filter(pc.invert(matches)), unread[~mask]
    tidied = map(" ".join, map(str.split, rest.to_numpy(zero_copy_only=False)))
    kinds[unread] = [words.setdefault(word, len(words)) if word else BLANK for word in tidied]
    numbers[np.isinf(numbers)] = np.nan
    positions = texts.indices.to_numpy()
    return numbers[positions], kinds[positions]
