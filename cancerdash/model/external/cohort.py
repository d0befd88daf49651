"""An outside cohort, and what the readings of its classes and of its follow-up share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cancerdash.arrays import Array
from cancerdash.data.infer.outcome import OutcomeReading, read_outcome
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table, level_key
from cancerdash.errors import InputError
from cancerdash.findings import Question
from cancerdash.metrics.score import Score
from cancerdash.model.names import matching
from cancerdash.model.rows import Rows
from cancerdash.outcomes.base import Outcome


@dataclass(frozen=True, eq=False)
class Truth:
    """An outside cohort's outcome, and the model's held-out scores that can stand beside its own."""

    outcome: Outcome
    development: dict[str, Score]
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    horizon: str = ""  # the time up to which both are scored, in words


@dataclass(frozen=True, eq=False)
class ExternalCohort:
    """The rows that have an outcome. Those with the same number in `groups` are one patient."""

    name: str
    rows: Rows
    truth: Truth
    groups: Array
    table: Table | None = None  # every column, for subgroups

    @property
    def notes(self) -> list[str]:
        return [*self.rows.notes, *self.truth.notes]


def check_answered(questions: Iterable[Question]) -> None:
    for question in questions:
        if question.blocking:
            answers = (f"{each.label}. {each.evidence}".strip() for each in question.answers)
            raise InputError(" ".join([question.message, *answers]), question.option)


def answered_outcome(table: Table, roles: Roles) -> OutcomeReading:
    reading = read_outcome(table, roles)
    check_answered(reading.questions)
    return reading


def merged_as_trained(trained: Roles, labels: Sequence[str], roles: Roles) -> Roles:
    """With the values that training merged or left out treated in the same way, unless the roles say otherwise."""
    if roles.merge or roles.omit:
        return roles
    keys = set(map(level_key, labels))
    merge = {old: new for old, new in trained.merge.items() if level_key(old) in keys}
    return roles.changed(merge=merge, omit=tuple(label for label in trained.omit if level_key(label) in keys))


def values_in(label: str) -> list[str]:
    """A label, and the values of which it was made, if it is several that count as one."""
    return [label, *label.split(" or ")]


def are_numbers(labels: Sequence[str]) -> bool:
    return all(label.lstrip("-").isdecimal() for label in labels)


def same_name(name: str, table: Table) -> str | None:
    return matching([name], table.columns.names).get(name)
