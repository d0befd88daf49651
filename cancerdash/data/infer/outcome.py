"""The one reading of a table's outcome, whether for training or for an outside cohort."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.infer.candidates import events_and_times
from cancerdash.data.infer.entry import entry_ignored
from cancerdash.data.infer.event import competing_question, read_competing, read_event
from cancerdash.data.infer.follow_up import Time, read_time
from cancerdash.data.infer.labels import classes_of
from cancerdash.data.infer.target import choose_outcome
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding, Question
from cancerdash.metrics.survival import follow_up
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.classes import Classes
from cancerdash.outcomes.survival import TimeToEvent


@dataclass(frozen=True, eq=False)
class OutcomeReading:
    """While a blocking question is open, the outcome is undecided."""

    outcome: Outcome  # of the `known` rows
    known: Array  # a mask of the table's rows
    roles: Roles  # with what was inferred filled in
    questions: tuple[Question, ...] = ()
    findings: tuple[Finding, ...] = ()
    time: Array | None = None  # the follow-up of the `known` rows


def read_outcome(table: Table, roles: Roles) -> OutcomeReading:
    """The classes, or the time to an event, as the roles say or else as the table shows."""
    roles, question = choose_outcome(table, roles)
    if question:
        return _undecided(table, roles, (question,))
    if roles.target:
        return OutcomeReading(*classes_of(table, roles), roles, findings=tuple(_censoring_ignored(table, roles)))
    return _time_to_event(table, roles)


def _undecided(table: Table, roles: Roles, questions: tuple[Question, ...]) -> OutcomeReading:
    outcome = Classes.undecided(len(table), "The outcome is still to be chosen.")
    return OutcomeReading(outcome, np.ones(len(table), bool), roles, questions)


def _time_to_event(table: Table, roles: Roles) -> OutcomeReading:
    name = roles.event or ""
    if both := {roles.time, roles.start} & {name, roles.competing} - {None}:
        raise InputError(f"“{both.pop()}” cannot be both the time and an event. Choose a column for each.", "time")
    time = read_time(table, roles)
    table = _with_event_times_as_flags(table, time)
    event = read_event(table, name, roles.changed(positive="yes") if name in time.event_times else roles, time.values)
    rival = None if event.question else read_competing(table, event, roles.competing, time.values)
    questions = [event.question, time.question]
    if any(question and question.blocking for question in questions):
        return _undecided(table, roles, tuple(filter(None, questions)))
    known = (time.values >= 0) & (event.codes >= 0)
    if not known.any():
        raise InputError(f"No row has both a time of zero or more in “{time.name}” and a value in “{name}”.")
    if rival:
        roles = roles.changed(competing=rival.column)
    elif roles.competing is None:
        questions.append(competing_question(table, event))
    censored = [label for label in event.others if not (rival and rival.column == name and label in rival.chosen)]
    outcome = TimeToEvent.of(
        name,
        follow_up(time.values, event.happened, rival.happened & ~event.happened if rival else False)[known],
        time.unit,
        time_name=time.name,
        endpoint=roles.endpoint or event.in_words(roles.time or ""),
        coding=(" or ".join(censored), " or ".join(event.chosen)),
        competing=rival.in_words() if rival else "",
    )
    findings = [event.finding, rival.finding if rival else None, _lost_unevenly(time, event.codes >= 0, event.happened)]
    findings += [time.finding, *_read_as_event_times(time), entry_ignored(table, roles)]
    return OutcomeReading(
        outcome, known, roles, tuple(filter(None, questions)), tuple(filter(None, findings)), time.values[known]
    )


def _with_event_times_as_flags(table: Table, time: Time) -> Table:
    """A column that says when an event came then says whether it came within follow-up."""
    if not time.event_times:
        return table
    values = table.values.copy()
    for name, when in time.event_times.items():
        values[:, table.columns.position[name]] = when <= time.values
    levels = {**table.columns.levels, **dict.fromkeys(time.event_times, ("no", "yes"))}
    return replace(table, values=values, columns=Columns(table.columns.names, levels))


def _read_as_event_times(time: Time) -> Iterator[Finding]:
    for name in time.event_times:
        message = f"“{name}” is read as when the event came: “yes” where that is within follow-up, and else “no”."
        yield Finding(kind="event-coding", message=message, columns=(name,))


def _lost_unevenly(time: Time, has_value: Array, happened: Array) -> Finding | None:
    sides = {"with": happened, "without": has_value & ~happened}
    lost = {side: float(np.isnan(time.values[rows]).mean()) for side, rows in sides.items() if rows.any()}
    if len(lost) < 2 or abs(lost["with"] - lost["without"]) < 0.3:
        return None
    message = (
        f"“{time.name}” is missing for {lost['with']:.0%} of rows with the event and {lost['without']:.0%} of rows "
        "without it, so the rows that are left give a wrong risk. Their times may be in another column."
    )
    return Finding(kind="missing-time", message=message, caution=True)


def _censoring_ignored(table: Table, roles: Roles) -> Iterator[Finding]:
    for event, time in events_and_times(table, roles.drop):
        if event == roles.target:
            yield Finding(
                kind="censoring-ignored",
                message=f"“{event}” is read as classes, though “{time}” looks like its follow-up. A patient who was "
                "followed only briefly then counts as free of the event for good.",
                columns=(event,),
                caution=True,
                undo=Answer(label="Use the time", options={"target": None, "event": event, "time": time}),
            )
            return
