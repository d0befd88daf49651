"""Telling a table's genes from the clinical columns beside them, and raw counts from other measures."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.table import Table

FEWEST_GENES, SURELY_GENES = 100, 500  # columns side by side; genes in rows may be fewer
SHORTEST_RUN = 20  # genes stand together
SAMPLED_ROWS = 50
_CLINICAL = re.compile(
    r"\b(age|sex|gender|stage|grade|size|nodes?|bmi|weight|height|score|index|status|time|days|months|years?|"
    r"survival|event|class|label|target|outcome|id|batch|plate|purity)\b"
)


def gene_mask(table: Table) -> Array:
    """Which columns are genes: long runs of numbers, less clinical ones at either end. Narrow tables have none."""
    columns = table.columns
    candidates = columns.genes & ~columns.mask([table.hints.target or ""])
    unnamed = candidates & ~columns.mask(name for name, plain in table.plain.items() if plain and _is_clinical(plain))
    edges = np.flatnonzero(np.diff(unnamed, prepend=False, append=False)).reshape(-1, 2)
    runs = edges[edges[:, 1] - edges[:, 0] >= (1 if table.turned else SHORTEST_RUN)]
    genes = np.zeros(len(columns), bool)
    if len(runs) and (table.turned or _is_profile(table, *max(runs, key=np.ptp))):
        start, stop = _trimmed(table, runs[0, 0], runs[-1, 1])
        genes[start:stop] = candidates[start:stop]
    return genes


def _is_profile(table: Table, start: int, stop: int) -> bool:
    """Whether a run of columns is too long to be a form's, where most answers are a yes, a no or a small score."""
    if not FEWEST_GENES <= stop - start < SURELY_GENES:
        return stop - start >= SURELY_GENES
    sample = table.values[:SAMPLED_ROWS, start:stop]
    return bool((np.isin(sample, range(11)) | np.isnan(sample)).all(axis=0).mean() < 0.5)


def _is_clinical(plain: str) -> bool:
    return any(pattern.search(plain) for pattern in (_CLINICAL, *vocabulary.OUTCOME[:2]))


def _trimmed(table: Table, start: int, stop: int) -> tuple[int, int]:
    """Without the whole numbers at either end of a run of fractions, such as a 0 or 1 for chemotherapy."""
    if table.turned:
        return start, stop
    sample = table.values[:SAMPLED_ROWS, start:stop]
    whole = ~(np.floor(sample) < sample).any(axis=0) & (np.fmax.reduce(sample) > 0)
    if whole.mean() > 0.05:
        return start, stop
    return start + int(whole.argmin()), stop - int(whole[::-1].argmin())


def with_genes_marked(table: Table) -> Table:
    """With `columns.clinical` and `columns.counts` filled in."""
    genes, columns = gene_mask(table), table.columns
    if not genes.any():
        return replace(table, columns=replace(columns, clinical=frozenset()))
    others = [columns.names[position] for position in np.flatnonzero(~genes)]
    # A gene's mutations stand as categories named alike, such as `tp53_mut`. They are selected as genes are.
    families = Counter(affix for name in others for affix in _affixes(name))
    clinical = (
        name
        for name in others
        if name in columns.clinical or not any(families[affix] >= SHORTEST_RUN for affix in _affixes(name))
    )
    counts = _are_counts(table.values[:SAMPLED_ROWS, genes])
    return replace(table, columns=replace(columns, clinical=frozenset(clinical), counts=counts))


def _affixes(name: str) -> set[str]:
    words = re.findall(r"[a-z]+", name.casefold())
    return {words[0], words[-1]} & {"mut", "mutation", "mutated", "cna", "cnv", "snp", "rs"} if words else set()


def _are_counts(values: Array) -> bool:
    """Whole numbers, from next to none to thousands. RSEM and Salmon share some reads out, which leaves fractions."""
    present = values[~np.isnan(values)]
    positive = present[present > 0]
    if values.shape[1] < SHORTEST_RUN or not len(positive) or present.min() < 0:
        return False
    # A byte's range is a picture's pixels, and a narrow one is a questionnaire's scores or a genotype.
    return bool((positive % 1 == 0).mean() > 0.5 and positive.max() > 255 and positive.max() > 3 * np.median(positive))
