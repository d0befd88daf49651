"""An outside cohort, read in a model's own terms: its columns, its classes, its unit of time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer.endpoint import time_to_event_of
from cancerdash.data.infer.target import REST, classes_of, with_outcome
from cancerdash.data.read import Data
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.model.names import matching
from cancerdash.model.rows import Recoding, Rows
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.classes import Classes
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.words import quoted


@dataclass(frozen=True, eq=False)
class ExternalCohort:
    """The rows that have an outcome."""

    name: str
    rows: Rows
    outcome: Outcome
    groups: Array
    notes: list[str] = field(default_factory=list)
    table: Table | None = None  # every column, for subgroups


def read_external(model, data: Sequence[Data], roles: Roles, layout: Layout) -> ExternalCohort:  # noqa: ANN001, ANN201, RUF100  GOING
    return model.intake.read_external(data, roles, layout, Recoding())


def true_outcome(trained: Outcome, table: Table, roles: Roles) -> tuple[Outcome, Array, list[str]]:
    if isinstance(trained, TimeToEvent):
        return _follow_up(trained, table, roles)
    return _classes(trained, table, roles)


def _classes(trained: Outcome, table: Table, roles: Roles) -> tuple[Outcome, Array, list[str]]:
    assert isinstance(trained, Classes)
    roles = roles.changed(target=roles.target or _same_name(trained.name, table))
    roles = with_outcome(table, roles)
    if not roles.target:
        raise InputError(f"“{table.name}” has no column “{trained.name}”. Say which holds the true class (--target).")
    given, known = classes_of(table, roles)
    outcome, notes = in_classes_of(trained, given, by_position=bool(roles.positive))
    if roles.target != _same_name(trained.name, table):
        notes.append(f"The true class is read from “{roles.target}”.")
    return outcome, known, notes


def in_classes_of(trained: Outcome, given: Classes, by_position: bool = False) -> tuple[Classes, list[str]]:
    """Classes match by their text. Two under other names match by which is the disease, where that is clear."""
    assert isinstance(trained, Classes)
    own = {label.casefold(): number for number, label in enumerate(trained.labels)}
    numbers = [own.get(label.casefold(), own.get(REST, -1)) for label in given.labels]
    notes = []
    renamed = len(trained.labels) == len(given.labels) == 2 and sorted(numbers) != [0, 1]
    if renamed and (by_position or (_positive_is_clear(trained.labels) and _positive_is_clear(given.labels))):
        numbers = [0, 1]
        notes = [f"“{given.labels[each]}” is read as the model's “{trained.labels[each]}”." for each in (1, 0)]
    if strange := [label for label, number in zip(given.labels, numbers, strict=True) if number < 0]:
        raise InputError(
            f"“{given.name}” has {quoted(strange)}, and the model's classes are {quoted(trained.labels, 20)}. "
            "Rename a class (--merge OLD=NEW), or leave its rows out (--omit)."
        )
    if len(set(numbers)) < 2:
        raise InputError(f"Every row is “{trained.labels[numbers[0]]}”, so nothing can be scored. Add other patients.")
    return replace(trained, y=np.array(numbers)[given.y]), notes


def _positive_is_clear(labels: Sequence[str]) -> bool:
    return tuple(labels) == ("0", "1") or vocabulary.gravity(labels[0]) < vocabulary.gravity(labels[1])


def _follow_up(trained: TimeToEvent, table: Table, roles: Roles) -> tuple[Outcome, Array, list[str]]:
    time, event = _same_name(trained.time_name, table), _same_name(trained.name, table)
    roles = with_outcome(
        table, roles.changed(time=roles.time or time, event=roles.event or roles.target or event, target=None)
    )
    if not (roles.time and roles.event):
        raise InputError(f"Say which columns of “{table.name}” hold the time (--time) and the event (--event).")
    # Columns under the training names are read as in training: a short follow-up in months could pass for years.
    if roles.time == time and not roles.unit and not vocabulary.plain(time or "").endswith(("week", "weeks")):
        roles = roles.changed(unit=trained.unit)
    if event and roles.event == event and not roles.positive and trained.coding[1] in table.categories(event)[1]:
        roles = roles.changed(positive=trained.coding[1])
    given, known = time_to_event_of(table, roles)
    if not given.events:
        raise InputError(f"No row has the event in “{given.name}”, so nothing can be scored.")
    notes = [given.sentence()]
    if given.endpoint != trained.endpoint:
        notes.append(f"The model predicts {trained.endpoint}. Check that this cohort's event is the same.")
    return trained.with_rows_of(given), known, notes


def _same_name(name: str, table: Table) -> str | None:
    return matching([name], table.columns.names).get(name)
