"""Finding the table among a sheet's cells: its header, its last row, and which way it runs."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.cells import BLANK, Cells
from cancerdash.data.formats import orange, wisconsin
from cancerdash.data.formats.column_types import typed
from cancerdash.data.genes.matrix import FEWEST_GENES
from cancerdash.data.genes.names import sample_names
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.words import count

TOP, SAMPLE = 30, 300  # rows in which the header is looked for, and rows that show what a column holds
MOST_TRAILING_BLANKS = 2
ALIGNMENTS = (".bam", ".sam", ".cram")  # featureCounts names each sample by the path of such a file
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|median|summe|gesamt)\b", re.IGNORECASE)
_ANNOTATION = re.compile(r"\b(entrez|gene id|length|start|end|chr|chromosome|gweight)\b")


def arranged(cells: Cells, layout: Layout, companions: Sequence[Table] = ()) -> Table:
    """The table in `cells`, a patient a row. `companions` are further files, whose ids may show which way it runs."""
    if (flagged := orange.read(cells, layout)) is not None:
        return flagged
    filled = (cells.kinds != BLANK).any(axis=1)
    cells = _without_blanks(cells)
    top, headed = _first_row(cells)
    # A long run of empty rows at the end is a spreadsheet's formatting, and no patient's.
    blanks = filled.cumsum()[~filled] - top - headed
    trailing = blanks == filled.sum() - top - headed
    blanks = blanks[(blanks >= 0) & ~(trailing & (trailing.sum() > MOST_TRAILING_BLANKS))]
    if headed and top + 1 == cells.shape[0] and not len(blanks):
        raise InputError("it has a header but no rows below it.")
    cells, footer = _without_footer(_without_blanks(cells[top:]))
    if headed and cells.shape[0] > 3 and set("".join(cells[1].texts())) <= set("-–—="):  # a rule under the header
        cells, footer = cells[np.arange(cells.shape[0]) != 1], footer + 1
    if headed and layout.genes_in != "columns":
        cells = _with_genes_first(cells)
    if headed and (layout.genes_in == "rows" or (not layout.genes_in and _genes_in_rows(cells, companions))):
        table = genes_in_rows(cells, layout)
        return _noted(table, "Genes are in rows, so the table was turned to put a sample in each row.")
    if not headed:
        if (known := wisconsin.read(cells, layout)) is not None:
            return _noted(
                known, "There is no header. It is one of the Wisconsin files, so the columns get their names."
            )
        table = typed([""] * cells.shape[1], cells, layout)
        return _noted(table, "There is no header, so the columns are numbered by position.")
    body, names = cells[1:], [name.removeprefix("#").strip() or name for name in cells[0].texts()]
    # Units or descriptions beneath the header, and the header again where files were pasted together.
    extra = (body.kinds == cells.kinds[0]).all(axis=1) & (cells.kinds[0] >= 0).any()
    extra[:TOP] |= np.logical_and.accumulate(_labelling(body))
    table = typed(names, body[~extra] if extra.any() else body, layout)
    skipped = footer + int(extra.sum())
    if skipped:
        return _noted(table, f"Passed over {count(skipped, 'row')} of headings, notes or totals.")
    return replace(table, blanks=tuple(blanks.tolist()))


def genes_in_rows(cells: Cells, layout: Layout) -> Table:
    """A matrix with a header of samples, or of their classes, and gene names in its first column."""
    header = cells[0].texts()
    numeric = _numeric_columns(cells[1:])
    samples = [
        i for i, name in enumerate(header) if i and numeric[i] and not _ANNOTATION.search(vocabulary.plain(name))
    ]
    if not samples:
        raise InputError("no column holds numbers, so genes cannot be in its rows.")
    whole_tail = samples == list(range(samples[0], len(header)))
    turned = (cells[:, samples[0] :] if whole_tail else cells[:, samples]).transposed()
    names = cells[:, 0].texts()
    names[0] = "class" if _repeats([header[i] for i in samples]) else "sample"
    if names[0] == "sample" and all(header[i].lower().endswith(ALIGNMENTS) for i in samples):
        turned = turned.with_first_column(sample_names([header[i] for i in samples]))
    table = replace(typed(names, turned, layout), turned=True)
    return replace(table, hints=Roles(target="class")) if names[0] == "class" else table


def _with_genes_first(cells: Cells) -> Cells:
    """A matrix may name its genes in its last column."""
    if cells.shape[0] <= FEWEST_GENES or not _is_gene_heading(cells[0, -1:].texts()[0]):
        return cells
    numeric = _numeric_columns(cells[1:])
    if numeric[-1] or not numeric[:-1].all() or _repeats(cells[1:SAMPLE, -1].texts()):
        return cells
    return cells[:, np.roll(np.arange(cells.shape[1]), 1)]


def _noted(table: Table, message: str) -> Table:
    return replace(table, findings=(Finding(kind="layout", message=message), *table.findings))


def _without_blanks(cells: Cells) -> Cells:
    filled = cells.kinds != BLANK
    if not filled.any():
        raise InputError("it is empty.")
    rows, columns = filled.any(axis=1), filled.any(axis=0)
    cells = cells if rows.all() else cells[rows]
    return cells if columns.all() else cells[:, columns]


def _worded(cells: Cells) -> Array:
    """A mask of the cells that hold a word which is neither a number in disguise nor a way to say "missing"."""
    kinds, which = np.unique(cells.kinds[cells.kinds >= 0], return_inverse=True)
    words = [cells.words[kind] for kind in kinds]
    said = [
        not (vocabulary.is_missing(w) or w in "-–—" or re.fullmatch(r"[<>≤≥=(]* ?[\d.,]+ ?[%)-]?", w)) for w in words
    ]
    mask = np.zeros(cells.shape, bool)
    mask[cells.kinds >= 0] = np.array(said, bool)[which]
    return mask


def _numeric_columns(cells: Cells) -> Array:
    lower = cells[min(TOP, cells.shape[0] // 2) :][:SAMPLE]
    return (lower.kinds < BLANK).sum(axis=0) > _worded(lower).sum(axis=0)


def _labelling(cells: Cells) -> Array:
    """For each of the top rows, whether it is more like a heading than like the rows below it.

    Words above the columns of numbers speak for a heading. Numbers there, and categories that recur, speak against.
    """
    sample = cells[: TOP + SAMPLE, :: 1 + cells.shape[1] // SAMPLE]
    numeric = _numeric_columns(sample)
    words, numbers = _worded(sample[:, numeric]).sum(axis=1), (sample.kinds[:, numeric] < BLANK).sum(axis=1)
    categories = np.where(_worded(sample[:, ~numeric]), sample.kinds[:, ~numeric], BLANK)
    in_data = categories[(words == 0) & (numbers > 0)]
    recurring = [((in_data == row).any(axis=0) & (row != BLANK)).sum() for row in categories[:TOP]]
    return words[:TOP] > numbers[:TOP] + np.array(recurring, int)


def _first_row(cells: Cells) -> tuple[int, bool]:
    """Where the table starts, below any title or comments, and whether that row is a header."""
    filled = (cells.kinds[:SAMPLE] != BLANK).sum(axis=1)
    commented = [text.startswith("#") for text in cells[:TOP, 0].texts()]
    sparse = filled[:TOP] <= min(np.median(filled) / 2, filled.max() - 1)
    sparse &= ~(cells.kinds[:TOP, 1:] != BLANK).all(axis=1) | (cells.shape[1] == 1)  # one sample's name, over its genes
    labelling = _labelling(cells)
    above = int(np.logical_and.accumulate(sparse | labelling | commented).sum())
    headers = [row for row in range(above) if labelling[row] and not sparse[row]]
    if headers:
        # Of several, the first of the fullest. A matrix's header may leave its corner empty.
        fullness = filled + (cells.kinds[:SAMPLE, 0] == BLANK)
        return max(headers, key=lambda row: (not commented[row], fullness[row])), True
    start = min(above, cells.shape[0] - 1)
    return start, _stands_out(cells[start:][:SAMPLE])


def _stands_out(cells: Cells) -> bool:
    """Whether the first row is a header although it has no words above numbers."""
    first, below = cells[0], cells[1:]
    numeric = _numeric_columns(cells)
    if not below.shape[0]:
        return not numeric.any()
    whole, fractional = first.numbers[numeric] % 1 == 0, (below.numbers[:, numeric] % 1 > 0).mean(axis=0) > 0.5
    if fractional.sum() > 2 and whole[fractional].all():  # genes that are named by numbers
        return True
    counting = first.numbers[~np.isnan(first.numbers)]
    if len(counting) > 3 and (np.diff(counting) == 1).all():  # columns that are named by their position
        return True
    categories = [i for i in np.flatnonzero(~numeric) if _repeats(below[:, i].texts())]
    if categories:
        return bool(np.mean([first.kinds[i] not in below.kinds[:, i] for i in categories]) > 0.5)
    return not numeric.any() or bool(first.kinds[0] == BLANK)


def _without_footer(cells: Cells) -> tuple[Cells, int]:
    end = cells.shape[0]
    while end > 2 and cells.shape[1] > 1:
        first, *others = [text for text in cells[end - 1].texts() if text]
        wordier = first.count(" ") > cells[1, :1].texts()[0].count(" ")  # than an id in that column
        is_note = cells.kinds[end - 1, 0] >= 0 and not others and (wordier or not first[0].isalnum())
        is_total = _TOTAL.match(first) and cells.kinds[end - 1, 0] not in cells.kinds[: end - 1, 0]
        if not (is_note or (is_total and len(first) < 12)) or vocabulary.names_a_file(first):
            break
        end -= 1
    return cells[:end], cells.shape[0] - end


def _repeats(texts: Collection[str]) -> bool:
    """Whether these are a few labels said over and over, and not names."""
    sizes = Counter(filter(None, texts))
    return bool(sizes) and len(sizes) <= sum(sizes.values()) / 2


def _genes_in_rows(cells: Cells, companions: Sequence[Table]) -> bool:
    if cells[0, :4].texts() == ["Geneid", "Chr", "Start", "End"]:  # featureCounts, of however few samples
        return True
    rows, columns = cells.shape[0] - 1, cells.shape[1] - 1
    numeric = _numeric_columns(cells[1:])
    if (
        rows >= FEWEST_GENES
        and 0 < columns < 4
        and numeric[1:].all()
        and not numeric[0]
        and _is_gene_heading(cells[0].texts()[0])
    ):
        return True
    if columns < 4 or not rows or numeric[3:].mean() < 0.8 or _repeats(cells[1:SAMPLE, 0].texts()):
        return False
    if (cells.numbers[1:SAMPLE, 0] % 1 > 0).any():  # measurements, and so no gene's name
        return False
    corner, *header = cells[0].texts()
    for companion in companions:
        known = {join_key(label) for labels in companion.columns.levels.values() for label in labels}
        if sum(join_key(name) in known for name in header) > columns / 2:
            return True
        if len(companion) != rows and len(companion) == numeric[1:].sum():
            return True
    if any(vocabulary.OUTCOME[0].search(vocabulary.plain(name)) for name in (corner, *header[:50], *header[-50:])):
        return False
    if _repeats(header) or _is_gene_heading(corner):
        return True
    ends = [*cells[1:4, 0].texts(), *cells[-1:, 0].texts()]
    if any(vocabulary.OUTCOME[0].search(vocabulary.plain(name)) for name in ends):
        return True
    if numeric[0] or not numeric[3:].all() or rows < max(500, 3 * columns) or corner:
        return False
    return all(len(np.unique(column)) > 10 for column in cells.numbers[1:SAMPLE, 3:].T)  # none could be an outcome


def _is_gene_heading(name: str) -> bool:
    return bool(vocabulary.GENE.search(vocabulary.plain(name)))


def join_key(label: str) -> str:
    """An id as it survives R and Excel, which change its punctuation and drop its leading zeros."""
    return re.sub(r"[\W_]+", "-", label.casefold()).lstrip("0")
