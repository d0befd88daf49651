"""The data of a study, ready to learn from."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from cancerdash.arrays import Array
from cancerdash.data import dates
from cancerdash.data.columns import Columns
from cancerdash.data.inputs import Input, input_of
from cancerdash.data.roles import Layout, Roles, flag
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Finding, Question
from cancerdash.outcomes.base import Outcome

MOST_DESCRIBED = 1000  # columns


class Exclusion(BaseModel, frozen=True):
    """One step from the file to the cohort, and what it removed. A patient goes with the last of their rows."""

    reason: str  # to follow "12 patients", as in "did not meet “age>=50”"
    rows: int
    patients: int


class ColumnSummary(BaseModel, frozen=True):
    role: str
    type: Literal["number", "category"]
    missing: int

    @classmethod
    def of(cls, table: Table, name: str, role: str) -> "ColumnSummary":
        missing = int(np.isnan(table[name]).sum())
        return cls(role=role, type="category" if name in table.columns.levels else "number", missing=missing)


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows of a study, with their outcome and all that was found while reading them.

    `values` is a (rows, columns) table, or a (rows, height, width, channels) stack of images with no columns.
    Rows with the same number in `groups` are one patient, or copies, and stay on one side of every split.
    """

    name: str
    values: Array
    columns: Columns
    outcome: Outcome
    groups: Array
    findings: tuple[Finding, ...] = ()
    ids: tuple[str, ...] = ()  # one a row, where the file has them
    # How it was read, so that the reading can be repeated.
    files: tuple[str, ...] = ()
    roles: Roles = field(default_factory=Roles)
    layout: Layout = field(default_factory=Layout)
    questions: tuple[Question, ...] = ()
    annotations: Table | None = None  # the same rows' site, batch, dates and so on; never names, phones or free text
    other_columns: Mapping[str, ColumnSummary] = field(default_factory=dict)  # the file's columns that are not features
    missing_codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by column, what was read as a gap
    flow: tuple[Exclusion, ...] = ()
    # Where the user undid a protection: the groups that it would have used, and the features it would have left out.
    protected_groups: Array | None = None
    kept_against_advice: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def input(self) -> Input:
        return input_of(self.values.shape[1:])

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a result depends on."""
        columns = self.columns
        layout: list[Any] = [self.values.shape, self.values.dtype.str, columns.names, dict(columns.levels)]
        if columns.clinical or columns.forced or columns.counts:
            layout += [sorted(columns.clinical), sorted(columns.forced), columns.counts]
        digest = hashlib.sha256(json.dumps([layout, self.outcome.to_data()]).encode())
        for array in (self.values, self.outcome.y, self.groups):
            digest.update(np.ascontiguousarray(array).view(np.uint8).data)
        return digest.hexdigest()[:24]

    def check(self) -> None:
        """Raise `InputError` if a question must be answered first, or if the patients are too few to split."""
        for question in self.questions:
            if question.blocking:
                raise InputError(question.message, question.option)
        self.outcome.check(self.groups)

    def take(self, rows: Array) -> "Cohort":
        return replace(
            self,
            values=self.values[rows],
            outcome=self.outcome.take(rows),
            groups=self.groups[rows],
            ids=tuple(self.ids[row] for row in rows) if self.ids else (),
            annotations=None if self.annotations is None else self.annotations.take(rows),
            protected_groups=None if self.protected_groups is None else self.protected_groups[rows],
        )

    @property
    def column_names(self) -> tuple[str, ...]:
        """Every name that `column` takes: the annotations, then the features."""
        return (*self._annotations.columns.names, *self.columns.names)

    def column(self, name: str) -> Table:
        """A feature or an annotation, whatever its case, as a table of one column.

        Dates are calendar years with a fraction, on the scale of `dates.ordinal`.
        """
        name = Table(self.name, np.empty((0, 0)), Columns(self.column_names)).find(name)
        table = self._features if name in self.columns.position else self._annotations
        if dates.holds_dates(table, name):
            return Table(self.name, dates.orderable(table, name, self.roles.date_order)[:, None], Columns((name,)))
        return Table(self.name, table[name][:, None].astype(float), table.columns.take([table.columns.position[name]]))

    def without(self, names: Iterable[str]) -> "Cohort":
        """With these features turned into annotations. A name that is not a feature changes nothing."""
        leaving = self.columns.mask(names)
        if not leaving.any():
            return self
        moved, before = self.columns.take(np.flatnonzero(leaving)), self._annotations
        columns = Columns((*before.columns.names, *moved.names), {**before.columns.levels, **moved.levels})
        summaries = {name: ColumnSummary.of(self._features, name, "annotation") for name in moved.names}
        return replace(
            self,
            values=self.values.compress(~leaving, axis=1),
            columns=self.columns.take(np.flatnonzero(~leaving)),
            annotations=Table(self.name, np.hstack([before.values, self.values[:, leaving]]), columns),
            other_columns={**self.other_columns, **summaries},
            kept_against_advice=tuple(name for name in self.kept_against_advice if name not in summaries),
        )

    def protected(self) -> "Cohort | None":
        """The cohort as it would be had the user undone no protection. None where that would change nothing."""
        if self.protected_groups is None and not self.kept_against_advice:
            return None
        groups = self.groups if self.protected_groups is None else self.protected_groups
        return replace(self.without(self.kept_against_advice), groups=groups, protected_groups=None)

    def describe(self) -> dict[str, Any]:
        """What `cancerdash inspect --json` prints."""
        return {
            "rows": len(self),
            "features": int(np.prod(self.values.shape[1:])),
            "patients": int(np.count_nonzero(np.bincount(self.groups))),
            "outcome": self.outcome.name or None,
            "unit": None,
            **self.outcome.counts(),
            "findings": [finding.model_dump(mode="json") for finding in self.findings],
            "questions": [each.model_dump(mode="json") | {"option": flag(each.option)} for each in self.questions],
            "flow": [step.model_dump() for step in self.flow],
            "columns": {name: summary.model_dump() for name, summary in self._summaries().items()},
        }

    def _summaries(self) -> dict[str, ColumnSummary]:
        others = dict(islice(self.other_columns.items(), max(MOST_DESCRIBED // 2, MOST_DESCRIBED - len(self.columns))))
        names = sorted(self.columns.names, key=lambda name: name not in self.columns.clinical)
        features = self._features
        return others | {
            name: ColumnSummary.of(features, name, "feature") for name in names[: MOST_DESCRIBED - len(others)]
        }

    @property
    def _features(self) -> Table:
        return Table(self.name, self.values, self.columns)

    @property
    def _annotations(self) -> Table:
        return Table(self.name, np.empty((len(self), 0)), Columns()) if self.annotations is None else self.annotations
