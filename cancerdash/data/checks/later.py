"""What was recorded during follow-up, as the values show: times within it, and the columns that come of them."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.checks.follow_up import FEWEST_A_SIDE, FEWEST_ROWS
from cancerdash.data.checks.leaks import MOST_LEVELS, giveaways
from cancerdash.data.infer import candidates, endpoint
from cancerdash.data.infer.evidence import BEYOND_CHANCE, distinct, never_above, sampled
from cancerdash.data.infer.follow_up import DAYS_IN
from cancerdash.data.infer.identifiers import part_of
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.findings import Answer, Finding
from cancerdash.words import quoted

MOST_FACTORS, MOST_DATES, MOST_TIMES = 4, 12, 12
EARLY = 0.1  # of the median follow-up. What comes sooner is the first treatment, which users expect as a predictor.


def recorded_later(table: Table, names: list[str], time: Array, roles: Roles) -> dict[str, str]:
    """Those of `names` that were not known when follow-up began, each with how that shows.

    `roles.unit` is the unit of `time`.
    """
    rows = sampled(len(table))
    rows, of_outcome = rows[~np.isnan(time[rows])], (roles.time, roles.event, roles.start, *roles.end)
    if len(rows) < FEWEST_ROWS:
        return {}
    table, time = part_of(table, rows), time[rows]
    times = {name: when for name, when in _times_within(table, time, roles) if name not in of_outcome}
    names = [name for name in names if name in table.columns.position]
    last_seen = np.fmax.reduce([time, *times.values()])
    found = {name: "a time within or after follow-up" for name in names if name in times}
    for source, when in list(times.items())[:MOST_TIMES]:
        found |= _made_from(table, [name for name in names if name not in found], source, when, last_seen)
    return {name: found[name] for name in names if name in found}


def _times_within(table: Table, time: Array, roles: Roles) -> Iterator[tuple[str, Array]]:
    """The columns that say when something happened within or after follow-up, as the time since it began."""
    dated = candidates.date_columns(table)[:MOST_DATES]
    for name in table.columns.names:
        if name in table.columns.levels or name in dated or len(distinct(table[name], 5)) <= 5:
            continue
        column, named = table[name], bool(vocabulary.TIME.search(table.plain[name]))
        if _bounded_by(column, time, named) or _often_equal(column, time):
            yield name, column
        elif roles.start and roles.start not in dated and _within(column - table[roles.start], time):
            yield name, column - table[roles.start]
    if roles.unit:
        order = dates.order_of(table, dated, roles.date_order) or "day-first"
        moments = {name: dates.days_in(table, name, order) / DAYS_IN[roles.unit] for name in dated}
        starts = [moments[name] for name in dated if name == (roles.start or name)]
        for name, start in product(dated, starts):
            when = np.floor(moments[name] - start)  # as whole months of follow-up are
            if _within(when, time) and np.nanmedian(when) > EARLY * np.median(time):
                yield name, when


def _within(when: Array, time: Array) -> bool:
    known = when[~np.isnan(when)]
    if len(known) < FEWEST_A_SIDE or (known < 0).mean() > 0.1:
        return False
    return never_above(when, time, 2 if len(known) < 0.9 * len(when) else BEYOND_CHANCE)


def _bounded_by(column: Array, time: Array, named: bool) -> bool:
    """Whether a column stays on one side of the time in every row, though by chance it would often cross it."""
    if not named and len(distinct(column, MOST_LEVELS)) <= MOST_LEVELS:
        return False  # a strong score in steps of ten, such as Karnofsky's, may well keep to one side
    # The time of something that not every patient had, such as a transplant, needs the least evidence.
    least = BEYOND_CHANCE if not named else 2 if np.isnan(column).mean() > 0.1 else 5
    return never_above(column, time, least) or never_above(time, column, least)


def _often_equal(column: Array, time: Array) -> bool:
    """Whether a column is the time itself in many rows, as another event's time is for those who had neither."""
    ordered, column = np.sort(time), np.where(column > 0, column, np.nan)
    by_chance = (np.searchsorted(ordered, column, "right") - np.searchsorted(ordered, column)).sum() / len(time)
    return bool((column == time).sum() >= max(8, 0.05 * len(time), 10 * by_chance))


def _made_from(table: Table, names: list[str], source: str, when: Array, last_seen: Array) -> dict[str, str]:
    """The columns that come of a time within follow-up."""
    has_time = ~np.isnan(when)
    # A gap means that the event did not come, except in a censored time. Patients who were never free of disease
    # have no disease-free time, and their stage is no leak.
    censored = has_time.all() or endpoint.endpoint_in(source) or (when == last_seen).sum() > 0.25 * has_time.sum()
    came = when < last_seen if censored else has_time
    flags = giveaways(table, names, came.astype(int))[0] if min(came.sum(), (~came).sum()) >= FEWEST_A_SIDE else []
    found = {}
    for name in names:
        if name in flags or candidates.is_flag_of(table, name, source) or _only_with(table[name], came & (when > 0)):
            found[name] = f"whether the event of “{source}” came"
        elif not censored and _recorded_with(table[name], has_time):
            found[name] = f"recorded only where “{source}” is"
        elif name not in table.columns.levels and _multiple_of(table[name], when):
            found[name] = f"a multiple of “{source}”"
    return found


def _only_with(column: Array, came: Array) -> bool:
    """Whether a flag is raised only with an uncommon event, as one kind of it is. No predictor is so sure."""
    values = distinct(column, 2)
    if len(values) != 2 or came.mean() > 0.3:
        return False
    return any((column == value).sum() >= FEWEST_ROWS and came[column == value].all() for value in values)


def _recorded_with(column: Array, has_time: Array) -> bool:
    """Whether a column has a value in most rows that have the time, and in none of many others."""
    has_value = ~np.isnan(column)
    return bool(
        (~has_time).sum() >= FEWEST_ROWS and not has_value[~has_time].any() and has_value.sum() > 0.8 * has_time.sum()
    )


def _multiple_of(column: Array, time: Array) -> bool:
    """Whether a column is the time times one of a few factors, as the share of a planned course is."""
    both = (column > 0) & (time > 0)
    if len(np.unique(time[both])) < FEWEST_ROWS or np.ptp(np.log(np.quantile(time[both], [0.1, 0.9]))) < 1:
        return False
    sizes = np.unique(np.round(50 * np.log(column[both] / time[both])), return_counts=True)[1]  # to 2%
    return bool(np.sort(sizes)[-MOST_FACTORS:].sum() >= 0.8 * both.sum())


def recorded_for_survivors(table: Table, names: list[str], time: Array, happened: Array) -> dict[str, str]:
    """Those of `names` that only patients who lasted well into follow-up have, as with a response at six months."""
    rows = sampled(len(table))
    table, time, happened = part_of(table, rows), time[rows], happened[rows]
    found = {}
    for name in (name for name in names if name in table.columns.position):
        has_value = ~np.isnan(table[name])
        if _spared_early(has_value, time, happened) and np.quantile(time[has_value], 0.01) > EARLY * np.median(time):
            found[name] = "recorded only for patients who lasted well into follow-up"
    return found


def immortal_time(table: Table, names: list[str], time: Array, happened: Array) -> Iterator[Finding]:
    """A caution for each column with a value whose patients all outlast the start of follow-up.

    They may have had to live to get it. A strong predictor can look the same, so the column is kept.
    """
    rows = sampled(len(table))
    table, time, happened = part_of(table, rows), time[rows], happened[rows]
    for name in (name for name in names if name in table.columns.position):
        most = MOST_LEVELS if name in table.columns.levels else 2
        if len(distinct(table[name], most)) > most:
            continue
        codes, labels = table.categories(name)
        if spared := [label for code, label in enumerate(labels) if _spared_early(codes == code, time, happened)]:
            yield Finding(
                kind="immortal-time",
                message=f"Kept “{name}”, though hardly a patient with {quoted(spared)} has an early event, and many "
                "have a late one. If it came about during follow-up, as a later treatment does, they had to live long "
                "enough for it, and it only seems to protect.",
                columns=(name,),
                caution=True,
                undo=Answer(label="Leave it out", options={"drop": [name]}),
            )


def _spared_early(group: Array, time: Array, happened: Array) -> bool:
    if (group & happened).sum() < FEWEST_ROWS:
        return False
    early = time < np.quantile(time[group], 0.01)
    # The group's share of the later events allows for a risk that is simply lower.
    by_chance = (early & happened).sum() * group[happened & ~early].mean()
    return bool(by_chance >= max(BEYOND_CHANCE, 10 * (early & happened & group).sum()))
