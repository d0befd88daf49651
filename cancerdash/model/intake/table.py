"""New rows of a table: how they are read, checked and explained."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.infer.identifiers import identifiers, patient_column, patients
from cancerdash.data.read import Data, table_of
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.model.explain import Effects, Explainer, Reasons, shown
from cancerdash.model.external_cohort import ExternalCohort, true_outcome
from cancerdash.model.fitted import traced
from cancerdash.model.intake import cautions
from cancerdash.model.intake.base import Intake
from cancerdash.model.intake.matching import matched, one_patient, table_for
from cancerdash.model.profile import Profile
from cancerdash.model.rows import Recoding, Rows
from cancerdash.words import count


class TableIntake(Intake):
    @staticmethod
    def profile_of(cohort: Cohort, steps: Sequence[Any], order: Array) -> tuple[Profile, None]:
        needed = np.unique(traced(steps, len(cohort.columns))[1])
        values, columns = cohort.values.take(needed, axis=1), cohort.columns.take(needed)
        return Profile.of(values, columns, order, cohort.fingerprint), None

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.model)

    def read(self, data: Sequence[Data], layout: Layout | None = None, recoding: Recoding | None = None) -> Rows:
        if isinstance(data[0], Mapping) or getattr(data[0], "ndim", 0) == 1:  # or a pandas Series
            return matched(self.model.needs, one_patient(data[0]))
        return matched(self.model.needs, table_for(self.model.needs, data, layout or Layout()).with_blanks())

    def read_external(self, data: Sequence[Data], roles: Roles, layout: Layout, recoding: Recoding) -> ExternalCohort:
        model = self.model
        table = data[0] if isinstance(data[0], Table) else table_of(data, layout)
        outcome, known, notes = true_outcome(model.outcome, table, roles)
        if not known.all():
            notes.append(f"Left out {count((~known).sum(), 'row')} with no outcome.")
        table = table.take(known)
        rows = matched(model.needs, table)
        others = [name for name in table.columns.names if name not in model.columns.position]
        patient = roles.patient
        if patient is None:
            patient = patient_column(table, identifiers(table, others, outcome.strata))
        groups = patients(table, table.find(patient)) if patient else np.arange(len(table))
        return ExternalCohort(table.name, rows, outcome, groups, [*rows.notes, *notes], table)

    def as_rows(self, values: Array) -> Rows:
        return Rows(values.take(self.model.needed, axis=1))

    def blank(self) -> Array:
        return np.zeros((1, *self.model.shape))

    def refusals(self, rows: Rows) -> dict[int, str]:
        return dict(cautions.too_empty(self.model, self.explainer, rows))

    def cautions(self, rows: Rows) -> list[list[str]]:
        return cautions.cautions(self.model, rows)

    def profiled(self, values: Array) -> tuple[Array, Columns]:
        return values, self.model.needs

    def _predict_batch(self, values: Array) -> Array:
        return self.model.predict_values(self.explainer.widened(values))

    def reasons(self, values: Array, answers: Array, shares: Array) -> list[Reasons]:
        return [self.explainer.reasons(row, answer, shares) for row, answer in zip(values, answers, strict=True)]

    def cohort_effects(self, values: Array) -> list[Effects]:
        return self.explainer.of_cohort(values) if self.model.has_features else []

    def leading_values(self, row: Array, most: int) -> dict[str, str]:
        needs = self.model.needs
        return {needs.names[at]: shown(needs, at, row[at]) for at in sorted(self.explainer.columns[:most])}
