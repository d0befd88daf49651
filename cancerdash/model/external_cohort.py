"""An outside cohort, read in a model's own terms: its columns, its classes, its unit of time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer.endpoint import time_to_event_of
from cancerdash.data.infer.identifiers import identifiers, patient_column, patients
from cancerdash.data.infer.target import REST, classes_of, with_outcome
from cancerdash.data.read import Data, read, table_of
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.model.model import Model
from cancerdash.model.rows import Rows, matched, matching, rows_of
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.classes import Classes
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.words import count, quoted


@dataclass(frozen=True, eq=False)
class ExternalCohort:
    """The rows that have an outcome."""

    name: str
    rows: Rows
    outcome: Outcome
    groups: Array
    notes: list[str] = field(default_factory=list)
    table: Table | None = None  # every column, for subgroups


def read_external(model: Model, data: Sequence[Data], roles: Roles, layout: Layout) -> ExternalCohort:
    if model.takes_images:
        return _images(model, data, roles, layout)
    table = data[0] if isinstance(data[0], Table) else table_of(data, layout)
    if isinstance(model.outcome, TimeToEvent):
        outcome, known, notes = _follow_up(model.outcome, table, roles)
    else:
        outcome, known, notes = _classes(model.outcome, table, roles)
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


def _images(model: Model, data: Sequence[Data], roles: Roles, layout: Layout) -> ExternalCohort:
    rows = rows_of(model, data)
    cohort, _ = read(data, roles.changed(positive=None), layout)
    assert isinstance(cohort.outcome, Classes)
    outcome, notes = _in_classes_of(model.outcome, cohort.outcome)
    position = {name: row for row, name in enumerate(rows.ids)}
    taken = [position[name] for name in cohort.ids]
    refused = {row: rows.refused[each] for row, each in enumerate(taken) if each in rows.refused}
    return ExternalCohort(
        cohort.name, Rows(rows.values[taken], cohort.ids, refused=refused), outcome, cohort.groups, notes
    )


def _classes(trained: Outcome, table: Table, roles: Roles) -> tuple[Outcome, Array, list[str]]:
    assert isinstance(trained, Classes)
    roles = roles.changed(target=roles.target or _same_name(trained.name, table))
    roles = with_outcome(table, roles)
    if not roles.target:
        raise InputError(f"“{table.name}” has no column “{trained.name}”. Say which holds the true class (--target).")
    given, known = classes_of(table, roles)
    outcome, notes = _in_classes_of(trained, given, by_position=bool(roles.positive))
    if roles.target != _same_name(trained.name, table):
        notes.append(f"The true class is read from “{roles.target}”.")
    return outcome, known, notes


def _in_classes_of(trained: Outcome, given: Classes, by_position: bool = False) -> tuple[Classes, list[str]]:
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
