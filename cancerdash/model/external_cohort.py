"""An outside cohort, read in a model's own terms: its columns, its classes, its unit of time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer.endpoint import time_to_event_of
from cancerdash.data.infer.target import REST, classes_of, with_outcome
from cancerdash.data.read import Data
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.model.fitted import FittedModel
from cancerdash.model.names import matching
from cancerdash.model.rows import Recoding, Rows
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.words import count, quoted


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


def read_external(model, data: Sequence[Data], roles: Roles, layout: Layout) -> ExternalCohort:  # type: ignore  # noqa: ANN001, ANN201, RUF100
    return model.intake.read_external(data, roles, layout, Recoding())


def true_outcome(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, Array]:
    """The outcome of the rows that have one, and a mask of them. It is looked for under its training names."""
    read = _follow_up if isinstance(model.outcome, TimeToEvent) else _classes
    truth, known = read(model, table, roles)
    if not known.all():
        truth = replace(truth, notes=[*truth.notes, f"Left out {count((~known).sum(), 'row')} with no outcome."])
    return truth, known


def _classes(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, Array]:
    trained = model.outcome
    roles = roles.changed(target=roles.target or _same_name(trained.name, table))
    roles = with_outcome(table, roles)
    if not roles.target:
        raise InputError(f"“{table.name}” has no column “{trained.name}”. Say which holds the true class.", "target")
    given, known = classes_of(table, roles)
    truth = in_classes_of(model, given, by_position=bool(roles.positive))
    if roles.target != _same_name(trained.name, table):
        truth = replace(
            truth, warnings=[f"The model predicts “{trained.name}”, and is scored here on “{roles.target}”."]
        )
    return truth, known


def in_classes_of(model: FittedModel, given: Outcome, by_position: bool = False) -> Truth:
    """Classes match by their text. Two under other names match by which is the disease, where that is clear."""
    trained = model.outcome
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
            "Rename a class, or leave its rows out.",
            "merge",
        )
    if len(set(numbers)) < 2:
        raise InputError(f"Every row is “{trained.labels[numbers[0]]}”, so nothing can be scored. Add other patients.")
    return Truth(replace(trained, y=np.array(numbers)[given.y]), model.scores, notes)


def _positive_is_clear(labels: Sequence[str]) -> bool:
    return tuple(labels) == ("0", "1") or vocabulary.gravity(labels[0]) < vocabulary.gravity(labels[1])


def _follow_up(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, Array]:
    trained = cast(TimeToEvent, model.outcome)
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
    outcome, warnings = trained.with_rows_of(given), []
    if given.endpoint != trained.endpoint:
        warnings.append(f"The model predicts {trained.endpoint}, and this cohort's event is {given.endpoint}.")
    if trained.competing and not given.competing:
        warnings.append(
            f"The model allows for {trained.competing}, which this cohort does not mark. Such patients count as "
            "censored here, so the observed chances are too high."
        )
    development = (
        _up_to(model, len(outcome.checkpoints)) if outcome.checkpoints != trained.checkpoints else model.scores
    )
    return Truth(outcome, development, [given.sentence()], warnings, outcome.span(outcome.checkpoints[-1])), known


def _up_to(model: FittedModel, checkpoints: int) -> dict[str, Score]:
    """The held-out scores over the first checkpoints alone, for a cohort that was not followed to the last.

    The ends of an interval are averaged with its value, which errs on the wide side.
    """
    scores = {model.outcome.ranking_metric: model.scores[model.outcome.ranking_metric]}
    for metric in model.outcome.metrics:
        if f"{metric}@0" in model.scores:
            each = [model.scores[f"{metric}@{position}"] for position in range(checkpoints)]
            value, low, high = np.nanmean([(score.value, score.low, score.high) for score in each], axis=0)
            scores[metric] = Score(value=value, low=low, high=high)
    return scores


def _same_name(name: str, table: Table) -> str | None:
    return matching([name], table.columns.names).get(name)
