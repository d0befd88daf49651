"""How an event's column is read: which values are the event, which compete with it and which are censored."""

from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer import endpoint
from cancerdash.data.infer.candidates import event_columns
from cancerdash.data.infer.direction import DENIES, EITHER_WAY, Direction, direction_of, follow_up_of
from cancerdash.data.infer.evidence import distinct
from cancerdash.data.infer.labels import labels_among, recoded
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Finding, Question
from cancerdash.words import count, quoted

MOST_CODES = 200  # a registry's causes of death
MOST_OFFERED = 8


@dataclass(frozen=True, eq=False)
class EventCoding:
    column: str
    codes: Array  # each row's position in `labels`, -1 for a gap
    labels: list[str]
    chosen: list[str]  # the labels that are the event
    finding: Finding | None = None
    question: Question | None = None

    @property
    def others(self) -> list[str]:
        return [label for label in self.labels if label not in self.chosen]

    @property
    def happened(self) -> Array:
        return np.isin(self.codes, [code for code, label in enumerate(self.labels) if label in self.chosen])

    def rows_with(self, label: str) -> int:
        return int((self.codes == self.labels.index(label)).sum())

    def in_words(self, time_name: str = "") -> str:
        denied = any(vocabulary.gravity(label) < 0 for label in self.chosen)
        words = vocabulary.plain(self.column)
        names = [] if denied and not (DENIES.search(words) or EITHER_WAY.search(words)) else [self.column, time_name]
        return endpoint.in_words(self.column, self.chosen, self.others, names)


def read_event(table: Table, name: str, roles: Roles, time: Array) -> EventCoding:
    """The event in a column, as `positive`, `merge` and `omit` say or else as the data shows."""
    values = distinct(table[name], MOST_CODES)
    if not 0 < len(values) <= (MOST_CODES if roles.positive or name in table.columns.levels else 10):
        raise InputError(
            f"The event “{name}” has {len(table.categories(name)[1]):,} different values. Choose a column that says "
            "whether the event came, such as 0 and 1, or Alive and Dead.",
            option="event",
        )
    codes, labels = recoded(table, name, roles)
    if roles.positive:
        return EventCoding(name, codes, labels, labels_among(roles.positive, labels, name))
    if len(labels) > 2:
        return _among_several(EventCoding(name, codes, labels, []), time)
    direction = direction_of(table, name, codes, labels, time) if len(labels) == 2 else _alone(labels[0])
    return EventCoding(name, codes, labels, [direction.event], direction.finding, direction.question)


def _alone(label: str) -> Direction:
    """Of a column with one value, the event may be the value that is absent."""
    return Direction("1" if label == "0" or vocabulary.gravity(label) < 0 else label)


def _among_several(coding: EventCoding, time: Array) -> EventCoding:
    # "Alive with recurrence" is censored if the event is death, but may be the event itself.
    well = [label for label in coding.labels if label == "0" or endpoint.is_censoring(label)]
    possible = [label for label in coding.labels if label not in well or " with " in label.lower()] or coding.labels
    if len(possible) == 1:
        return replace(coding, chosen=possible)
    possible = sorted(possible, key=coding.rows_with, reverse=True)
    readings = [[label] for label in possible[:MOST_OFFERED]]
    if 1 < len(possible) < len(coding.labels):
        readings.append(possible)
    answers = [
        Answer(
            label=f"“{labels[0]}” is the event" if len(labels) == 1 else f"Any of {quoted(labels)} is the event",
            evidence=follow_up_of(time[replace(coding, chosen=labels).happened]),
            options={"positive": ",".join(labels)},
        )
        for labels in readings
    ]
    message = f"“{coding.column}” has the values {quoted(coding.labels, 10)}. Which is the event?"
    question = Question(about="event", message=message, option="positive", answers=tuple(answers))
    return replace(coding, question=question)


def read_competing(table: Table, event: EventCoding, name: str | None, time: Array) -> EventCoding | None:
    """The competing event in the column `name`. Unless that is "", a death in the event's own column competes."""
    if name == "" or (name is None and not any(map(endpoint.is_death, _rivals(event)))):
        return None
    if name and name != event.column:
        if len(distinct(table[name], 2)) > 2:
            raise InputError(f"The competing event “{name}” must have two values, such as 0 and 1.", "competing")
        return read_event(table, name, Roles(), time)
    if not _rivals(event):
        raise InputError(f"“{name}” has no third value to be the competing event. Choose another column.", "competing")
    return EventCoding(event.column, event.codes, event.labels, _rivals(event))


def competing_question(table: Table, event: EventCoding) -> Question | None:
    """For rows that were left as censored, though a third value or another column suggests a competing event."""
    if rivals := _rivals(event):
        column, said = (
            event.column,
            f"“{event.column}” is {quoted(rivals)} in {count(sum(map(event.rows_with, rivals)), 'row')}",
        )
    elif event.in_words() == endpoint.DEATH_FROM_DISEASE and (column := _other_deaths(table, event)):
        said = f"“{column}” records deaths from other causes"
    else:
        return None
    return Question(
        about="competing",
        message=f"{said}, which count as censored. Is that another event, after which this one cannot come?",
        option="competing",
        answers=(
            Answer(label="It competes", evidence="Such as death from another cause.", options={"competing": column}),
            Answer(label="It is censoring", evidence="Such as leaving the study.", options={"competing": ""}),
        ),
        blocking=False,
    )


def _other_deaths(table: Table, event: EventCoding) -> str:
    """A column of two values that says who died of any cause, or of another."""
    for name in event_columns(table):
        said = {endpoint.endpoint_in(text) for text in (name, *table.columns.levels.get(name, ()))}
        if name != event.column and endpoint.DEATH in said and len(distinct(table[name], 2)) == 2:
            return name
    return ""


def _rivals(event: EventCoding) -> list[str]:
    """The values that are neither the event nor censoring. Where no word says which is that, 0 or the commonest."""
    others = event.others
    censoring = [label for label in others if endpoint.is_censoring(label) or label == "0"]
    if others and not censoring and not (len(others) > 1 and all(map(endpoint.is_death, others))):
        censoring = [max(others, key=lambda label: (not endpoint.is_death(label), event.rows_with(label)))]
    return [label for label in others if label not in censoring]
