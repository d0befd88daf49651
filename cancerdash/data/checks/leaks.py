"""Columns that give the outcome away."""

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data import dates, vocabulary
from cancerdash.data.checks.dictionaries import recorded_afterwards
from cancerdash.data.infer import candidates
from cancerdash.data.infer.evidence import MOST_ROWS, crossed, distinct, sampled
from cancerdash.data.infer.identifiers import WIDE, clinical_columns
from cancerdash.data.table import Table

RESTATES, STRONG_CATEGORY, STRONG_NUMBER = 0.98, 0.9, 0.98  # balanced agreement, or AUC, with the outcome
FEWEST_A_CLASS = 5
FEWEST_ROWS = 20
MOST_LEVELS = 12  # a numeric column with no more values than this is judged as categories
MOST_PARTING = 3
STATA_OUTCOME = ("_t", "_t0", "_d", "_st")


def known_afterwards(table: Table, names: list[str], outcome_is_event: bool) -> list[str]:
    """Follow-up times, vital status and other endpoints, by their names."""
    found = {name for pair in candidates.named_pairs(table) for name in pair}
    for name in names:
        words = table.plain[name]
        by_its_words = words and vocabulary.AFTERWARDS.search(words) and not vocabulary.EARLIER.search(words)
        if by_its_words or (words and recorded_afterwards(words)) or name in STATA_OUTCOME:
            found.add(name)
    # A bare `time` or `status` may be anything, unless the table is about follow-up. T alone is a stage.
    times = [name for name in candidates.follow_up_times(table) if table.plain[name] != "t"]
    events = [name for name in candidates.event_columns(table) if len(table.plain[name]) > 1]
    if outcome_is_event or found or (times and events):
        found |= {*times, *(events if times or found else ())}
    return [name for name in names if name in found]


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
        elif _bounded_by(column, time, named=bool(vocabulary.TIME.search(table.plain[name]))):
            found[name] = "a time within or after follow-up"
        else:
            # With few events, the date of entry alone nearly gives the time. The end must add much to that.
            unexplained = 1 - _correlations(column - start_values, time).clip(0) ** 2
            if (close := np.flatnonzero(unexplained < 0.15)).size:
                close = close[unexplained[close] < 0.3 * (1 - _correlations(start_values[close], time) ** 2)]
            if close.size:
                found[name] = f"less “{list(starts)[close[unexplained[close].argmin()]]}”, it is the follow-up time"
    return {name: found[name] for name in names if name in found}


def dated_by(table: Table, names: list[str], times: list[str]) -> dict[str, str]:
    """The columns that say whether something happened of which one of `times`, within follow-up, says when."""
    found = {}
    for time in times:
        has_time = ~np.isnan(table[time])
        if min(has_time.sum(), (~has_time).sum()) >= FEWEST_ROWS:
            for name in giveaways(table, names, has_time.astype(int))[0]:
                found[name] = f"whether there is a “{time}”"
    return found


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
    if not 2 <= len(sizes) <= MOST_LEVELS or np.sort(sizes)[-2] < 2 * FEWEST_A_CLASS:
        return False
    by_time = np.lexsort([column, time])
    changes = np.count_nonzero(np.diff(column[by_time]))
    return bool(changes < len(sizes) and len(np.unique(time)) > 2 * len(sizes))


def _bounded_by(column: Array, time: Array, named: bool) -> bool:
    """Whether a column stays on one side of the time in every row, though by chance it would often cross it."""
    gaps = np.isnan(column)
    # The time of something that not every patient had, such as a transplant, needs the least evidence.
    least = 15 if not named else 2 if gaps.mean() > 0.1 else 5
    column, time = column[~gaps], time[~gaps]
    ordered = np.sort(time)
    above = np.searchsorted(ordered, column, "left").sum() / len(time)
    below = len(time) - np.searchsorted(ordered, column, "right").sum() / len(time)
    crossings = (((column > time).sum(), above), ((column < time).sum(), below))
    return any(by_chance >= least and seen <= 0.03 * by_chance for seen, by_chance in crossings)


def giveaways(table: Table, names: list[str], classes: Array) -> tuple[list[str], list[str]]:
    """The columns that restate `classes`, and those that only come close."""
    sizes = np.bincount(classes)
    if (sizes >= FEWEST_A_CLASS).sum() < 2:
        return [], []
    chance = np.random.default_rng(0).random(len(classes))  # a large class is judged on a sample of its rows
    judged = np.flatnonzero((sizes[classes] >= FEWEST_A_CLASS) & (chance * sizes[classes] < MOST_ROWS))
    classes = np.unique(classes[judged], return_inverse=True)[1]
    restating: list[str] = []
    parting: list[str] = []
    strong: list[str] = []
    for name in _not_genes(table, names):
        column = table[name][judged]
        values, codes = np.unique(column, return_inverse=True)
        worded = name in table.columns.levels
        if not worded and len(values) > MOST_LEVELS:
            codes_to_judge = np.isnan(column).astype(int)  # its gaps may restate the outcome
        elif len(values) <= len(column) / 4:
            codes_to_judge = codes
        else:
            continue
        agreement = _agreement(codes_to_judge, classes)
        if agreement >= RESTATES:
            restating.append(name)
        elif worded or len(values) <= 3:
            if agreement >= STRONG_CATEGORY:
                strong.append(name)
        elif (area := _separation(column, codes, classes)) >= STRONG_NUMBER:
            (parting if area == 1 and np.bincount(classes).min() >= 30 else strong).append(name)
    # One number that parts the classes perfectly was likely made from them. Many are a panel of markers.
    return (restating + parting, strong) if len(parting) <= MOST_PARTING else (restating, parting + strong)


def _not_genes(table: Table, names: list[str]) -> list[str]:
    """Among thousands of genes, some real marker parts the classes perfectly, so only words and codes are judged."""
    columns = table.columns
    if len(columns) <= WIDE and not columns.clinical:
        return names
    top = np.sort(table.values[:: max(1, len(table) // 40)], axis=0)
    coded = (np.diff(top, axis=0) > 0).sum(axis=0) < 3
    # An intensity that is mostly at its floor is no code, and nor is a gene that is seldom read.
    coded &= (np.fmax.reduce(np.abs(top)) < 10) & (not columns.counts)
    judged = coded | ~columns.genes
    return [name for name in names if judged[columns.position[name]]]


def _agreement(codes: Array, classes: Array) -> float:
    """The balanced accuracy of guessing the class from the code."""
    counts = crossed(codes, classes)
    return float((counts / counts.sum(axis=0)).max(axis=1).sum() / counts.shape[1])


def _separation(column: Array, codes: Array, classes: Array) -> float:
    """The AUC, either way round, of the two classes that the column parts least well."""
    counts = crossed(classes, codes, ~np.isnan(column))
    sizes = counts.sum(axis=1)
    if sizes.min() < FEWEST_A_CLASS:
        return 0.5
    areas = counts @ (counts.cumsum(axis=1) - counts / 2).T / np.outer(sizes, sizes)
    return float(np.maximum(areas, 1 - areas)[np.triu_indices(len(sizes), 1)].min())
