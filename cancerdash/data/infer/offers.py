"""The readings of a table that a question about its outcome can offer, each with its evidence."""

import re
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.infer import candidates, endpoint
from cancerdash.data.infer.evidence import Shorter, determines, distinct
from cancerdash.data.infer.identifiers import clinical_columns
from cancerdash.data.table import Table
from cancerdash.findings import Answer
from cancerdash.words import listing

_DATE_NAME = re.compile(r"date\b|\bdt\b")
_AGE = re.compile(r"\bage")
_AT_ENTRY = re.compile(r"ent(ry|er)|start|baseline|enrol|diagnos|dx")


def as_classes(table: Table, name: str) -> Answer:
    last = " It is the last column." if name == candidates.last_column(table) else ""
    return Answer(label=f"The classes in “{name}”", evidence=values_in(table, name) + last, options={"target": name})


def as_follow_up(table: Table, event: str, time: str) -> Answer:
    evidence = f"{values_in(table, event)} “{time}” reaches {np.nanmax(table[time]):,.5g}."
    return Answer(
        label=f"The time “{time}”, with the event in “{event}”",
        evidence=evidence,
        options={"time": time, "event": event},
    )


def as_event(table: Table, name: str) -> Answer:
    return Answer(label=f"The event in “{name}”", evidence=values_in(table, name), options={"event": name})


def _between(event: str, start: str, end: list[str], evidence: str) -> Answer:
    label = f"The time from “{start}” to “{'” or “'.join(end)}”, with the event in “{event}”"
    options = {"start": start, "end": end, "event": event}
    if _AGE.search(vocabulary.plain(start)):  # an age at entry is also a predictor
        options["keep"] = [start]
    return Answer(label=label, evidence=evidence, options=options)


def values_in(table: Table, name: str) -> str:
    codes, labels = table.categories(name)
    sizes = np.bincount(codes[codes >= 0])
    return f"“{name}” is {listing((f'“{label}” in {size:,}' for label, size in zip(labels, sizes, strict=True)), 4)}."


def possible_follow_up(table: Table, event: str, loosely: bool = False) -> Iterator[Answer]:
    """What could be a column's follow-up, where no name makes that certain. `loosely` takes any flag for an event."""
    labels, words = table.categories(event)[1], table.plain[event]
    is_event = event in candidates.event_columns(table) or any(map(endpoint.endpoint_in, labels))
    is_flag = (
        len(labels) == 2
        and not candidates.names_a_disease(table, event)
        and not candidates.describes_the_patient(words)
    )
    if is_event or (is_flag and words in ("class", "label", "target", "y")):
        yield from _from_dates(table, event)
    if is_event:
        yield from _from_ages(table, event)
        yield from _from_differences(table, event)
    if is_event or (is_flag and loosely):
        yield from _from_numbers(table, event)
    elif is_flag or (loosely and labels == ["0", "1", "2"]):
        yield from (as_follow_up(table, event, time) for time in candidates.follow_up_times(table))


def _from_numbers(table: Table, event: str) -> Iterator[Answer]:
    """The numbers that are named as times, or that are shorter for one value of the event and stand beside it."""
    codes, labels = table.categories(event)
    named, position = candidates.follow_up_times(table), table.columns.position
    found = []
    for name in clinical_columns(table):
        words = table.plain[name]
        if vocabulary.names_an_id(words) or vocabulary.EARLIER.search(words) or _DATE_NAME.search(words):
            continue
        if not candidates.could_be_time(table, name):
            continue
        shorter = max((Shorter.of(table[name], codes == code).z for code in range(len(labels))), default=0)
        from_zero = np.nanmin(table[name]) < 0.05 * np.nanmax(table[name])
        stops = re.fullmatch(r"t? ?stop|t\d|time ?2", words)
        by_name = name in named or stops or vocabulary.AFTERWARDS.search(words)
        by_place = abs(position[name] - position[event]) == 1 and from_zero and shorter >= 3
        if by_name or by_place or (vocabulary.TIME.search(words) and shorter >= 2):
            if (stops or not from_zero) and (start := _start_of(table, name)):
                found.append((shorter, _between(event, start, [name], values_in(table, event))))
            found.append((shorter, as_follow_up(table, event, name)))
    yield from (answer for _, answer in sorted(found, key=lambda each: -each[0]))


def _from_ages(table: Table, event: str) -> Iterator[Answer]:
    """Follow-up from an age at entry to another age that is nearly always higher, or up to the age at the event."""
    ages = [name for name in clinical_columns(table) if _AGE.search(table.plain[name])]
    ages = [name for name in ages if candidates.could_be_time(table, name)]
    for start, end in product(ages, ages):
        later = (table[end] > table[start]).mean() > 0.8 and not (table[end] < table[start]).any()
        if later and _AT_ENTRY.search(table.plain[start]):
            yield _between(event, start, [end], values_in(table, event))
    # The dead were older at entry than the rest. If they are younger, the age just before their flag is that at exit.
    before = table.columns.names[table.columns.position[event] - 1]
    flags_death = re.search(r"\b(death|dead|died)\b", table.plain[event]) and event not in table.columns.levels
    if before in ages and flags_death and Shorter.of(table[before], table[event] == 1).z >= 1:
        yield as_follow_up(table, event, before)


def _from_differences(table: Table, event: str) -> Iterator[Answer]:
    """Follow-up between two numbers side by side, such as dates, where their difference behaves as a time does."""
    codes, labels = table.categories(event)
    numbers = [name for name in clinical_columns(table) if name not in table.columns.levels]
    for start, end in pairwise(numbers):
        span = table[end] - table[start]
        if not ((span >= 0).mean() > 0.98 and len(distinct(table[start], 5)) > 5 and len(distinct(span, 5)) > 5):
            continue
        on_a_calendar = 20 * np.nanmin(span) < np.nanmax(span) < np.nanmin(table[start])
        if on_a_calendar and max(Shorter.of(span, codes == code).z for code in range(len(labels))) >= 3:
            yield _between(event, start, [end], values_in(table, event))


def _start_of(table: Table, end: str) -> str | None:
    """The column that is named as the start, or else the one before `end`, if no row's is after its end."""
    before = table.columns.names[table.columns.position[end] - 1]
    start = next((name for name, words in table.plain.items() if re.fullmatch("t? ?start|entry", words)), before)
    return start if candidates.could_be_time(table, start) and not (table[start] > table[end]).any() else None


def _from_dates(table: Table, event: str) -> Iterator[Answer]:
    """Follow-up from the earliest date to each later one, or to the date of the event where a column has that."""
    full, days = _ordered_dates(table)
    if not full:
        return
    start, *ends = full
    partial = [name for name in days if name not in full]
    of_event = [name for name in partial if determines(np.isnan(days[name]).astype(float), table[event])]
    for end in [[*of_event[:1], end] for end in reversed(ends)] or ([partial] if len(partial) > 1 else []):
        span = np.fmin.reduce([days[name] for name in end]) - days[start]
        if (span > 0).sum() > max(len(span) / 2, 5 * (span < 0).sum()) or not dates.order_of(
            table, [start, *end], None
        ):
            evidence = f"Follow-up lasts up to {np.fmax.reduce(span) / 365.25:.2g} years, and the rest are censored."
            yield _between(event, start, end, evidence)


def from_dates_of_events(table: Table) -> Iterator[Answer]:
    """Follow-up to an event that has no column but its date."""
    full, days = _ordered_dates(table)
    for name in days:
        if len(full) > 1 and name not in full and endpoint.endpoint_in(name):
            yield _between(name, full[0], full[-1:], f"“{name}” has a date in {(table[name] >= 0).sum():,} rows.")


def _ordered_dates(table: Table) -> tuple[list[str], dict[str, Array]]:
    """The columns of dates that nearly every row has, earliest first, and every column of dates as days.

    Without dates in writing, calendar years serve, or a spreadsheet's counts of days under the name of a date.
    """
    names = candidates.date_columns(table)
    order = dates.order_of(table, names, None) or "day-first"
    days = {name: dates.days_in(table, name, order) for name in names}
    if len(days) < 2:
        numbers = [name for name in clinical_columns(table) if name not in (*table.columns.levels, *names)]
        numbers = [name for name in numbers if not vocabulary.BIRTH.search(table.plain[name])]
        days = {name: table[name] for name in numbers if _DATE_NAME.search(table.plain[name])}
        years = {name: table[name] * 365.25 for name in numbers if candidates.holds_years(table[name])}
        days = years if len(years) > 1 else days
    days = {name: column for name, column in days.items() if not np.isnan(column).all()}
    full = [name for name in days if np.isnan(days[name]).mean() < 0.2]
    full = sorted(full, key=lambda name: np.nanmedian(days[name]))
    born = len(full) > 2 and np.nanmedian(days[full[1]]) - np.nanmedian(days[full[0]]) > 15 * 365
    return full[1:] if born else full, days


def split_follow_up(table: Table, events: list[str]) -> Iterator[Answer]:
    """Follow-up that is split over two columns: the time of the event, and the last contact of the rest."""
    times = candidates.follow_up_times(table)
    of_events = [name for name in times if endpoint.endpoint_in(name)]
    for when, time in product(of_events, (name for name in times if name not in of_events)):
        if any(determines(np.isnan(table[when]).astype(float), table[event]) for event in events):
            yield Answer(
                label=f"The time “{when}” where there is one, and else censoring at “{time}”",
                evidence=f"“{when}” has a value in {(table[when] >= 0).sum():,} rows.",
                options={"event": when, "time": time},
            )
