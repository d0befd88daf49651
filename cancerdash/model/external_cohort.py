"""An outside cohort, read in a model's own terms: its columns, its classes, its unit of time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer.conditions import meeting
from cancerdash.data.infer.labels import REST
from cancerdash.data.infer.outcome import OutcomeReading, read_outcome
from cancerdash.data.infer.target import with_outcome
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table, level_key
from cancerdash.errors import InputError
from cancerdash.findings import Question
from cancerdash.metrics.score import Score
from cancerdash.model.fitted import FittedModel
from cancerdash.model.names import matching
from cancerdash.model.rows import Rows
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.words import count, quoted

LONGER = 6  # times. Units differ by 7 or more, but for weeks and months.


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


def true_outcome(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, Array]:
    """The outcome of the rows that have one and meet the roles' conditions, and a mask of them.

    It is looked for under its training names, and is otherwise read as any cohort's is.
    """
    chosen = meeting(table, roles.where, roles.date_order)
    if not chosen.any():
        raise InputError(f"No row of “{table.name}” meets {quoted(roles.where)}.", option="where")
    read = _follow_up if isinstance(model.outcome, TimeToEvent) else _classes
    truth, reading = read(model, table.take(chosen), roles)
    notes = [*truth.notes, *(each.message for each in reading.findings if not each.caution)]
    warnings = [*truth.warnings, *(each.message for each in reading.findings if each.caution)]
    if not chosen.all():
        notes.append(f"Left out {count((~chosen).sum(), 'row')} that did not meet {quoted(roles.where)}.")
    if not reading.known.all():
        notes.append(f"Left out {count((~reading.known).sum(), 'row')} with no outcome, or an omitted one.")
    chosen[chosen] = reading.known
    return replace(truth, notes=notes, warnings=warnings), chosen


def check_answered(questions: Iterable[Question]) -> None:
    for question in questions:
        if question.blocking:
            answers = (f"{each.label}. {each.evidence}".strip() for each in question.answers)
            raise InputError(" ".join([question.message, *answers]), question.option)


def _read(table: Table, roles: Roles) -> OutcomeReading:
    reading = read_outcome(table, roles)
    check_answered(reading.questions)
    return reading


def _merged_as_trained(trained: Roles, labels: Sequence[str], roles: Roles) -> Roles:
    """With the values that training merged or left out treated in the same way, unless the roles say otherwise."""
    if roles.merge or roles.omit:
        return roles
    keys = set(map(level_key, labels))
    merge = {old: new for old, new in trained.merge.items() if level_key(old) in keys}
    return roles.changed(merge=merge, omit=tuple(label for label in trained.omit if level_key(label) in keys))


def _classes(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, OutcomeReading]:
    trained, same = model.outcome, _same_name(model.outcome.name, table)
    by_position = bool(roles.positive)
    roles = with_outcome(table, roles.changed(target=roles.target or same))
    if not roles.target:
        raise InputError(f"“{table.name}” has no column “{trained.name}”. Say which holds the true class.", "target")
    if roles.target == same:
        roles = _merged_as_trained(model.roles, table.categories(roles.target)[1], roles)
    reading = _read(table, roles)
    truth = in_classes_of(model, reading.outcome, by_position)
    if roles.target != same:
        other = f"The model predicts “{trained.name}”, and is scored here on “{roles.target}”."
        truth = replace(truth, warnings=[other, *truth.warnings])
    return truth, reading


def in_classes_of(model: FittedModel, given: Outcome, by_position: bool = False) -> Truth:
    """Classes match by their text. Two under other names match by which is the disease, where that is clear."""
    trained = model.outcome
    own = {part.casefold(): number for number, label in enumerate(trained.labels) for part in _parts(label)}
    numbers = [own.get(label.casefold(), own.get(REST, -1)) for label in given.labels]
    notes, warnings = [], []
    renamed = len(trained.labels) == len(given.labels) == 2 and sorted(numbers) != [0, 1]
    if renamed and (by_position or (_positive_is_clear(trained.labels) and _positive_is_clear(given.labels))):
        numbers = [0, 1]
        said = [f"“{given.labels[each]}” is read as the model's “{trained.labels[each]}”." for each in (1, 0)]
        if _are_numbers(given.labels) and not by_position:  # likely, where words would make it known
            warnings.append(" ".join(said))
        else:
            notes += said
    if strange := [label for label, number in zip(given.labels, numbers, strict=True) if number < 0]:
        differ = f"“{given.name}” has {quoted(strange)}, and the model's classes are {quoted(trained.labels, 20)}."
        if renamed:
            raise InputError(f"{differ} Say which is the model's “{trained.labels[1]}”.", option="positive")
        raise InputError(f"{differ} Rename a class, or leave its rows out.", option="merge")
    if len(set(numbers)) < 2:
        raise InputError(f"Every row is “{trained.labels[numbers[0]]}”, so nothing can be scored. Add other patients.")
    return Truth(replace(trained, y=np.array(numbers)[given.y]), model.scores, notes, warnings)


def _parts(label: str) -> list[str]:
    """A label, and the values of which it was made, if it is several that count as one."""
    return [label, *label.split(" or ")]


def _are_numbers(labels: Sequence[str]) -> bool:
    return all(label.lstrip("-").isdecimal() for label in labels)


def _positive_is_clear(labels: Sequence[str]) -> bool:
    if _are_numbers(labels):
        return int(labels[0]) < int(labels[1])
    return vocabulary.gravity(labels[0]) < vocabulary.gravity(labels[1])


def _follow_up(model: FittedModel, table: Table, roles: Roles) -> tuple[Truth, OutcomeReading]:
    trained = cast(TimeToEvent, model.outcome)
    roles = _named_as_trained(model, table, roles)
    reading = _read(table, roles)
    given = reading.outcome
    if not isinstance(given, TimeToEvent):
        raise InputError(f"Say which columns of “{table.name}” hold the time and the event.", option="time")
    if trained.unit and not given.unit:
        given = _in_trained_unit(trained, given)
    if not given.events:
        raise InputError(f"No row has the event in “{given.name}”, so nothing can be scored.")
    outcome, warnings = trained.with_rows_of(given), []
    same_columns = _same_name(trained.name, table) == given.name and matching([trained.time_name], [given.time_name])
    if given.endpoint != trained.endpoint and not (same_columns and model.roles.endpoint):
        warnings.append(
            f"The model predicts {trained.endpoint}, and this cohort's event is {given.endpoint}. If they differ, "
            "so will the chances."
        )
    if not trained.unit:
        warnings.append("The unit of the training times is not known, so this cohort's is taken to be the same.")
    if trained.competing and not given.competing:
        warnings.append(
            f"The model allows for {trained.competing}, which this cohort does not mark. Such patients count as "
            "censored here, so the observed chances are too high."
        )
    development = (
        _up_to(model, len(outcome.checkpoints)) if outcome.checkpoints != trained.checkpoints else model.scores
    )
    return Truth(outcome, development, [given.sentence()], warnings, outcome.span(outcome.checkpoints[-1])), reading


def _named_as_trained(model: FittedModel, table: Table, roles: Roles) -> Roles:
    """The roles, with the training cohort's filled in where the table has the same columns and values."""
    trained, before = cast(TimeToEvent, model.outcome), model.roles
    if not (roles.time or roles.start):
        dates = [_same_name(name, table) for name in (before.start or "", *before.end)]
        if all(dates):
            roles = roles.changed(start=dates[0], end=tuple(dates[1:]))
        else:
            roles = roles.changed(time=_same_name(trained.time_name, table))
    same = _same_name(trained.name, table)
    event = roles.event or roles.target or same
    roles = roles.changed(event=event and table.find(event), target=None)
    if roles.competing is None and not trained.competing:
        roles = roles.changed(competing="")
    elif roles.competing is None and before.competing != trained.name:
        roles = roles.changed(competing=_same_name(before.competing or "", table))
    if not same or roles.event != same:
        return roles
    labels = table.categories(same)[1]
    roles = _merged_as_trained(before, labels, roles)
    # 1 is the event beside 0, but not beside 2. So a number keeps its meaning only beside the same censoring.
    censored, events = (_parts(each) for each in trained.coding)
    same_coding = not _are_numbers(labels) or not set(labels).isdisjoint(censored)
    if not roles.positive and same_coding and (present := [label for label in labels if label in events]):
        roles = roles.changed(positive=",".join(present))
    return roles


def _in_trained_unit(trained: TimeToEvent, given: TimeToEvent) -> TimeToEvent:
    """A time under its training name is likely in the training unit, unless its length says otherwise."""
    longest, before = given.y["time"].max(), trained.y["time"].max()
    if matching([trained.time_name], [given.time_name]) and 1 / LONGER < longest / before < LONGER:
        return replace(given, unit=trained.unit)
    raise InputError(
        f"What is the unit of “{given.time_name}”? It reaches {longest:,g}, and the training times reached "
        f"{before:,g} {trained.unit}.",
        option="unit",
    )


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
