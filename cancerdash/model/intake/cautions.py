"""Why a row gets no prediction, and what must be read with one that it gets. Rows count from 0."""

from collections.abc import Iterator

import numpy as np

from cancerdash.arrays import Array
from cancerdash.model.explain import Explainer
from cancerdash.model.fitted import FittedModel
from cancerdash.model.rows import Rows
from cancerdash.words import count, listing, quoted

MOST_MISSING = 0.5
# A value this many times from the training median, and this many times past its limits, is likely in another unit.
FROM_MEDIAN, PAST_LIMITS = 5, 1.5
FEWEST_FOR_A_MEDIAN = 10
NAMED = 3  # columns in one caution


def too_empty(model: FittedModel, explainer: Explainer, rows: Rows) -> Iterator[tuple[int, str]]:
    gaps = np.isnan(rows.values)
    if not gaps.any():
        return
    weights = explainer.weights
    by_weight = np.argsort(-weights, kind="stable")
    emptier = gaps.mean(axis=1) > max(MOST_MISSING, model.profile.gaps) + 1e-9
    for row in np.flatnonzero(emptier | (gaps @ weights > MOST_MISSING)).tolist():
        missing = by_weight[gaps[row, by_weight]]
        why = (
            f"Most of what the model relies on is missing ({len(missing):,} of {count(len(weights), 'value')}), "
            f"above all {quoted(model.needs.names[column] for column in missing[:NAMED])}."
        )
        yield row, " ".join([why, *_unread(model, rows, row)])


def cautions(model: FittedModel, rows: Rows) -> list[list[str]]:
    """Each row's cautions."""
    values, numeric = rows.values, ~model.needs.categorical
    low, high = model.profile.limits
    slack = 1e-6 * np.maximum(np.abs(low), np.abs(high))  # a large cohort's limits are float32
    outside = ((values < low - slack) | (values > high + slack)) & numeric
    other_unit = outside & _beyond(values, low, high, PAST_LIMITS) & _far_from_median(model, values)
    gaps = np.isnan(values)
    shared = _rescaled(model, values)
    found = [shared.copy() for _ in range(len(rows))]
    for row in np.flatnonzero((outside | gaps).any(axis=1)).tolist():
        if other_unit[row].any():
            found[row].append(f"Check the unit: {_against_range(model, values[row], other_unit[row])}.")
        if (merely := outside[row] & ~other_unit[row]).any():
            found[row].append(f"Outside the training range: {_against_range(model, values[row], merely)}.")
        found[row] += _unread(model, rows, row)
        if len(missing := np.flatnonzero(gaps[row])):
            names = _first([f"“{model.needs.names[column]}”" for column in missing[:NAMED]], len(missing))
            found[row].append(f"Missing, and imputed from the training data: {names}.")
    return found


def _beyond(values: Array, low: Array, high: Array, factor: float) -> Array:
    return (values > factor * high) | ((values > 0) & (factor * values < low))


def _far_from_median(model: FittedModel, values: Array) -> Array:
    """Only a quantity that is never negative has a unit that a factor can betray."""
    typical = model.profile.typical
    return (model.profile.limits[0] >= 0) & (typical > 0) & _beyond(values, typical, typical, FROM_MEDIAN)


def _rescaled(model: FittedModel, values: Array) -> list[str]:
    """In many rows a change of unit shows in the median, even where no single value is out of range."""
    filled = (~np.isnan(values)).sum(axis=0)
    median = np.sort(values, axis=0)[filled // 2, np.arange(len(filled))]
    (low, high), typical = model.profile.usual, model.profile.typical
    unusual = (filled >= FEWEST_FOR_A_MEDIAN) & ~model.needs.categorical & ((median < low) | (median > high))
    columns = np.flatnonzero(unusual & _far_from_median(model, median))
    described = [
        f"“{model.needs.names[column]}” is typically {median[column]:.4g} here and {typical[column]:.4g} in training"
        for column in columns[:NAMED]
    ]
    return [f"Check the unit of the whole column: {_first(described, len(columns))}."] if described else []


def _against_range(model: FittedModel, row: Array, mask: Array) -> str:
    columns, (low, high) = np.flatnonzero(mask), model.profile.limits
    described = [
        f"“{model.needs.names[column]}” is {row[column]:.5g} (training had {low[column]:.5g} to {high[column]:.5g})"
        for column in columns[:NAMED]
    ]
    return _first(described, len(columns))


def _unread(model: FittedModel, rows: Rows, row: int) -> Iterator[str]:
    for name, text in list(rows.unread.get(row, {}).items())[:NAMED]:
        if levels := model.needs.levels.get(name):
            yield f"Unseen category: “{name}” is “{text[:40]}”, and training had {quoted(levels)}."
        else:
            yield f"Not a usable number: “{name}” is “{text[:40]}”."


def _first(described: list[str], of: int) -> str:
    return listing([*described, f"{of - len(described):,} more"] if of > len(described) else described)
