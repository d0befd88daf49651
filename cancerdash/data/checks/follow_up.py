"""Columns that give away the follow-up time, as their values show."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates
from cancerdash.data.checks.leaks import MOST_LEVELS
from cancerdash.data.infer import candidates
from cancerdash.data.infer.evidence import distinct, sampled
from cancerdash.data.infer.identifiers import clinical_columns
from cancerdash.data.table import Table

FEWEST_ROWS, FEWEST_A_SIDE = 20, 10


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
        elif name in numbers:
            # With few events, the date of entry alone nearly gives the time. The end must add much to that.
            unexplained = 1 - _correlations(column - start_values, time).clip(0) ** 2
            if (close := np.flatnonzero(unexplained < 0.15)).size:
                close = close[unexplained[close] < 0.3 * (1 - _correlations(start_values[close], time) ** 2)]
            if close.size:
                best = close[unexplained[close].argmin()]
                needs_start = unexplained[best] < 0.5 * (1 - _correlations(column[None], time)[0].clip(0) ** 2)
                less_start = f"less “{list(starts)[best]}”, it is the follow-up time"
                found[name] = less_start if needs_start else "nearly the follow-up time itself"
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
