"""Late entry: patients who joined after time zero, and so could not have been seen to have an early event."""

import re

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer.evidence import never_above, sampled
from cancerdash.data.infer.identifiers import FEWEST_ROWS, clinical_columns
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.findings import Answer, Finding, Question
from cancerdash.words import count

AT_ENTRY = re.compile(r"ent(ry|er)|start|enrol|\bt0$")
_AGE = re.compile(r"\bage")


def entry_question(table: Table, roles: Roles) -> Question | None:
    """For a column that could say when each row joined, unless the user has said what to do with it."""
    if not (name := _entry_column(table, roles)) or name in (*roles.drop, *roles.keep):
        return None
    late = int((table[name] > 0).sum())
    answers = [_from_entry(name, roles)]
    if len(table) - late >= FEWEST_ROWS:
        evidence = f"That leaves {count(len(table) - late, 'row')}, and predictions are for a patient at time zero."
        answers.append(Answer(label="Only rows from time zero", evidence=evidence, options={"where": [f"{name}<=0"]}))
    evidence = f"Right if every patient was followed from zero. “{name}” is left out."
    answers.append(Answer(label="Count from zero", evidence=evidence, options={"drop": [name]}))
    message = (
        f"Does “{name}” say when a row's follow-up began? It is above zero in {count(late, 'row')}, and comes before "
        f"“{roles.time}”. If so, counting those rows as at risk from zero would make the early risk look too low."
    )
    return Question(about="entry", message=message, option="start", answers=tuple(answers))


def entry_ignored(table: Table, roles: Roles) -> Finding | None:
    """For follow-up that is counted from zero, beside a column whose name says that it began later."""
    if not (name := _entry_column(table, roles)) or not AT_ENTRY.search(table.plain[name]):
        return None
    message = (
        f"By “{name}”, {count(int((table[name] > 0).sum()), 'row')} joined after time zero. Counting them as at risk "
        "from zero makes the early risk look too low."
    )
    return Finding(kind="late-entry", message=message, columns=(name,), caution=True, undo=_from_entry(name, roles))


def _from_entry(name: str, roles: Roles) -> Answer:
    return Answer(
        label="Count from entry",
        evidence=f"Follow-up is “{roles.time}” less “{name}”, which stays as a predictor.",
        options={"time": None, "start": name, "end": [roles.time], "event": roles.event, "keep": [name]},
    )


def _entry_column(table: Table, roles: Roles) -> str | None:
    """A number that every row has, and that comes before its time. Another event's time would often equal it."""
    if not (roles.time and roles.event) or roles.time in table.columns.levels:
        return None
    rows, not_entry = sampled(len(table)), {roles.time, roles.event, roles.competing, *table.columns.levels}
    time, is_age = table[roles.time][rows], _AGE.search(table.plain[roles.time])
    for name in (name for name in clinical_columns(table) if name not in not_entry):
        words, column = table.plain[name], table[name][rows]
        if np.isnan(column).mean() > 0.02 or (column < 0).any():
            continue
        if AT_ENTRY.search(words) or (is_age and _AGE.search(words)):
            if never_above(column, time, 2) and (column < time).mean() > 0.5:
                return name
        elif vocabulary.AFTERWARDS.search(words):
            continue
        elif never_above(column, time, 8) and (column < time).mean() > 0.98 and not _follows(column, time):
            return name
    return None


def _follows(column: Array, time: Array) -> bool:
    """Whether a column rises with the time, as that in a larger unit does."""
    both = ~np.isnan(column + time)
    return bool(np.corrcoef(*(each[both].argsort().argsort() for each in (column, time)))[0, 1] > 0.95)
