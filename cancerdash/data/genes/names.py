"""The names of genes and samples, as tools and spreadsheets change them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from cancerdash.findings import Finding
from cancerdash.words import count, quoted

_HTSEQ = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
# Reads that HTSeq and STAR gave to no gene.
SUMMARY_ROWS = frozenset(
    {*_HTSEQ, *(f"__{name}" for name in _HTSEQ), "N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"}
)
_VERSIONED = re.compile(r"(ens[a-z]*[gtp]\d{11}|[nx][mr]_\d+)\.\d+")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(
    rf"(?i)\d\d?[-. ]+({_MONTHS})([-. ]\d+)?|({_MONTHS})-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d+"
)
_SEPTIN = re.compile(r"0?(\d\d?)-sep|sep-0?(\d\d?)|sept(?:in)?(\d\d?)")
_SERIAL_DATE = re.compile(r"(3[6-9]|4[0-7])\d{3}")  # a spreadsheet's count of days, for the years 1998 to 2031


def gene_key(name: str) -> str:
    """What two spellings of one gene have in common, such as two versions of an Ensembl id, or `SEPT2` and `2-Sep`."""
    key = name.casefold()
    if versioned := _VERSIONED.fullmatch(key):
        return versioned[1]
    septin = _SEPTIN.fullmatch(key)  # `1-Mar` may be MARC1 or MARCH1, so it matches neither
    return f"septin{septin[septin.lastindex or 0]}" if septin else key


def is_date(name: str) -> bool:
    return bool(_DATE.fullmatch(name))


def dates_among(genes: Sequence[str]) -> Iterator[Finding]:
    dates = list(filter(is_date, genes))
    numbers = [name for name in genes if name.isdigit()]
    if len(numbers) < len(genes) / 10:  # or else the genes are named by numbers
        dates += filter(_SERIAL_DATE.fullmatch, numbers)
    if 0 < len(dates) < len(genes) / 2:
        yield Finding(
            kind="gene-dates",
            message=f"Found dates in place of {count(len(dates), 'gene name')}: {quoted(dates, 4)}. A spreadsheet does "
            "this to names such as SEPT2 and MARCH1. Their values are used, but they may not match another cohort's.",
            columns=tuple(dates),
        )


def sample_names(paths: Sequence[str]) -> list[str]:
    """`S1` and `S2` for `bam/S1.sorted.bam` and `bam/S2.sorted.bam`: the paths, less the folders and ending of all."""
    paths = [path.replace("\\", "/") for path in paths]
    if len(set(paths)) == 1:
        return [path.rpartition("/")[2].partition(".")[0] for path in paths]
    start = _common_start(paths).rfind("/") + 1
    ending = _common_start([path[start:][::-1] for path in paths])[::-1]
    ending = re.sub(r"^[^._/]*", "", ending)  # it starts at a separator, so that `S10` and `S20` keep their 0
    return [path[start:].removesuffix(ending) for path in paths]


def _common_start(texts: Sequence[str]) -> str:
    return "".join(
        letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    )
