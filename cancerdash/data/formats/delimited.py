"""Lines of text with a mark between the cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from cancerdash.data.cells import BLANK, CELLS_AT_ONCE, JOINT, Cells, SortedColumns, blocks_of_rows, check_size
from cancerdash.errors import InputError
from cancerdash.words import count

DELIMITERS = "\t;|, "  # of those that fit equally well, the first: a comma may be a decimal mark
SAMPLE_LINES = 60
ENDS = 50  # lines at the top and bottom, where titles, headers and notes stand
END = "\x03"  # follows the last line, and ends up in a cell whose quotation mark is never closed
LINES_AT_ONCE = 4_000
MOST_THREADS = 4
_EMPTY = JOINT + "".join(filter(str.isspace, map(chr, range(0x3001))))
_FOOTER = re.compile(r"[#`*]|\"?(total|mean|source|note)|[^,;\t|]* [^,;\t|]*$", re.IGNORECASE)
_COMMENTS = re.compile(r"^[\t;|, ]*#.*\n(?=[\t;|, ]*#)", re.MULTILINE)  # all but the last, which may be the header
_QUOTED = re.compile(r'"[^"]*"')


def delimiter_of(lines: Sequence[str]) -> str:
    """The mark that most of the first lines have equally often."""
    sample = "\n".join(lines[: SAMPLE_LINES if max(map(len, lines[:SAMPLE_LINES]), default=0) < 20_000 else 10])
    unquoted = [line for line in _COMMENTS.sub("", _QUOTED.sub("x", sample)).split("\n") if line.strip()]

    def fit(mark: str) -> tuple[float, float]:
        counts = [len(line.split()) - 1 if mark == " " else line.count(mark) for line in unquoted]
        if not any(counts):
            return 0, 0
        ((usual, steady),) = Counter(filter(None, counts)).most_common(1)
        # The table starts where three lines agree. A comma in a title above it must not speak for decimal commas.
        table = counts[next((at for at in range(len(counts)) if counts[at : at + 3] == [usual] * 3), 0) :]
        is_common = sum(map(bool, counts)) > len(counts) / 2
        return (sum(map(bool, table)) + table.count(usual)) * is_common, steady

    best = max(DELIMITERS[:-1], key=fit)
    if fit(best)[0] or not fit(" ")[0]:
        return best
    # Spaces part cells only where nothing else does, and not in a list of labels such as "stage one".
    return " " if fit(" ")[1] > 0.9 * len(unquoted) - 1 and any(map(str.isdigit, unquoted[-1])) else best


def cells_of(lines: Sequence[str], delimiter: str | None = None, first_line: int = 1) -> Cells:
    """`lines` have no line ends; text that ended in one has an empty last line."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[;,\t]*', lines[0])):
        lines, delimiter, first_line = lines[1:], declared[1], first_line + 1
    delimiter = delimiter or delimiter_of(lines)
    check_size(len(lines), min((line.count(delimiter) for line in lines[len(lines) // 2 :][:3]), default=0))
    widths: list[tuple[int, int, int]] = []
    words: dict[str, int] = {}
    cells = Cells.stacked(_blocks(lines, delimiter, first_line, widths, words), words)
    _check_widths(widths, unfinished=bool(lines and lines[-1].strip()) and not _FOOTER.match(lines[-1]))
    return _with_corner(cells, widths)


def _blocks(
    lines: Sequence[str], delimiter: str, first_line: int, widths: list[tuple[int, int, int]], words: dict[str, int]
) -> Iterator[Cells]:
    """Arrow reads the middle of a long table, wherever it is regular. The rest is read line by line."""
    width = lines[len(lines) // 2].count(delimiter) + 1 if lines else 1
    is_long = len(lines) > max(10 * ENDS, width) and delimiter != " " and delimiter.isascii()
    cuts = [0, len(lines)]
    if is_long and not any(line.count('"') % 2 for line in lines if '"' in line):  # then no cell runs over lines
        cuts[1:1] = [*range(ENDS, len(lines) - ENDS, max(LINES_AT_ONCE, CELLS_AT_ONCE // width)), len(lines) - ENDS]

    def in_middle(start: int, stop: int) -> SortedColumns | None:
        return _columns(lines[start:stop], delimiter) if start and stop < len(lines) else None

    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as threads:
        for (start, stop), columns in zip(pairwise(cuts), threads.map(in_middle, cuts, cuts[1:]), strict=True):
            if columns:
                widths += [(first_line + start, len(columns.numbers), len(columns.numbers))] * (stop - start)
                yield columns.block(words)
            else:
                yield from blocks_of_rows(_rows(lines[start:stop], delimiter, first_line + start, widths), words)


def _columns(lines: Sequence[str], delimiter: str) -> SortedColumns | None:
    """None, unless every line has as many cells as the first."""
    text = "\n".join(lines)
    if '"' in text and f'{delimiter} "' in text:  # to Arrow, a mark after a space opens no quotation
        return None
    names = [str(position) for position in range(_QUOTED.sub("", lines[0]).count(delimiter) + 1)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(text.encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * len(text) + 4),
            arrow_csv.ParseOptions(delimiter=delimiter),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(lines):
        return None
    return SortedColumns.of([column.chunk(0) for column in table.combine_chunks().columns])


def _rows(lines: Sequence[str], delimiter: str, first_line: int, widths: list[tuple[int, int, int]]) -> Iterator[str]:
    """The rows, less bare lines. Each one's line number, cells, and cells up to its last value go to `widths`."""
    numbered = enumerate((line.strip(" ") for line in lines) if delimiter == " " else lines, first_line)
    for number, line in numbered:
        if '"' in line or delimiter == " ":
            row = JOINT.join(_cells(chain([line], (further for _, further in numbered)), delimiter, number))
        else:
            row = line.replace(delimiter, JOINT)
        filled = row.rstrip(_EMPTY)
        if filled:
            widths.append((number, row.count(JOINT) + 1, filled.count(JOINT) + 1))
        if filled or JOINT in row:
            yield filled


def _cells(lines: Iterator[str], delimiter: str, number: int) -> list[str]:
    """One row, which takes as many lines as its quotation marks need."""
    fed = (line + "\n" for line in chain(lines, [END]))
    with suppress(csv.Error):  # a cell of over 131,072 characters
        row = next(csv.reader(fed, delimiter=delimiter, skipinitialspace=True))
        if not (row and row[-1].endswith(END + "\n")):
            return row
    raise InputError(f"a cell on line {number:,} has no end: a quotation mark is never closed, or the file is cut off.")


def _check_widths(widths: list[tuple[int, int, int]], unfinished: bool) -> None:
    if len(widths) < 3:
        return
    usual = Counter(cells for _, cells, _ in widths).most_common(1)[0][0]
    start = next(row for row, (_, cells, _) in enumerate(widths) if cells >= usual)
    named = max(usual, *(used for _, _, used in widths[: start + 1]))
    for line, _, used in widths[start:]:
        if used > named > 1:
            raise InputError(
                f"line {line:,} has {used:,} cells where the others have {usual:,}. "
                "A cell that holds the separator, such as a decimal comma, needs quotation marks."
            )
    # Some programs leave out the empty cells at the end of a row, but then not in the last row alone.
    *others, (_, last, _) = widths[start:]
    if last < usual and unfinished and not any(1 < cells < usual for _, cells, _ in others):
        raise InputError(
            f"it looks cut off: its last line has {count(last, 'cell')} where the others have {usual:,}. "
            "Download or save it again."
        )


def _with_corner(cells: Cells, widths: list[tuple[int, int, int]]) -> Cells:
    """R writes no header above its row names, which leaves the header one cell short."""
    if len(widths) > 2 and {width for _, width, _ in widths[1:]} == {widths[0][1] + 1} == {cells.shape[1]}:
        top = (cells.kinds != BLANK).any(axis=1).argmax()
        cells.numbers[top], cells.kinds[top] = np.roll(cells.numbers[top], 1), np.roll(cells.kinds[top], 1)
    return cells
