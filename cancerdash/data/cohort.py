"""The data of a study, ready to learn from."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.inputs import Input, input_of
from cancerdash.data.roles import Layout, Roles
from cancerdash.findings import Finding
from cancerdash.outcomes.base import Outcome


@dataclass(frozen=True, eq=False)
class Cohort:
    """`values` is a (rows, columns) table, or a (rows, height, width, channels) stack of images with no columns.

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

    def __len__(self) -> int:
        return len(self.values)

    @property
    def input(self) -> Input:
        return input_of(self.values.shape[1:])

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a result depends on."""
        layout = [self.values.shape, self.values.dtype.str, self.columns.names, dict(self.columns.levels)]
        digest = hashlib.sha256(json.dumps([layout, self.outcome.to_data()]).encode())
        for array in (self.values, self.outcome.y, self.groups):
            digest.update(np.ascontiguousarray(array).view(np.uint8).data)
        return digest.hexdigest()[:24]

    def take(self, rows: Array) -> "Cohort":
        ids = tuple(self.ids[row] for row in rows) if self.ids else ()
        return replace(
            self, values=self.values[rows], outcome=self.outcome.take(rows), groups=self.groups[rows], ids=ids
        )

    def describe(self) -> dict[str, Any]:
        """What `cancerdash inspect --json` prints."""
        return {
            "rows": len(self),
            "features": int(np.prod(self.values.shape[1:])),
            "patients": len(np.unique(self.groups)),
            "outcome": self.outcome.name or None,
            **self.outcome.counts(),
            "findings": [finding.model_dump(mode="json") for finding in self.findings],
        }
