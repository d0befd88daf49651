"""Putting a cohort back on the Data screen, so that its roles can be changed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cancerdash.data.cells import Cells
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.formats.column_types import typed
from cancerdash.data.images.album import Album
from cancerdash.data.images.decode import Facts
from cancerdash.data.images.pictures import Pictures
from cancerdash.data.roles import Roles
from cancerdash.data.samples import samples
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.ui.opened import Opened, opened, put


def reopen(cohort: Cohort) -> None:
    """From its files where they are still at hand, and otherwise from the rows and columns that it holds."""
    for candidate in _from_files(cohort):
        with suppress(InputError):
            if candidate.result[0].fingerprint == cohort.fingerprint:
                put(candidate)
                return
    put(from_itself(cohort))


def _from_files(cohort: Cohort) -> Iterator[Opened]:
    if now := opened():
        if now.cohort:
            yield now
        if tuple(source.sample or source.name for source in now.sources) == cohort.files:
            yield Opened(now.sources, cohort.layout, cohort.roles, now.credit)
    if len(cohort.files) == 1 and (sample := samples().get(cohort.files[0])):
        yield Opened([sample.source()], cohort.layout, cohort.roles, sample.credit)


def from_itself(cohort: Cohort) -> Opened:
    texts, of_outcome = cohort.outcome.as_columns()
    patient = ""
    if len(np.unique(cohort.groups)) < len(cohort):
        patient = cohort.roles.patient or "group of copies"
        texts[patient] = [f"P{group + 1}" for group in cohort.groups]
    parts = [typed(list(texts), Cells.of(zip(*texts.values(), strict=True)))]
    if cohort.annotations is not None:
        parts.append(cohort.annotations)
    beside = _joined(cohort.name, parts)
    aside = tuple(name for name in beside.columns.names if name not in texts)
    roles = Roles(**of_outcome, patient=patient, drop=aside, keep=cohort.kept_against_advice)
    again = Opened([], cohort.layout, roles)
    if cohort.columns or not cohort.values.size:
        again.album, again.table = None, _joined(cohort.name, [Table("", cohort.values, cohort.columns), beside])
    else:
        facts = (Facts(cohort.values.shape[2], cohort.values.shape[1], ""),) * len(cohort)
        again.album, again.table = Album(Pictures(cohort.values, cohort.ids, {}, facts), beside), beside
    again.result = (cohort, roles)
    return again


def _joined(name: str, tables: list[Table]) -> Table:
    """Side by side. Of two columns with one name, the first is taken."""
    values, columns = tables[0].values.astype(float), tables[0].columns
    for table in tables[1:]:
        new = np.flatnonzero(~table.columns.mask(columns.names))
        added: Columns = table.columns.take(new)
        values = np.hstack([values, table.values[:, new]])
        columns = replace(columns, names=columns.names + added.names, levels={**columns.levels, **added.levels})
    return Table(name, values, columns)
