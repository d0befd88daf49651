"""Which columns are the outcome: known, or asked."""

import re
from collections.abc import Iterator

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.infer import candidates, endpoint
from cancerdash.data.infer.evidence import Shorter, determines, distinct
from cancerdash.data.infer.identifiers import WIDE, clinical_columns, identifiers
from cancerdash.data.infer.labels import MOST_CLASSES as MOST_CLASSES
from cancerdash.data.infer.labels import REST as REST
from cancerdash.data.infer.labels import classes_of as classes_of
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.findings import Answer, Question
from cancerdash.words import listing

MOST_ANSWERS = 8
_DISEASE = re.compile(r"\b(malignant|tumou?r|cancer|recurrence)\b")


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
    if roles.event or has_time:
        known, answers = _other_half(table, roles)
        half = f"time goes with “{roles.event}”" if roles.event else f"event goes with “{has_time}”"
        asked, option = f"Which {half}?", "time" if roles.event else "event"
    else:
        known, answers = _whole_outcome(table, roles)
        asked, option = "Which is the outcome?", "target"
    if known:
        return roles.answered(answers[0]), None
    if not answers:
        remedy = "Choose one, or add a second file with each row's class." if option == "target" else "Choose it."
        return roles, Question(about="outcome", message=f"{asked} No column looks like one. {remedy}", option=option)
    answers = answers[:MOST_ANSWERS]
    option = next(name for name in answers[0].options if not getattr(roles, name))
    message = f"{asked} It could be {'; or '.join(each.label[0].lower() + each.label[1:] for each in answers)}."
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


def _other_half(table: Table, roles: Roles) -> tuple[bool, list[Answer]]:
    """The time that goes with the given event, or the reverse, after whether the first answer is known to be right."""
    aside = _not_the_outcome(table, roles)
    pairs = [
        pair for pair in candidates.events_and_times(table, aside) if roles.event == pair[0] or roles.time == pair[1]
    ]
    if roles.event:
        times = [time for _, time in pairs] or [name for name in candidates.follow_up_times(table) if name not in aside]
        answers = [_follow_up(table, roles.event, time) for time in times]
        return len(times) == 1 and not _only_for_events(table, roles.event, times[0]), answers or [
            *_possible_follow_up(table, roles.event)
        ]
    events = [event for event, _ in pairs] or [name for name in candidates.event_columns(table) if name not in aside]
    offered = events or [*roles.end[:-1], *(name for name in candidates.class_columns(table) if name not in aside)]
    answers = [Answer(label=f"“{name}”", evidence=_values(table, name), options={"event": name}) for name in offered]
    return len(events) == 1, answers


def _whole_outcome(table: Table, roles: Roles) -> tuple[bool, list[Answer]]:
    """The readings of a table of which nothing was said, after whether the first is known to be right."""
    aside = _not_the_outcome(table, roles)
    columns = [name for name in candidates.class_columns(table) if name not in (*aside, *roles.features)]
    columns = [name for name in columns if len(distinct(table[name], 1)) > 1] or columns
    declared = table.hints.target if table.hints.target not in aside else None
    if pairs := candidates.events_and_times(table, aside):
        events = [event for event, _ in pairs]
        named = [name for name in columns if name == declared or not candidates.name_confidence(table.plain[name])]
        rivals = [name for name in named if not any(determines(table[name], table[event]) for event in events)]
        if declared in rivals and not candidates.name_confidence(table.plain[declared or ""]):
            return True, [_classes(table, declared or "")]
        answers = [*(_follow_up(table, *pair) for pair in pairs), *(_classes(table, name) for name in rivals)]
        return len(answers) == 1 and not _only_for_events(table, *pairs[0]), [*_event_times(table, events), *answers]
    if target := declared or _clear_target(table, columns):
        follow_up = list(_possible_follow_up(table, target))
        return not follow_up, [*follow_up, _classes(table, target)]
    follow_up = [answer for name in columns[: 4 * MOST_ANSWERS] for answer in _possible_follow_up(table, name)]
    follow_up.sort(key=lambda answer: _distance(table, answer))
    follow_up += _from_dates_of_events(table)
    ids = identifiers(table, columns, np.zeros(len(table), int))
    return False, [*follow_up[: MOST_ANSWERS // 2], *(_classes(table, name) for name in columns if name not in ids)]


def _distance(table: Table, answer: Answer) -> int:
    """How many columns apart an answer's time and event are. They usually stand side by side."""
    position = table.columns.position
    return abs(position[answer.options.get("time", answer.options["event"])] - position[answer.options["event"]])


def _clear_target(table: Table, columns: list[str]) -> str | None:
    """The column of classes that has no rival, among `columns` in the order of their names' confidence."""
    confidence = {name: candidates.name_confidence(table.plain[name]) for name in columns}
    named = [name for name in columns if confidence[name] <= 2]
    if not named:
        worded = [name for name in columns if name in table.columns.levels]
        # Beside a matrix of genes, the only column of words is its label, whatever it is called.
        wide = worded if len(table.columns) > WIDE else [name for name in columns if confidence[name] == 3]
        found = [name for name in worded if _names_a_disease(table, name)] or (
            wide if wide in (worded, columns) else []
        )
        return found[0] if len(found) == 1 else None
    first, last = min(named, key=confidence.__getitem__), candidates.last_column(table)
    others = [name for name in named if name != first and not determines(table[name], table[first])]
    if any(confidence[name] == confidence[first] for name in others):
        return None
    says_so = not confidence[first] and not table.plain[first].startswith("diagnos")
    if says_so or (confidence[first] <= 1 and _names_a_disease(table, first)):
        return first
    if any(confidence[name] < 2 for name in others):
        return None
    if len(table.columns) > WIDE or first == last:
        return first
    # A diagnosis or a subtype among many is as often a predictor. By custom, the outcome comes first or last.
    rivals = [name for name in columns if name != first and not determines(table[name], table[first])]
    rivals = [name for name in rivals if not candidates.describes_the_patient(table.plain[name])]
    if len(distinct(table[first], 2)) > 2:
        return None if rivals else first
    return first if confidence[first] in (0, 1.25) or first in table.columns.names[:2] or last not in rivals else None


def _names_a_disease(table: Table, name: str) -> bool:
    """Whether the classes set a disease against its absence."""
    labels = table.columns.levels.get(name, ())
    if {label.casefold() for label in labels} == {"b", "m"}:
        return True
    denied = any(vocabulary.gravity(label) < 0 for label in labels)
    return denied and any(_DISEASE.search(vocabulary.plain(label)) for label in labels)


def _possible_follow_up(table: Table, event: str) -> Iterator[Answer]:
    """What could be a column's follow-up, where no name makes that certain."""
    codes, labels = table.categories(event)
    if _names_a_disease(table, event) and not any(map(endpoint.endpoint_in, labels)):
        return
    is_event = event in candidates.event_columns(table) or any(map(endpoint.endpoint_in, labels))
    if not is_event and (len(labels) > 2 or candidates.describes_the_patient(table.plain[event])):
        return
    if is_event or table.plain[event] in ("class", "label", "target", "y"):
        yield from _from_dates(table, event)
    named = candidates.follow_up_times(table)
    for name in clinical_columns(table):
        words, position = table.plain[name], table.columns.position[name]
        if (
            vocabulary.names_an_id(words)
            or vocabulary.EARLIER.search(words)
            or not candidates.could_be_time(table, name)
        ):
            continue
        apart = max(Shorter.of(table[name], codes == code).z for code in range(len(labels)))
        from_zero = np.nanmin(table[name]) < 0.05 * np.nanmax(table[name])
        beside = abs(position - table.columns.position[event]) == 1 and from_zero and apart >= 3
        stops = re.fullmatch(r"t? ?stop|t\d|time ?2", words)
        says_so = stops or vocabulary.AFTERWARDS.search(words) or (vocabulary.TIME.search(words) and apart >= 2)
        if (
            name in named
            or (is_event and says_so)
            or (beside and (is_event or table.plain[event] in words or words in table.plain[event]))
        ):
            if (stops or not from_zero) and (start := _start_of(table, name)):
                yield _between(event, start, [name], _values(table, event))
            yield _follow_up(table, event, name)


def _start_of(table: Table, end: str) -> str | None:
    """The column that is named as the start, or else the one before `end`, if no row's is after its end."""
    before = table.columns.names[table.columns.position[end] - 1]
    start = next((name for name, words in table.plain.items() if re.fullmatch("t? ?start|entry", words)), before)
    return start if candidates.could_be_time(table, start) and not (table[start] > table[end]).any() else None


def _ordered_dates(table: Table) -> tuple[list[str], dict[str, Array]]:
    """The columns of dates that nearly every row has, earliest first, and every column of dates as days."""
    names = candidates.date_columns(table)
    order = dates.order_of(table, names, None) or "day-first"
    days = {name: column for name in names if not np.isnan(column := dates.days_in(table, name, order)).all()}
    full = [name for name in days if np.isnan(days[name]).mean() < 0.2]
    return sorted(full, key=lambda name: np.nanmedian(days[name])), days


def _from_dates(table: Table, event: str) -> Iterator[Answer]:
    """Follow-up from the earliest date to each later one, or to the date of the event where a column has that."""
    full, days = _ordered_dates(table)
    if not full:
        return
    start, *ends = full
    partial = [name for name in days if name not in full]
    of_event = [name for name in partial if determines(np.isnan(days[name]).astype(float), table[event])]
    for end in [[*of_event[:1], end] for end in reversed(ends)] or ([partial] if len(partial) > 1 else []):
        years = np.fmax.reduce(np.fmin.reduce([days[name] for name in end]) - days[start]) / 365.25
        evidence = f"Follow-up lasts up to {years:.2g} years, and a patient with no event yet is censored."
        yield _between(event, start, end, evidence)


def _from_dates_of_events(table: Table) -> Iterator[Answer]:
    """Follow-up to an event that has no column but its date."""
    full, days = _ordered_dates(table)
    for name in days:
        if len(full) > 1 and name not in full and endpoint.endpoint_in(name):
            yield _between(name, full[0], full[-1:], f"“{name}” has a date in {(table[name] >= 0).sum():,} rows.")


def _between(event: str, start: str, end: list[str], evidence: str) -> Answer:
    label = f"The time from “{start}” to “{'” or “'.join(end)}”, with the event in “{event}”"
    return Answer(label=label, evidence=evidence, options={"start": start, "end": end, "event": event})


def _only_for_events(table: Table, event: str, time: str) -> bool:
    """Whether the time is missing on one side of the event, as TCGA's `days_to_death` is for the living."""
    gaps = np.isnan(table[time])
    return any(gaps[table[event] == value].mean() > 0.6 > gaps.mean() - 0.3 for value in distinct(table[event], 6))


def _event_times(table: Table, events: list[str]) -> Iterator[Answer]:
    """Follow-up that is split over two columns: the time of the event, and the last contact of the rest."""
    times = candidates.follow_up_times(table)
    for when in times:
        if endpoint.endpoint_in(when) and any(
            determines(np.isnan(table[when]) * 1.0, table[event]) for event in events
        ):
            for time in times:
                if not endpoint.endpoint_in(time):
                    evidence = f"“{when}” has a value in {(table[when] >= 0).sum():,} rows."
                    label = f"“{when}” where there is one, and censoring at “{time}”"
                    yield Answer(label=label, evidence=evidence, options={"event": when, "time": time})


def _follow_up(table: Table, event: str, time: str) -> Answer:
    evidence = f"{_values(table, event)} “{time}” reaches {np.nanmax(table[time]):,.5g}."
    return Answer(
        label=f"The time “{time}”, with the event in “{event}”",
        evidence=evidence,
        options={"time": time, "event": event},
    )


def _classes(table: Table, name: str) -> Answer:
    last = " It is the last column." if name == candidates.last_column(table) else ""
    return Answer(label=f"The classes in “{name}”", evidence=_values(table, name) + last, options={"target": name})


def _values(table: Table, name: str) -> str:
    codes, labels = table.categories(name)
    sizes = np.bincount(codes[codes >= 0])
    return f"“{name}” is {listing((f'“{label}” in {size:,}' for label, size in zip(labels, sizes, strict=True)), 4)}."
