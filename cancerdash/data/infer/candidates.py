"""Which columns could be the outcome, a follow-up time or an event, by their names and their values."""

import re
from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.infer import endpoint
from cancerdash.data.infer.evidence import Shorter, determines, distinct
from cancerdash.data.infer.identifiers import clinical_columns, identifiers
from cancerdash.data.infer.labels import MOST_CLASSES
from cancerdash.data.table import Table

MOST_EVENT_VALUES = 8
_ROLE = re.compile(
    r"time|(stat(us)?|^[ted])(\b|(?=\d))|events?|cens(or\w*)?|months?|days?|years?|weeks?|\b(to|in|of|mm|yy|ind)\b|\W"
)
_DISEASE = re.compile(r"\b(malignant|tumou?r|cancer|recurrence)\b")
_FLAG = re.compile(r"stat(us)?\d?$|cens|event|^[de]\d?\b")


class Confidence(IntEnum):
    SURE = 5  # class, label, diagnosis
    LIKELY = 4  # recurrence, response
    EVENT = 3  # died, vital status
    MENTIONED = 2  # lung cancer
    GROUPING = 1  # group, type
    NONE = 0


class Candidates(NamedTuple):
    """The columns that are fit for each role, best first."""

    outcomes: list[str]  # classes or an event; never an id, a name or a phone
    times: list[str]
    dates: list[str]
    patients: list[str]
    features: list[str]


def candidates(table: Table) -> Candidates:
    clinical = clinical_columns(table)
    ids = identifiers(table, list(table.columns.names), np.zeros(len(table), int))
    named = follow_up_times(table)
    numbers = [name for name in clinical if name not in ids and could_be_time(table, name)]
    features = [name for name in dict.fromkeys([*clinical, *table.columns.names]) if name not in ids]
    return Candidates(
        outcomes=[name for name in class_columns(table) if name not in ids],
        times=list(dict.fromkeys(named + numbers)),
        dates=date_columns(table),
        patients=[
            *(name for name, kind in ids.items() if kind.could_be_patient),
            *(n for n in clinical if n not in ids),
        ],
        features=features,
    )


def class_columns(table: Table) -> list[str]:
    """The columns with few enough values to be classes: those with an outcome's name first, then the last column."""
    last = last_column(table)

    def rank(name: str) -> tuple[bool, bool, Confidence, bool]:
        words = table.plain[name]
        predictor = describes_the_patient(words)
        named = confidence(words) >= Confidence.EVENT
        return named, not named and name == last and not predictor, confidence(words), not predictor

    names = dict.fromkeys(
        [*(name for name, words in table.plain.items() if confidence(words)), *clinical_columns(table)]
    )
    return sorted((name for name in names if _could_be_classes(table, name)), key=rank, reverse=True)


def describes_the_patient(words: str) -> bool:
    """Whether a name is of the kind that predictors have, such as sex, stage or site."""
    kinds = (vocabulary.BASELINE, vocabulary.MEASURED, vocabulary.SITE, vocabulary.BATCH)
    return any(kind.search(words) for kind in kinds)


def last_column(table: Table) -> str:
    """The last column that holds anything."""
    return next((name for name in reversed(table.columns.names) if not np.isnan(table[name]).all()), "")


def confidence(words: str) -> Confidence:
    """How far a name, in plain words, says that its column is the outcome."""
    if not words or vocabulary.EARLIER.search(words):
        return Confidence.NONE
    sure, likely, mentioned, grouping = vocabulary.OUTCOME
    patterns = (sure, likely, vocabulary.EVENT, mentioned, grouping)
    return next(
        (level for level, pattern in zip(Confidence, patterns, strict=False) if pattern.search(words)), Confidence.NONE
    )


def _could_be_classes(table: Table, name: str) -> bool:
    words = table.plain[name]
    # More numbers than ten are likely a count or a score.
    most = MOST_CLASSES if name in table.columns.levels or words in ("class", "label") else 10
    values = distinct(table[name], most)
    if not 0 < len(values) <= min(most, max(2, len(table) / 2)) or (values % 1).any() or dates.holds_dates(table, name):
        return False
    says_who = vocabulary.names_an_id(words) or vocabulary.PERSONAL.search(words)
    return not says_who or words == "case" or confidence(words) >= Confidence.MENTIONED


def names_a_disease(table: Table, name: str) -> bool:
    """Whether the classes set a disease against its absence."""
    labels = table.columns.levels.get(name, ())
    if {label.casefold() for label in labels} == {"b", "m"}:
        return True
    denied = any(vocabulary.gravity(label) < 0 for label in labels)
    return denied and any(_DISEASE.search(vocabulary.plain(label)) for label in labels)


def date_columns(table: Table) -> list[str]:
    """The columns of dates, but for dates of birth."""
    names = [name for name in clinical_columns(table) if dates.holds_dates(table, name)]
    return [name for name in names if not vocabulary.BIRTH.search(table.plain[name])]


def holds_years(column: Array) -> bool:
    """Whether the numbers are calendar years."""
    return bool(np.fmin.reduce(column) >= 1850 and np.fmax.reduce(column) <= 2100)


def far_from_zero(column: Array) -> bool:
    """Whether the numbers are like ages, and not like follow-up, which is short for some patients."""
    return bool(np.fmin.reduce(column) > np.fmax.reduce(column) / 2)


def could_be_time(table: Table, name: str) -> bool:
    column = table[name]
    if (
        name in table.columns.levels
        or len(distinct(column, 5)) <= 5
        or holds_years(column)
        or dates.holds_dates(table, name)
    ):
        return False
    return bool((column < 0).sum() <= 0.1 * len(column))


def holds_event_times(table: Table, name: str) -> bool:
    """Whether a column could say when an event came, and be empty where it did not."""
    many_numbers = name not in table.columns.levels and len(distinct(table[name], 10)) > 10
    return dates.holds_dates(table, name) or (many_numbers and np.isnan(table[name]).mean() > 0.05)


def follow_up_times(table: Table) -> list[str]:
    """The columns whose names say that they are the length of follow-up."""

    def says_so(words: str) -> bool:
        spaced = " ".join(words.replace("time", " time ").split())
        of_an_endpoint = vocabulary.TIME.search(words) and vocabulary.AFTERWARDS.search(spaced)
        return bool(vocabulary.BARE_TIME.search(words) or of_an_endpoint)

    return [
        name for name in _named(table, vocabulary.TIME) if says_so(table.plain[name]) and could_be_time(table, name)
    ]


def event_columns(table: Table) -> list[str]:
    """The columns of a few values whose names say that they are an event, those with two values first."""
    values = {name: len(distinct(table[name], MOST_EVENT_VALUES)) for name in _named(table, vocabulary.EVENT)}
    return sorted((name for name in values if 2 <= values[name] <= MOST_EVENT_VALUES), key=values.__getitem__)


def events_and_times(table: Table, aside: Collection[str | None] = ()) -> list[tuple[str, str]]:
    """Each event with the follow-up time that could be its own. Of columns that say the same, only the first."""
    pairs = named_pairs(table)
    paired = {name for pair in pairs for name in pair}
    events = [name for name in event_columns(table) if name not in paired]
    times = [name for name in follow_up_times(table) if name not in paired]
    pairs += [(event, time) for event in events for time in times if not _of_other_endpoints(event, time)]
    kept: list[tuple[str, str]] = []
    for event, time in pairs:
        repeated = any(
            _proportional(table[time], table[other_time]) and determines(table[event], table[other_event])
            for other_event, other_time in kept
        )
        if not repeated and event not in aside and time not in aside:
            kept.append((event, time))
    return kept


def named_pairs(table: Table) -> list[tuple[str, str]]:
    """The events and times that are named alike, such as `recur` and `rtime`, or `e.dmfs` and `t.dmfs`."""
    timed = _named(table, re.compile(rf"{vocabulary.TIME.pattern}|^t(\d$| )"))
    times = {name: _stem(table.plain[name]) for name in timed if could_be_time(table, name)}
    events = event_columns(table)
    flags = [name for name in _named(table, _FLAG) if 2 <= len(distinct(table[name], 3)) <= 3]
    pairs = []
    for time, stem in times.items():
        if not stem:
            continue
        own = [name for name in dict.fromkeys(events + flags) if _stem(table.plain[name]) == stem]
        own = own or [name for name in events if _stem(table.plain[name]).startswith(stem)]
        if until := re.match(r"(?:time|days|months|years) to (.+)", table.plain[time]):
            own = own or [name for name, words in table.plain.items() if words == until[1]]
        # A time is follow-up only if rows on both sides of the event have one.
        sides = {event: len(distinct(table[event][table[time] >= 0], MOST_EVENT_VALUES)) for event in own}
        pairs += [(event, time) for event in own if 2 <= sides[event] <= MOST_EVENT_VALUES]
    return pairs


def unlike_follow_up(table: Table, event: str, time: str) -> bool:
    """Whether a time may be a visit's, which is often zero, or an age, or how long a symptom had lasted."""
    if (table[time] == 0).mean() > 0.2 or far_from_zero(table[time]):
        return not vocabulary.AFTERWARDS.search(table.plain[time])
    return table.plain[time] == "duration" and Shorter.of(table[time], table[event] == np.nanmax(table[event])).z < 2


def is_flag_of(table: Table, name: str, time: str) -> bool:
    """Whether a column of two or three values is named after a time, as `relstat` and `rel.s` are after `rel`."""
    stem = _stem(table.plain[time])
    named = stem and stem == _stem(table.plain[name].removesuffix(" s"))
    return bool(named) and len(distinct(table[name], 3)) <= 3


def _named(table: Table, pattern: re.Pattern[str]) -> list[str]:
    named = {name: words for name, words in table.plain.items() if words and pattern.search(words)}
    # SEER's "survival months flag" says how exact the time is.
    return [
        name for name, words in named.items() if not vocabulary.EARLIER.search(words) and "months flag" not in words
    ]


def _stem(words: str) -> str:
    return _ROLE.sub("", words)


def _of_other_endpoints(event: str, time: str) -> bool:
    """Whether one name speaks of death and the other of something else."""
    endpoints = [endpoint.endpoint_in(name) for name in (event, time)]
    return all(endpoints) and len({str(each).startswith(endpoint.DEATH) for each in endpoints}) > 1


def _proportional(first: Array, second: Array) -> bool:
    """Whether two times are the same in another unit, or rounded."""
    both = ~np.isnan(first) & ~np.isnan(second)
    if both.mean() < 0.5 or not (np.ptp(first[both]) and np.ptp(second[both])):
        return False
    return bool(np.corrcoef(first[both], second[both])[0, 1] > 0.995)
