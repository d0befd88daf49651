"""Putting a cohort back on the Data screen, so that its roles can be changed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cancerdash.data.cells import Cells
from cancerdash.data.cohort import Cohort
from cancerdash.data.contents import contents_again
from cancerdash.data.formats.column_types import typed
from cancerdash.data.roles import Roles
from cancerdash.data.samples import samples
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding
from cancerdash.ui.opened import Opened, opened, put

OWN_COPY = "This was read from an earlier study's copy of the data, which lacks the rows and columns that it left out."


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
    """The cohort's features, annotations, outcome and groups as one table, with the roles that give it back."""
    texts, of_outcome = cohort.outcome.as_columns()
    patient = ""
    if len(np.unique(cohort.groups)) < len(cohort):
        patient = cohort.roles.patient or "group of copies"
        texts[patient] = [f"P{group + 1}" for group in cohort.groups]
    beside = typed(list(texts), Cells.of(zip(*texts.values(), strict=True)))
    beside = replace(beside, name=cohort.name, findings=(Finding(kind="own-copy", message=OWN_COPY),))
    if cohort.annotations is not None:
        beside = _joined(beside, cohort.annotations)
    roles = Roles(
        **of_outcome,
        patient=patient,
        drop=tuple(name for name in beside.columns.names if name not in texts),
        keep=cohort.kept_against_advice,
        split_copies=cohort.roles.split_copies,
        date_order=cohort.roles.date_order,
    )
    again = Opened([], cohort.layout, roles)
    features = cohort.values.reshape(len(cohort), -1)[:, : len(cohort.columns)]
    again.contents = contents_again(cohort, _joined(replace(beside, values=features, columns=cohort.columns), beside))
    # What the findings did to the file cannot be undone without it.
    settled = tuple(finding.model_copy(update={"undo": None}) for finding in cohort.findings)
    again.result = (replace(cohort, findings=settled), roles)
    return again


def _joined(table: Table, more: Table) -> Table:
    """With those of the other's columns that it lacks."""
    own, new = table.columns, np.flatnonzero(~more.columns.mask(table.columns.names))
    added = more.columns.take(new)
    columns = replace(own, names=own.names + added.names, levels={**own.levels, **added.levels})
    return replace(table, values=np.hstack([table.values, more.values[:, new]], dtype=float), columns=columns)
