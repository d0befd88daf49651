"""From probes, or repeated rows, to one column a gene; and the genes that a second cohort also has."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cancerdash.data.genes.matrix import gene_mask
from cancerdash.data.genes.names import gene_key, is_date
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding
from cancerdash.words import count, quoted

# The headings of a column of genes, in plain words and best first.
SYMBOL_HEADINGS = tuple(
    map(
        re.compile,
        (r"symbols?\b", r"^(hugo|hgnc|ilmn gene|gene assignment)", r"gene ?names?$", r"^genes?$", r"entrez|gene ?id"),
    )
)
_COPY = re.compile(r"(.+) \(\d+\)")  # as the reader numbers a name that repeats


def genes_of(table: Table) -> list[str]:
    return [table.columns.names[position] for position in np.flatnonzero(gene_mask(table))]


def probe_column(annotation: Table, probes: Iterable[str]) -> tuple[str, int]:
    """The column of `annotation` that lists the most of these probes, and how many it lists."""
    keys = set(map(gene_key, probes))
    listed = {
        name: len(keys.intersection(map(gene_key, annotation.categories(name)[1])))
        for name in annotation.columns.names[:20]
    }
    best = max(listed, key=listed.__getitem__)
    return best, listed[best]


def gene_column(annotation: Table, probes: str) -> str | None:
    """The column that names each probe's gene."""
    others = [name for name in annotation.columns.names if name != probes]
    named = (name for heading in SYMBOL_HEADINGS for name in others if heading.search(annotation.plain[name]))
    return next(named, others[0] if len(others) == 1 and others[0] in annotation.columns.levels else None)


def annotated(table: Table, annotation: Table) -> Table:
    """With genes in place of probes. A probe of no gene, or of several, is left out."""
    probes = genes_of(table)
    listing, listed = probe_column(annotation, probes)
    if not listed:
        such = f", such as “{probes[0]}”" if probes else ""
        raise InputError(
            f"“{annotation.name}” lists none of the probes of “{table.name}”{such}. "
            "Give the annotation of its own platform.",
            "annotation",
        )
    if (naming := gene_column(annotation, listing)) is None:
        raise InputError(f"No column of “{annotation.name}” names genes. Give one the heading “symbol”.", "annotation")
    symbols: dict[str, set[str]] = defaultdict(set)
    # The headings are a pair too, in case the file has none.
    for probe, text in zip([listing, *annotation.texts(listing)], [naming, *annotation.texts(naming)], strict=True):
        symbols[gene_key(probe)] |= _symbols(text)
    gene_of = {probe: min(found) for probe in probes if len(found := symbols[gene_key(_first_name(probe))]) == 1}
    if not gene_of:
        raise InputError(f"“{naming}” in “{annotation.name}” gives none of the probes a gene.", "annotation")
    unmapped, genes = set(probes) - gene_of.keys(), count(len(set(gene_of.values())), "gene")
    message = f"By “{naming}” in “{annotation.name}”, {count(len(gene_of), 'probe')} stand for {genes}."
    if unmapped:
        message += f" Left out {count(len(unmapped), 'probe')} of no gene, or of several."
    return _merged(without(table, unmapped), gene_of).noted(Finding(kind="probes", message=message))


def _symbols(text: str) -> set[str]:
    """GEO parts a probe's genes by `///`. Affymetrix writes each as `transcript // symbol // …`."""
    fields = [part.split("//") for part in text.split("///")]
    return {each[1 if len(each) > 1 else 0].strip() for each in fields} - {"", "---"}


def _first_name(name: str) -> str:
    copy = _COPY.fullmatch(name)
    return copy[1] if copy and not is_date(copy[1]) else name  # MARC1 and MARCH1 both become 1-Mar


def repeats_among(genes: Sequence[str]) -> dict[str, str]:
    """For each name such as `ESR1 (2)`, the earlier one that it repeats."""
    known = set(genes)
    return {name: first for name in genes if (first := _first_name(name)) != name and first in known}


def with_repeats_merged(table: Table) -> Table:
    if not (repeats := repeats_among(genes_of(table))):
        return table
    undo = Answer(label="Keep them apart", options={"repeated_genes": "apart"})
    return _merged(table, {first: first for first in repeats.values()} | repeats, undo)


def _merged(table: Table, gene_of: Mapping[str, str], undo: Answer | None = None) -> Table:
    """One column a gene, from each patient's own values: so the rule learns nothing, and holds for a new patient."""
    columns = table.columns
    members = defaultdict(list)
    for position, name in enumerate(columns.names):
        gene = gene_of.get(name, name)
        members[
            gene if name not in gene_of or gene in gene_of or gene not in columns.position else f"{gene} (gene)"
        ].append(position)
    values = table.values.take([positions[0] for positions in members.values()], axis=1)
    several = []
    for at, (gene, positions) in enumerate(members.items()):
        if len(positions) > 1:
            own = table.values[:, positions]
            present = (~np.isnan(own)).sum(axis=1)
            values[:, at] = np.where(
                present, np.nansum(own, axis=1) / (1 if columns.counts else present.clip(1)), np.nan
            )
            several.append(gene)
    table = replace(table, values=values, columns=replace(columns, names=tuple(members)))
    if not several:
        return table
    message = (
        f"Several rows or probes stand for each of {count(len(several), 'gene')}, such as {quoted(several[:3])}. "
        f"Each became one column, by the {'sum' if columns.counts else 'mean'} of the patient's own values."
    )
    return table.noted(Finding(kind="repeated-genes", message=message, columns=tuple(several[:100]), undo=undo))


def shared_with(table: Table, others: Sequence[Table]) -> Table:
    """With only the genes that the other files name, as their columns or in any of them. No value is looked at."""
    named = (
        name for other in others for names in (other.columns.names, *other.columns.levels.values()) for name in names
    )
    keys = {gene_key(symbol) for name in named for symbol in _symbols(name)}
    genes, files = genes_of(table), quoted(other.name for other in others)
    absent = {gene for gene in genes if gene_key(gene) not in keys}
    if len(absent) == len(genes):
        raise InputError(
            f"“{table.name}” shares no gene with {files}. If the cohorts name probes, give each its annotation too.",
            "shared_with",
        )
    message = f"Kept the {len(genes) - len(absent):,} of {count(len(genes), 'gene')} that are also in {files}."
    return without(table, absent).noted(Finding(kind="shared-genes", message=message))


def without(table: Table, names: Iterable[str]) -> Table:
    unwanted = table.columns.mask(names)
    return table.only(np.flatnonzero(~unwanted)) if unwanted.any() else table
