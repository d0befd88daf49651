"""One sample's read counts, as HTSeq, STAR, RSEM, Salmon and kallisto write them: a file a sample."""

import numpy as np

from cancerdash.data.columns import Columns
from cancerdash.data.formats.column_types import distinct
from cancerdash.data.genes.names import SUMMARY_ROWS
from cancerdash.data.roles import Layout
from cancerdash.data.table import Table
from cancerdash.errors import InputError

STRANDS = ("none", "forward", "reverse")  # the order of STAR's columns
COUNT_HEADINGS = ("unstranded", "expected_count", "NumReads", "est_counts")  # of GDC's STAR, RSEM, Salmon and kallisto
ID_HEADINGS = ("gene_id", "transcript_id", "Name", "target_id")
ENDS = 7  # the summary rows are within this many lines of either end


def read(lines: list[str], layout: Layout) -> Table | None:
    """A table of one row, or None if these lines are no such file."""
    first = next((number for number, line in enumerate(lines) if not line.startswith("#")), 0)
    header = lines[first].split("\t")
    strand = STRANDS.index(layout.strand or "none")
    if header[0] in ID_HEADINGS and (heading := next((name for name in header if name in COUNT_HEADINGS), None)):
        first, position = first + 1, header.index(heading) + (strand if heading == "unstranded" else 0)
    elif header[0] == "N_unmapped" and len(header) == 1 + len(STRANDS):
        position = 1 + strand
    elif (
        len(header) == 2 and header[1].isdigit() and any(line.split("\t")[0] in SUMMARY_ROWS for line in lines[-ENDS:])
    ):
        position = 1
    else:
        return None
    rows = [line.split("\t") for line in lines[first:] if line.strip()]
    try:
        counts = np.array([[row[position] for row in rows]], float)
    except (IndexError, ValueError):
        raise InputError("it is cut off or was edited: not every gene has a count.") from None
    return Table("", counts, Columns(distinct(row[0] for row in rows)), turned=True)
