"""How a table's time and event columns are read: the unit, which value is the event, and what the event is."""

import re
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.infer.target import label_among
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.metrics.survival import follow_up
from cancerdash.outcomes.survival import PER_YEAR, TimeToEvent
from cancerdash.words import quoted

LONGEST_YEARS = 150
MOST_CODES = 10
UNIT_NAMES = {"days": r"days?\b|\w d$", "months": r"months?\b|\b(mos?|mths?)$", "years": r"years?\b|\b(yrs?|y)$"}
# Where the name does not say, the largest unit is taken in which follow-up lasts no more than 30 or 35 years.
LONGEST_IN = {"years": 30, "months": 420}

# What a column's name or its event's value says of the endpoint. The first that matches is taken.
ENDPOINTS = {
    "recurrence or progression": r"recur\w* progress",
    "recurrence or death": r"\b(i?dfs|rfs)|\b(disease|recurrence|relapse) free|^censrec$",
    "progression or death": r"\bpfs|progression free",
    "metastasis or death": r"\bd?mfs|metastasis free",
    "death from the disease": r"\b(dss|css|dod)\b|of (the )?disease|(disease|cancer) specific",
    "recurrence": r"recur|relaps|\bdfi\b|^r$",
    "progression": r"progress|\bpfi\b",
    "metastasis": r"metasta",
    "death": r"\b(os|overall survival|vital|death|dead|died|deceased|mortality|alive|living|survived)\b",
}
# In a column with such a name, yes means that the event did not come. `cens` and `censor` usually mean that it did.
DENIES_THE_EVENT = re.compile(r"\b(censored|cnsr)\b|^(is |still )?(alive|living|survived|survivor|\w+ free)$")
YES = ("1", "yes", "y", "true", "t")


class EventCoding(NamedTuple):
    column: str
    known: Array  # the rows that have a value
    happened: Array
    coding: tuple[str, str]  # the value for no event, and for the event
    words: str


def times_in(table: Table, name: str, unit: str | None) -> tuple[Array, str]:
    """The times and their unit, which unless given is read from the column's name, else from how large they are."""
    if name in table.columns.levels:
        raise InputError(
            f"The time “{name}” holds text or dates, such as “{table.columns.levels[name][0][:30]}”. "
            "Choose a column with the length of follow-up in days, months or years."
        )
    time, plain = table[name], table.plain[name]
    if not unit and re.search(r"\b(weeks?|wks?)\b", plain):
        time, unit = time * 7, "days"
    longest = np.fmax.reduce(time, initial=0)
    unit = unit or next((each for each, pattern in UNIT_NAMES.items() if re.search(pattern, plain)), None)
    unit = unit or next((each for each, most in LONGEST_IN.items() if longest <= most), "days")
    if longest / PER_YEAR[unit] > LONGEST_YEARS:
        raise InputError(
            f"“{name}” reaches {longest:,.0f}, which in {unit} is longer than a life. "
            "Give its unit (--unit), or correct the value."
        )
    return time, unit


def read_event(table: Table, name: str, positive: str | None, time_name: str = "") -> EventCoding:
    codes, labels = table.categories(name)
    if not 0 < len(labels) <= MOST_CODES:
        raise InputError(
            f"The event “{name}” has {len(labels):,} different values. Choose a column that says whether the event "
            "came, such as 0 and 1, or Alive and Dead."
        )
    if len(labels) > 2 and not positive:
        raise InputError(f"“{name}” has the values {quoted(labels, MOST_CODES)}. Say which is the event (--positive).")
    event = label_among(positive, labels, name) if positive else _likely_event(table.plain[name], labels, codes)
    others = " or ".join(label for label in labels if label != event)
    happened = np.array([label == event for label in labels] + [False])[codes]
    return EventCoding(name, codes >= 0, happened, (others, event), _in_words(name, event, time_name))


def read_competing(table: Table, name: str, event: EventCoding) -> EventCoding:
    """A column of its own, or the event's column, whose values other than the event and the mildest then compete."""
    if name != event.column:
        if len(table.categories(name)[1]) > 2:
            raise InputError(f"The competing event “{name}” must have two values, such as 0 and 1.")
        return read_event(table, name, None)
    codes, labels = table.categories(name)
    mildest, *rivals = sorted((label for label in labels if label != event.coding[1]), key=vocabulary.gravity) or [""]
    if not rivals:
        raise InputError(f"“{name}” has no third value to be the competing event. Choose another column (--competing).")
    happened = np.isin(codes, [labels.index(label) for label in rivals])
    return EventCoding(name, event.known, happened, (mildest, rivals[0]), f"“{name}” = {' or '.join(rivals)}")


def _likely_event(plain_name: str, labels: list[str], codes: Array) -> str:
    if len(labels) == 1:  # the other value is absent, and may be the event
        labels = [*labels, "1" if labels[0] == "0" or vocabulary.gravity(labels[0]) < 0 else "0"]
    event = vocabulary.positive_of(labels, np.bincount(codes[codes >= 0], minlength=2).tolist())
    if DENIES_THE_EVENT.search(plain_name) and event.casefold() in YES:
        return labels[1 - labels.index(event)]
    return event


def _in_words(name: str, event: str, time_name: str) -> str:
    denies = vocabulary.gravity(event) < 0 and not DENIES_THE_EVENT.search(vocabulary.plain(name))
    for text in () if denies else (event, name, time_name):
        for words, pattern in ENDPOINTS.items():
            if re.search(pattern, vocabulary.plain(text)):
                return words
    return f"“{name}” = {event}"


def time_to_event_of(table: Table, roles: Roles) -> tuple[TimeToEvent, Array]:
    """The follow-up of the rows that have a time of zero or more and say whether the event came, and a mask of them."""
    time_name, name = roles.time or "", roles.event or ""
    if time_name in (name, roles.competing):
        raise InputError(f"“{time_name}” cannot be both the time and an event. Choose a column for each.")
    time, unit = times_in(table, time_name, roles.unit)
    event = read_event(table, name, roles.positive, time_name)
    rival = read_competing(table, roles.competing, event) if roles.competing else None
    kept = (time >= 0) & event.known
    if not kept.any():
        raise InputError(f"No row has both a time of zero or more in “{time_name}” and a value in “{name}”.")
    y = follow_up(time, event.happened, rival.happened & ~event.happened if rival else False)[kept]
    described = {"endpoint": event.words, "coding": event.coding, "competing": rival.words if rival else ""}
    return TimeToEvent.of(name, y, unit, time_name=time_name, **described), kept
