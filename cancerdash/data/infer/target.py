"""Which columns are the outcome: known, or asked."""

from typing import NamedTuple

import numpy as np

from cancerdash.data.infer import candidates, offers
from cancerdash.data.infer.candidates import Confidence
from cancerdash.data.infer.evidence import determines, distinct
from cancerdash.data.infer.identifiers import WIDE, identifiers
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Question

MOST_ANSWERS, MOST_IN_WORDS = 8, 3


class Readings(NamedTuple):
    answers: list[Answer]  # the likeliest first
    known: bool = False  # whether the first is the only one that is plausible


def with_outcome(table: Table, roles: Roles) -> Roles:
    """The roles with their columns spelled as in the table, and the outcome filled in where it is known."""
    return choose_outcome(table, roles)[0]


def choose_outcome(table: Table, roles: Roles) -> tuple[Roles, Question | None]:
    """The same, and what to ask where the outcome is open."""
    roles = _checked(table, roles)
    has_time = roles.time or roles.start
    if roles.target or (roles.event and has_time):
        return roles, None
    if table.hints.event and roles.event in (None, table.hints.event) and roles.time in (None, table.hints.time):
        unit = roles.unit or table.hints.unit
        return roles.changed(event=table.hints.event, time=None if roles.start else table.hints.time, unit=unit), None
    aside = _not_the_outcome(table, roles)
    if roles.event:
        asked, option = f"Which time goes with “{roles.event}”?", "time"
        answers, known = _time_for(table, roles.event, aside)
    elif has_time:
        asked, option = f"Which event goes with “{has_time}”?", "event"
        answers, known = _event_for(table, roles, aside)
    else:
        asked, option = "Which is the outcome?", "target"
        answers, known = _whole_outcome(table, roles, aside)
    if known:
        return roles.answered(answers[0]), None
    if not answers:
        remedy = "Choose one, or add a second file with each row's class." if option == "target" else "Choose it."
        return roles, Question(about="outcome", message=f"{asked} No column looks like one. {remedy}", option=option)
    answers = list({each.label: each for each in answers}.values())[:MOST_ANSWERS]
    option = next(name for name in answers[0].options if not getattr(roles, name))
    likeliest = "; or ".join(each.label[0].lower() + each.label[1:] for each in answers[:MOST_IN_WORDS])
    message = f"{asked} It could be {likeliest}{', among others' if answers[MOST_IN_WORDS:] else ''}."
    return roles, Question(about="outcome", message=message, option=option, answers=tuple(answers))


def _checked(table: Table, roles: Roles) -> Roles:
    single = {role: getattr(roles, role) for role in ("target", "patient", "time", "start", "event", "competing")}
    roles = roles.changed(
        **{role: table.find(name) for role, name in single.items() if name},
        **{role: tuple(map(table.find, getattr(roles, role))) for role in ("end", "features", "drop", "keep")},
    )
    if bool(roles.start) != bool(roles.end):
        raise InputError("Follow-up from dates needs both a start and an end.", "end" if roles.start else "start")
    if roles.time and roles.start:
        raise InputError("Give either a time, or a start and an end, not both.", option="time")
    if roles.target and roles.event:
        raise InputError("Give either an outcome of classes, or a time and an event, not both.", option="target")
    return roles.changed(target=None, event=roles.target) if roles.target and (roles.time or roles.start) else roles


def _not_the_outcome(table: Table, roles: Roles) -> list[str | None]:
    """A competing event's column may be the event's own only if it has a third value."""
    rival = roles.competing if roles.competing and len(distinct(table[roles.competing], 2)) <= 2 else None
    return [*roles.drop, *table.hints.drop, roles.patient, rival]


def _time_for(table: Table, event: str, aside: list[str | None]) -> Readings:
    times = [time for each, time in candidates.events_and_times(table, aside) if each == event]
    times = times or [name for name in candidates.follow_up_times(table) if name not in aside]
    if not times:
        return Readings(list(offers.possible_follow_up(table, event, loosely=True)))
    return _of_pairs(table, [(event, time) for time in times], [])


def _event_for(table: Table, roles: Roles, aside: list[str | None]) -> Readings:
    events = [event for event, time in candidates.events_and_times(table, aside) if time == roles.time]
    events = events or [name for name in candidates.event_columns(table) if name not in aside]
    offered = events or [*roles.end[:-1], *(name for name in candidates.class_columns(table) if name not in aside)]
    return Readings([offers.as_event(table, name) for name in offered], known=len(events) == 1)


def _of_pairs(table: Table, pairs: list[tuple[str, str]], rivals: list[str]) -> Readings:
    """The readings of these events with their times, and of rival columns of classes."""
    answers = [offers.as_follow_up(table, event, time) for event, time in pairs]
    answers += [offers.as_classes(table, name) for name in rivals]
    if any(_only_on_one_side(table, event, time) for event, time in pairs):
        return Readings([*offers.split_follow_up(table, [event for event, _ in pairs]), *answers])
    if len(pairs) == 1 and candidates.unlike_follow_up(table, *pairs[0]):
        event = pairs[0][0]
        others = [each for each in offers.possible_follow_up(table, event) if each not in answers]
        return Readings([*others[: MOST_ANSWERS // 2], *answers, offers.as_classes(table, event)])
    return Readings(answers, known=len(answers) == 1)


def _only_on_one_side(table: Table, event: str, time: str) -> bool:
    """Whether the time is missing for one value of the event, as TCGA's `days_to_death` is for the living."""
    missing = [np.isnan(table[time][table[event] == value]).mean() for value in distinct(table[event], MOST_ANSWERS)]
    return bool(missing and np.ptp(missing) > 0.6)


def _whole_outcome(table: Table, roles: Roles, aside: list[str | None]) -> Readings:
    """The readings of a table of whose outcome nothing was said."""
    columns = [name for name in candidates.class_columns(table) if name not in (*aside, *roles.features)]
    columns = [name for name in columns if len(distinct(table[name], 1)) > 1] or columns
    declared = table.hints.target if table.hints.target not in aside else None
    if pairs := candidates.events_and_times(table, aside):
        sure = [name for name in columns if candidates.confidence(table.plain[name]) == Confidence.SURE]
        named = dict.fromkeys([declared, *sure] if declared else sure)
        rivals = [name for name in named if not any(determines(table[name], table[event]) for event, _ in pairs)]
        if declared and declared in rivals and declared in sure:
            return Readings([offers.as_classes(table, declared)], known=True)
        return _of_pairs(table, pairs, rivals)
    if target := declared or _named_target(table, columns) or _unnamed_target(table, columns):
        follow_up = list(offers.possible_follow_up(table, target))
        return Readings([*follow_up, offers.as_classes(table, target)], known=not follow_up)
    ids = identifiers(table, columns, np.zeros(len(table), int))
    columns = [name for name in columns if name not in ids][: 4 * MOST_ANSWERS]
    follow_up = [answer for name in columns for answer in offers.possible_follow_up(table, name, loosely=True)]
    follow_up = sorted(follow_up, key=lambda answer: _distance(table, answer))
    follow_up = [*offers.from_dates_of_events(table), *follow_up][: MOST_ANSWERS // 2]
    return Readings([*follow_up, *(offers.as_classes(table, name) for name in columns[:MOST_ANSWERS])])


def _distance(table: Table, answer: Answer) -> int:
    """How many columns apart an answer's time and event are. They usually stand side by side."""
    position, event = table.columns.position, answer.options["event"]
    return abs(position[answer.options.get("time", event)] - position[event])


def _named_target(table: Table, columns: list[str]) -> str | None:
    """The column whose name best says that it is the outcome, unless it has a rival."""
    confidence = {name: candidates.confidence(table.plain[name]) for name in columns}
    best = max(columns, key=confidence.__getitem__, default=None)
    if not best or confidence[best] < Confidence.MENTIONED:
        return None
    rivals = [name for name in columns if name != best and not determines(table[name], table[best])]
    strongest_rival = max((confidence[name] for name in rivals), default=Confidence.NONE)
    if strongest_rival == confidence[best]:
        return None
    last = candidates.last_column(table)
    # A diagnosis may be a predictor, and so may a class of severity where the table ends in an event.
    ends_in_event = last in rivals and confidence[last] == Confidence.EVENT and len(distinct(table[best], 2)) > 2
    if confidence[best] == Confidence.SURE and not (table.plain[best].startswith("diagnos") or ends_in_event):
        return best
    if confidence[best] >= Confidence.LIKELY and candidates.names_a_disease(table, best):
        return best
    if strongest_rival >= Confidence.EVENT:
        return None
    if len(table.columns) > WIDE or best == last:
        return best
    # A diagnosis or a subtype among many is as often a predictor. By custom, the outcome comes first or last.
    rivals = [name for name in rivals if not candidates.describes_the_patient(table.plain[name])]
    if len(distinct(table[best], 2)) > 2:
        return None if rivals else best
    stands_out = confidence[best] in (Confidence.SURE, Confidence.EVENT) or best in table.columns.names[:2]
    return best if stands_out or last not in rivals else None


def _unnamed_target(table: Table, columns: list[str]) -> str | None:
    """Where no name says: the one column whose words set a disease against its absence, or the only one possible."""
    confidence = max((candidates.confidence(table.plain[name]) for name in columns), default=Confidence.NONE)
    if confidence >= Confidence.MENTIONED:
        return None
    found = [name for name in columns if candidates.names_a_disease(table, name)]
    if not found and len(table.columns) > WIDE:  # beside genes, a column of words is their label
        found = [name for name in columns if name in table.columns.levels]
    elif not found and confidence == Confidence.GROUPING:
        found = columns
    return found[0] if len(found) == 1 else None
