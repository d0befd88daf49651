"""Columns that give away the follow-up time, or were recorded during it, as their values show."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.checks.leaks import MOST_LEVELS, giveaways
from cancerdash.data.infer import candidates
from cancerdash.data.infer.evidence import distinct, never_above, sampled
from cancerdash.data.infer.identifiers import clinical_columns
from cancerdash.data.table import Table

FEWEST_ROWS, FEWEST_A_SIDE = 20, 10
MOST_FACTORS = 4


def telling_the_time(table: Table, names: list[str], time: Array) -> dict[str, str]:
    """The columns that give away the follow-up time, each with how it does."""
    rows = sampled(len(table))
    rows = rows[~np.isnan(time[rows])]
    time, clinical = time[rows], clinical_columns(table)
    if len(time) < FEWEST_ROWS or not np.ptp(time):
        return {}
    numbers = {name: table[name][rows] for name in clinical if name not in table.columns.levels}
    numbers = {name: column for name, column in numbers.items() if len(distinct(column, 5)) > 5}
    order = dates.order_of(table, candidates.date_columns(table), None) or "day-first"
    years = {name: dates.as_years(dates.days_in(table, name, order))[rows] for name in candidates.date_columns(table)}
    starts, found = numbers | years, {}
    start_values = np.array(list(starts.values()))
    for name in set(clinical) & set(names):
        column = table[name][rows]
        if _in_bands_of(column, time) or (name in numbers and _in_order_of(column, time)):
            found[name] = "the follow-up time in another form"
        elif name not in numbers:
            continue
        elif _bounded_by(column, time, bool(vocabulary.TIME.search(table.plain[name]))) or _often_equal(column, time):
            found[name] = "a time within or after follow-up"
        else:
            # With few events, the date of entry alone nearly gives the time. The end must add much to that.
            unexplained = 1 - _correlations(column - start_values, time).clip(0) ** 2
            if (close := np.flatnonzero(unexplained < 0.15)).size:
                close = close[unexplained[close] < 0.3 * (1 - _correlations(start_values[close], time) ** 2)]
            if close.size:
                found[name] = f"less “{list(starts)[close[unexplained[close].argmin()]]}”, it is the follow-up time"
    return {name: found[name] for name in names if name in found}


def _correlations(columns: Array, time: Array) -> Array:
    """Pearson's r of each of (columns, rows) with `time`, over the rows that it has; 0 where those are too few."""
    present = ~np.isnan(columns)
    rows = present.sum(axis=1, keepdims=True).clip(1)
    x, t = np.where(present, columns, 0), present * time
    x, t = (present * (each - each.sum(axis=1, keepdims=True) / rows) for each in (x, t))
    spread = np.sqrt((x * x).sum(axis=1) * (t * t).sum(axis=1))
    return np.divide((x * t).sum(axis=1), spread, np.zeros(len(x)), where=(spread > 0) & (rows[:, 0] >= FEWEST_ROWS))


def _in_order_of(column: Array, time: Array) -> bool:
    """Whether a column puts the rows in the time's order or the reverse, as another unit or a logarithm does."""
    present = ~np.isnan(column)
    ranks = [np.searchsorted(np.sort(each), each).astype(float) for each in (column[present], time[present])]
    return bool(present.any() and abs(_correlations(ranks[0][None], ranks[1])[0]) > 0.995)


def _in_bands_of(column: Array, time: Array) -> bool:
    """Whether each of a column's few values has a stretch of time to itself, as "over 5 years" does."""
    present = ~np.isnan(column)
    column, time = column[present], time[present]
    sizes = np.unique(column, return_counts=True)[1]
    if not 2 <= len(sizes) <= MOST_LEVELS or np.sort(sizes)[-2] < FEWEST_A_SIDE:
        return False
    by_time = np.lexsort([column, time])
    changes = np.count_nonzero(np.diff(column[by_time]))
    return bool(changes < len(sizes) and len(np.unique(time)) > 2 * len(sizes))


def _bounded_by(column: Array, time: Array, named: bool) -> bool:
    """Whether a column stays on one side of the time in every row, though by chance it would often cross it."""
    # The time of something that not every patient had, such as a transplant, needs the least evidence.
    least = 15 if not named else 2 if np.isnan(column).mean() > 0.1 else 5
    return never_above(column, time, least) or never_above(time, column, least)


def _often_equal(column: Array, time: Array) -> bool:
    """Whether a column is the time itself in many rows, as another event's time is for those who had neither."""
    ordered, column = np.sort(time), np.where(column > 0, column, np.nan)
    by_chance = (np.searchsorted(ordered, column, "right") - np.searchsorted(ordered, column)).sum() / len(time)
    return bool((column == time).sum() >= max(8, 0.05 * len(time), 10 * by_chance))


def made_from(table: Table, names: list[str], times: list[str], follow_up: Array) -> dict[str, str]:
    """The columns that come of one of `times`, which are times within or after follow-up, each with how."""
    rows, clinical = sampled(len(table)), set(clinical_columns(table))
    table, names = table.take(rows), [name for name in names if name in clinical]
    last_seen = np.fmax.reduce([follow_up[rows], *(table[time] for time in times)])
    found = {}
    for time in times:
        when = table[time]
        came = when < last_seen
        flags = giveaways(table, names, came.astype(int))[0] if min(came.sum(), (~came).sum()) >= FEWEST_A_SIDE else []
        for name in names:
            if name in flags or candidates.is_flag_of(table, name, time):
                found[name] = f"whether the event of “{time}” came"
            elif _recorded_with(table[name], when):
                found[name] = f"recorded only where “{time}” is"
            elif name not in table.columns.levels and _multiple_of(table[name], when):
                found[name] = f"a multiple of “{time}”"
    return found


def _recorded_with(column: Array, time: Array) -> bool:
    """Whether a column has a value in most rows that have the time, and in none of many others."""
    has_value, has_time = ~np.isnan(column), ~np.isnan(time)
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
