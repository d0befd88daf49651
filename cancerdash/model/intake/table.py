"""New rows of a table: how they are read, checked and explained."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.infer.patients import patient_groups
from cancerdash.data.read import Data
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.model.explain import Effects, Reasons
from cancerdash.model.explain.explainer import Explainer, shown
from cancerdash.model.external.cohort import ExternalCohort, check_answered
from cancerdash.model.external.truth import true_outcome
from cancerdash.model.intake.base import Intake
from cancerdash.model.intake.coding import checked_columns
from cancerdash.model.intake.gaps import Gaps
from cancerdash.model.intake.matching import matched, table_for
from cancerdash.model.intake.platform import Reference, genes_among, on_training_scale, with_absent_genes
from cancerdash.model.intake.ranges import Ranges
from cancerdash.model.intake.recoding import columns_for, spelled_as, with_gaps
from cancerdash.model.lineage import Lineage
from cancerdash.model.names import matching
from cancerdash.model.profile import Profile
from cancerdash.model.rows import NO_FEATURES, Recoding, Rows
from cancerdash.words import count, quoted

FEWEST_IN_A_MATRIX = 200  # genes; fewer columns may be a wide clinical table, with a range of its own for each
LEAST_OF_PROFILE = 0.5  # the share of the genes that a sample must have for its counts to be normalised
OTHER_GENES = (
    "The file lacks most of the model's genes. If it names probes, give their annotation too. Otherwise train again on "
    "only the genes that both cohorts have."
)


class TableIntake(Intake):
    @staticmethod
    def profile_of(cohort: Cohort, steps: Sequence[Any], order: Array) -> tuple[Profile, None]:
        lineage = Lineage(steps, len(cohort.columns))
        spread_out = Reference.among(lineage.kept[genes_among(cohort.columns)[lineage.kept]])
        values = lineage.normalised(cohort.values, np.r_[lineage.needed, spread_out])
        needed, others = np.hsplit(values, [len(lineage.needed)])
        profile = Profile.of(needed, cohort.columns.take(lineage.needed), order, cohort.fingerprint)
        reference = Reference.of(others, spread_out)
        return replace(profile, reference=vars(reference) if reference else {}), None

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.model)

    @cached_property
    def ranges(self) -> Ranges:
        model = self.model
        in_matrix = self._genes.sum() >= FEWEST_IN_A_MATRIX or model.columns.counts
        return Ranges(model.profile, model.needs, self.needed_genes & in_matrix)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.model, self.explainer)

    @cached_property
    def _genes(self) -> Array:
        return genes_among(self.model.columns)

    @property
    def needed_genes(self) -> Array:
        """A mask of the needed columns that one platform measured."""
        return self._genes[self.model.lineage.needed]

    def read(self, data: Sequence[Data], layout: Layout | None = None, recoding: Recoding | None = None) -> Rows:
        table = table_for(self.model.columns, self.model.needs, data, layout or Layout())
        return self._rows(table.with_blanks(), recoding or Recoding())

    def read_external(self, data: Sequence[Data], roles: Roles, layout: Layout, recoding: Recoding) -> ExternalCohort:
        model = self.model
        table = table_for(model.columns, model.needs, data, layout)
        truth, known = true_outcome(model, table, roles)
        table = table.take(known)
        left_out = dict.fromkeys(matching(model.columns.names, [table.find(name) for name in roles.drop]), "")
        rows = self._rows(table, recoding.model_copy(update={"columns": left_out | recoding.columns}))
        return ExternalCohort(table.name, rows, truth, patient_groups(table, roles.patient)[1], table)

    def _rows(self, table: Table, recoding: Recoding) -> Rows:
        model, needs = self.model, self.model.needs
        if not model.has_features:
            raise InputError(NO_FEATURES)
        check_answered(table.questions)
        recoding = with_gaps(spelled_as(model.columns, recoding), model.missing_codes)
        if not (found := columns_for(needs.names, table, recoding)):
            raise InputError(
                f"“{table.name}” has none of the columns that the model needs, which are {quoted(needs.names)}. "
                f"It has {quoted(table.columns.names)}. Check its header, or choose another model."
            )
        reference = Reference(**model.profile.reference) if model.profile.reference else None
        rows = self._normalised(table, recoding, np.r_[model.lineage.needed, reference.positions if reference else []])
        values, others = np.hsplit(rows.values, [len(needs)])
        unread = {row: {name: texts[name] for name in texts if name in found} for row, texts in rows.unread.items()}
        rows = on_training_scale(
            replace(rows, values=values, unread=unread),
            model.profile,
            self.needed_genes,
            reference.strangeness(others) if reference else np.zeros(len(rows)),
        )
        if (self.needed_genes & ~needs.mask(found)).sum() > LEAST_OF_PROFILE * self.needed_genes.sum():
            estimated = with_absent_genes(rows, model.profile, self.needed_genes)
            rows = estimated or replace(rows, warnings=[*rows.warnings, OTHER_GENES])
        units = {name: table.units[given] for name, given in found.items() if given in table.units}
        return checked_columns(rows, self.ranges, {name: units[name] for name in units if name not in recoding.factors})

    def _normalised(self, table: Table, recoding: Recoding, positions: Array) -> Rows:
        """The table under the training columns at these positions, with its counts normalised if the model does so."""
        lineage, positions = self.model.lineage, positions.astype(int)
        read = np.arange(lineage.width) if lineage.normalising else np.unique(positions)
        rows = matched(self.model.columns.take(read), table, recoding)
        # What is negative is no count. It is left as it is, to be found on another scale.
        if not lineage.normalising or (rows.values[:, lineage.whole_profile] < 0).mean() > 0.01:
            return replace(rows, values=rows.values[:, np.searchsorted(read, positions)])
        counts, refused = rows.values[:, lineage.whole_profile], {}
        for row, own in enumerate(counts):
            if (present := int((~np.isnan(own)).sum())) < LEAST_OF_PROFILE * len(own):
                refused[row] = (
                    f"The model normalises a sample by its whole profile of {count(len(own), 'gene')}, and this one "
                    f"has {present:,} of them. Give the raw counts of all its genes."
                )
            elif (own < 0).any() or not np.nansum(own):
                refused[row] = "Its counts cannot be right: some are negative, or all are zero."
        return replace(rows, values=lineage.normalised(rows.values, positions).astype(float), refused=refused)

    def as_rows(self, values: Array) -> Rows:
        return Rows(self.model.lineage.normalised(values, self.model.lineage.needed))

    def blank(self) -> Array:
        return np.zeros((1, *self.model.shape))

    def refusals(self, rows: Rows) -> dict[int, str]:
        too_empty = self.gaps.refusals(np.isnan(rows.values))
        explained = {row: " ".join([why, *self.ranges.unread(rows, row)]) for row, why in too_empty.items()}
        return explained | self.ranges.refusals(rows)

    def cautions(self, rows: Rows) -> list[list[str]]:
        each = zip(self.ranges.cautions(rows), self.gaps.cautions(np.isnan(rows.values)), strict=True)
        return [[*of_range, *self.ranges.unread(rows, row), *of_gaps] for row, (of_range, of_gaps) in enumerate(each)]

    def profiled(self, values: Array) -> tuple[Array, Columns]:
        return values, self.model.needs

    def _predict_batch(self, values: Array) -> Array:
        possible = values.clip(*self.ranges.possible)  # a row beyond these is refused, and must not overflow
        return self.model.predict_prepared(self.model.lineage.prepared(possible))

    @property
    def leading_columns(self) -> Array:
        return self.explainer.columns

    def reasons(self, values: Array, answers: Array, shares: Array, among: int) -> list[Reasons]:
        return self.explainer.reasons(values, answers, shares, among)

    def cohort_effects(self, values: Array) -> list[Effects]:
        return self.explainer.of_cohort(values) if self.model.has_features else []

    def leading_values(self, row: Array, most: int) -> dict[str, str]:
        needs = self.model.needs
        return {needs.names[at]: shown(needs, at, row[at]) for at in sorted(self.leading_columns[:most])}
