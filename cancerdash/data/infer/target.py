"""Which columns are the outcome, and the classes in one."""

from itertools import takewhile

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import vocabulary
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError, unknown
from cancerdash.outcomes.classes import Classes
from cancerdash.words import quoted

MOST_CLASSES = 50
REST = "the rest"


def with_outcome(table: Table, roles: Roles) -> Roles:
    """The roles with their columns spelled as in the table, and the outcome filled in where it is clear."""
    named = {role: getattr(roles, role) for role in ("target", "patient", "time", "event", "competing")}
    roles = roles.changed(
        **{role: table.find(name) for role, name in named.items() if name},
        drop=tuple(map(table.find, roles.drop)),
        keep=tuple(map(table.find, roles.keep)),
    )
    if roles.target and roles.time and not roles.event:
        roles = roles.changed(target=None, event=roles.target)
    if roles.target and roles.event:
        raise InputError("Give either an outcome of classes (--target) or a time and an event, not both.")
    if roles.target:
        return roles
    times, events = _endpoints(table, roles)
    if roles.time or roles.event:
        time = roles.time or _partner(roles.event or "", times, "time")
        return roles.changed(time=time, event=roles.event or _partner(time, events, "event"))
    hints = table.hints
    if hints.event:
        return roles.changed(time=hints.time, event=hints.event, unit=roles.unit or hints.unit)
    if hints.target and hints.target not in roles.drop:
        return roles.changed(target=hints.target)
    confidence, targets = _targets(table, roles)
    if times and events and (confidence > 0 or targets == events):
        return roles.changed(time=times[0], event=events[0]) if len(times) == len(events) == 1 else roles
    return roles.changed(target=targets[0]) if len(targets) == 1 else roles


def question(table: Table, roles: Roles) -> str:
    """What to ask when the outcome is not clear."""
    times, events = _endpoints(table, roles)
    if times and events:
        return (
            f"The outcome is not clear. Choose a time (--time) from {quoted(times)}, and its event (--event) from "
            f"{quoted(events)}; or a column of classes (--target)."
        )
    likely = _targets(table, roles)[1] or [
        name for name in table.columns.names[-200:] if _could_be_classes(table, name)
    ]
    if not likely:
        return "No column looks like an outcome. Choose one (--target), or add a second file with each row's class."
    return f"The outcome is not clear. Choose its column (--target); it could be {quoted(likely)}."


def _could_be_classes(table: Table, name: str) -> bool:
    column = table[name]
    values = np.unique(column[~np.isnan(column)])
    if name in table.columns.levels:
        return 0 < len(values) <= min(MOST_CLASSES, max(2, len(table) / 2))
    most = MOST_CLASSES if table.plain[name] in ("class", "label") else 10  # more numbers are likely a count or a score
    return 0 < len(values) <= min(most, max(2, len(table) / 2)) and not (values % 1).any()


def _targets(table: Table, roles: Roles) -> tuple[int, list[str]]:
    """The likeliest outcome columns, after a number that is 0 where their names leave no doubt."""
    free = {name: plain for name, plain in table.plain.items() if name not in (*roles.drop, roles.patient)}
    for confidence, pattern in enumerate(vocabulary.OUTCOME):
        named = [name for name, plain in free.items() if pattern.search(plain) and not vocabulary.EARLIER.search(plain)]
        if found := [name for name in named if _could_be_classes(table, name)]:
            return confidence, [name for name in found if len(table.categories(name)[1]) > 1] or found
    worded = [name for name in table.columns.levels if name in free and _could_be_classes(table, name)]
    grave = [name for name in worded if _names_a_disease(table.columns.levels[name])]
    # Beside a matrix of genes, the only column of words is its label, whatever it is called.
    return len(vocabulary.OUTCOME), grave or (worded if len(table.columns) > 200 else [])


def _names_a_disease(labels: tuple[str, ...]) -> bool:
    words = {vocabulary.plain(label) for label in labels}
    return words == {"b", "m"} or bool(words & {"malignant", "tumor", "tumour", "cancer", "recurrence"})


def _endpoints(table: Table, roles: Roles) -> tuple[list[str], list[str]]:
    """The columns that look like a follow-up time, and like its event. Of twins, only the first."""
    times: dict[bytes, str] = {}
    events: dict[bytes, str] = {}
    for name, plain in table.plain.items():
        is_event, is_time = vocabulary.EVENT.search(plain), vocabulary.TIME.search(plain)
        if not (is_event or is_time) or name in (*roles.drop, roles.competing) or vocabulary.EARLIER.search(plain):
            continue
        values = len(table.categories(name)[1])
        follows_up = vocabulary.BARE_TIME.search(plain) or vocabulary.AFTERWARDS.search(plain)
        if is_event and values == 2:
            events.setdefault(table[name].tobytes(), name)
        elif is_time and follows_up and values > 5 and name not in table.columns.levels:
            times.setdefault(table[name].tobytes(), name)
    return list(times.values()), list(events.values())


def _partner(given: str, candidates: list[str], role: str) -> str:
    """The time that goes with an event, or the reverse: the only one, or the one that starts alike."""
    shared = [sum(takewhile(bool, map(str.__eq__, given.lower(), name.lower()))) for name in candidates]
    if not shared or shared.count(max(shared)) > 1:
        choices = f" It could be {quoted(candidates)}." if candidates else ""
        raise InputError(f"Choose the {role} column (--{role}) that goes with “{given}”.{choices}")
    return candidates[shared.index(max(shared))]


def label_among(typed: str, labels: list[str], column: str) -> str:
    """The label that the user means, whatever its case."""
    for label in labels:
        if typed.strip().casefold() in (label.casefold(), f"{label}.0"):
            return label
    raise unknown(f"class in “{column}” called", typed, labels)


def classes_of(table: Table, roles: Roles) -> tuple[Classes, Array]:
    """The classes of the rows that have one, and a mask of those rows."""
    name = roles.target or ""
    codes, labels = table.categories(name)
    if not labels:
        raise InputError(f"The outcome “{name}” is empty in every row. Choose another column.")
    if len(labels) > MOST_CLASSES:
        raise InputError(
            f"The outcome “{name}” has {len(labels):,} different values, and classes are limited to {MOST_CLASSES}. "
            "Choose a column of classes, or give it as the time to an event."
        )
    merged = {label_among(old, labels, name): new for old, new in roles.merge.items()}
    omitted = {label_among(label, labels, name) for label in roles.omit}
    renamed = [None if label in omitted else merged.get(label, label) for label in labels]
    kept = [label for label in dict.fromkeys(renamed) if label is not None]
    if not kept:
        raise InputError(f"Every class of “{name}” is left out. Keep at least two.")
    positive = label_among(roles.positive, kept, name) if roles.positive else None
    if positive and len(kept) > 2:
        renamed, kept = [label if label in (positive, None) else REST for label in renamed], [REST, positive]
    if len(kept) == 2:
        sizes = [int(np.isin(codes, [i for i, new in enumerate(renamed) if new == label]).sum()) for label in kept]
        positive = positive or vocabulary.positive_of(kept, sizes)
        kept.sort(key=lambda label: label == positive)
    numbers = np.array([-1 if label is None else kept.index(label) for label in renamed] + [-1])[codes]
    return Classes(name, numbers[numbers >= 0], tuple(kept)), numbers >= 0
