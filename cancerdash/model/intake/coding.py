"""Whole columns of a new file that are absent, or are coded otherwise than in training."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cancerdash.data import vocabulary
from cancerdash.data.cells import spelled
from cancerdash.model.intake.ranges import NAMED, Ranges, briefly, first_of
from cancerdash.model.profile import quantiles
from cancerdash.model.rows import Rows
from cancerdash.words import count, quoted

# With so many values that cannot be, and such a share of them, the fault lies with the column and not the patients.
FEWEST_WRONG, LEAST_SHARE_WRONG = 10, 0.2
NEAREST_UNIT = 10**0.5  # beyond this factor from the median, ten times more or less would fit better


def checked_columns(rows: Rows, ranges: Ranges, units: Mapping[str, str]) -> Rows:
    """The rows without the columns that cannot be trusted, and with a warning for each thing that is amiss.

    `units` has the unit that a column's cells name, as in "6 cm", under the model's name for the column.
    """
    rows = _absent(rows, ranges)
    for name, unit in units.items():
        rows = _with_unit(rows, ranges, name, unit)
    return _in_another_unit(_unread(_coded_otherwise(rows, ranges), ranges), ranges)


def _warned(rows: Rows, warning: str, names: list[str]) -> Rows:
    return replace(rows, warnings=[*rows.warnings, warning], unmatched=list(dict.fromkeys([*rows.unmatched, *names])))


def _without(rows: Rows, ranges: Ranges, name: str) -> Rows:
    values = rows.values.copy()
    values[:, ranges.columns.position[name]] = np.nan
    unread = {row: {key: text for key, text in texts.items() if key != name} for row, texts in rows.unread.items()}
    return replace(rows, values=values, unread=unread)


def _absent(rows: Rows, ranges: Ranges) -> Rows:
    """One patient's gaps are named in her own cautions."""
    worded = {name for texts in rows.unread.values() for name in texts}
    empty = [ranges.columns.names[column] for column in np.flatnonzero(np.isnan(rows.values).all(axis=0))]
    absent = [name for name in empty if name not in worded]
    rows = replace(rows, unmatched=absent)
    if not absent or len(rows) == 1:
        return rows
    verb = "is" if len(absent) == 1 else "are"
    inputs = count(len(ranges.columns), "input")
    return _warned(rows, f"{len(absent):,} of the model's {inputs} {verb} missing in every row: {quoted(absent)}.", [])


def _with_unit(rows: Rows, ranges: Ranges, name: str, unit: str) -> Rows:
    """The model knows a column's unit only from its name. Otherwise the values must speak for it."""
    if vocabulary.plain(unit) in vocabulary.plain(name).split() or name in ranges.columns.levels:
        return rows
    column = ranges.columns.position[name]
    given, typical = rows.values[:, column], ranges.profile.typical[column]
    median = quantiles(given[:, None], (0.5,))[0, 0]
    if typical <= 0 or typical / NEAREST_UNIT <= median <= typical * NEAREST_UNIT:
        had = ranges.training_had(column)
        return _warned(
            rows, f"“{name}” is given in {unit}. Check that this is its unit in training, which had {had}.", []
        )
    rows = _without(rows, ranges, name)
    unread = dict(rows.unread)
    for row in np.flatnonzero(~np.isnan(given)).tolist():
        unread[row] = {**unread.get(row, {}), name: f"{spelled(given[row])} {unit}"}
    return replace(rows, unread=unread)


def _coded_otherwise(rows: Rows, ranges: Ranges) -> Rows:
    """Where 0 and 1 have become 1 and 2, the ones are as wrong as the twos, though only the twos show it."""
    wrong = ranges.impossible(rows)
    given = (wrong | ~np.isnan(rows.values)).sum(axis=0)
    many = wrong.sum(axis=0) >= np.maximum(FEWEST_WRONG, LEAST_SHARE_WRONG * given)
    for column in np.flatnonzero(many).tolist():
        name, row = ranges.columns.names[column], int(wrong[:, column].argmax())
        warning = (
            f"“{name}” was not used, since it seems to be coded otherwise or in another unit: "
            f"{wrong[:, column].sum():,} of its {given[column]:,} values cannot be right, such as "
            f"{ranges.value_at(rows, row, column)} (training had {ranges.training_had(column)})."
        )
        rows = _warned(_without(rows, ranges, name), warning, [name])
    return rows


def _unread(rows: Rows, ranges: Ranges) -> Rows:
    times = Counter(name for texts in rows.unread.values() for name in texts)
    if not times or len(rows) == 1:
        return rows
    names = [name for name, _ in times.most_common()]
    said = (
        f"{count(sum(map(bool, rows.unread.values())), 'row')} had a category unseen in training, or no usable "
        f"number, in {quoted(names)}. Such a value counts as missing."
    )
    if often := [name for name in names if times[name] >= max(FEWEST_WRONG, LEAST_SHARE_WRONG * len(rows))]:
        return _warned(rows, said, often)
    return replace(rows, notes=[*rows.notes, said])


def _in_another_unit(rows: Rows, ranges: Ranges) -> Rows:
    medians, names, typical = ranges.in_another_unit(rows.values), ranges.columns.names, ranges.profile.typical
    if not medians:
        return rows
    described = [
        f"“{names[column]}” is typically {briefly(median)} here and {briefly(typical[column])} in training"
        for column, median in list(medians.items())[:NAMED]
    ]
    warning = f"Check the unit of the whole column: {first_of(described, len(medians))}."
    return _warned(rows, warning, [names[column] for column in medians])
