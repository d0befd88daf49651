"""The fitted parts that join methods into one model. All act on plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.prepare.scale import column_means

MOST_LEVELS = 100  # a column's rarer categories get no column of their own


@dataclass
class Keep:
    """All that remains of a fitted selector."""

    positions: Array

    def transform(self, values: Array) -> Array:
        return values.take(self.positions, axis=1)


@dataclass
class Complete:
    """Fills each gap with the training mean, and turns each category into a column of 0 and 1.

    Output column `i` comes from input column `sources[i]`, and marks the category `codes[i]` unless that is NaN.
    """

    sources: Array
    codes: Array
    means: Array

    @classmethod
    def fit(cls, values: Array, categorical: Array) -> "Complete":
        codes = {position: _encoded_levels(values[:, position]) for position in np.flatnonzero(categorical)}
        widths = np.ones(len(categorical), int)
        widths[categorical] = [len(each) for each in codes.values()]
        sources = np.repeat(np.arange(len(widths)), widths)
        marked = np.full(len(sources), np.nan)
        marked[categorical[sources]] = [code for each in codes.values() for code in each]
        return cls(sources, marked, column_means(cls(sources, marked, np.empty(0))._encoded(values)))

    def transform(self, values: Array) -> Array:
        encoded = self._encoded(values)
        gaps = np.isnan(encoded)
        return np.where(gaps, self.means.astype(encoded.dtype), encoded) if gaps.any() else encoded

    def columns(self, given: Columns) -> Columns:
        if not given.levels:
            return given
        names = [given.names[source] for source in self.sources]
        for position in np.flatnonzero(~np.isnan(self.codes)):
            names[position] += f" = {given.levels[names[position]][int(self.codes[position])]}"
        clinical, forced = (
            frozenset(compress(names, given.mask(marked)[self.sources])) for marked in (given.clinical, given.forced)
        )
        return Columns(tuple(names), clinical=clinical, forced=forced, counts=given.counts)

    def _encoded(self, values: Array) -> Array:
        marks = ~np.isnan(self.codes)
        if not marks.any():
            return values
        encoded = values.take(self.sources, axis=1)
        codes = encoded[:, marks]
        encoded[:, marks] = np.where(np.isnan(codes), np.nan, codes == self.codes[marks])
        return encoded


def _encoded_levels(codes: Array) -> Array:
    seen, sizes = np.unique(codes[~np.isnan(codes)], return_counts=True)
    if len(seen) <= 2:  # the second of two says it all
        return seen[-1:] if len(seen) else np.zeros(1)
    return np.sort(seen[np.argsort(-sizes, kind="stable")[:MOST_LEVELS]])


@dataclass
class Mixing:
    """A fitted step whose columns may each depend on all that it is given."""

    step: Any
    names: list[str]

    def transform(self, values: Array) -> Array:
        result = self.step.transform(values)
        return np.asarray(result.toarray() if hasattr(result, "toarray") else result, values.dtype)

    def new_columns(self) -> list[str]:
        return self.names


@dataclass
class Bypass:
    """A fitted step that gets only the `offered` columns. The `passed` ones go round it, and come first."""

    step: Any
    offered: Array
    passed: Array

    def transform(self, values: Array) -> Array:
        return np.hstack([values.take(self.passed, axis=1), self.step.transform(values.take(self.offered, axis=1))])


def through(steps: Sequence[Any], values: Array) -> Array:
    for step in steps:
        values = step.transform(values)
    return values


@dataclass
class Chain:
    """Fitted steps and the fitted model after them, which answers as that model does."""

    steps: list[Any]
    model: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("predict"):
            return lambda values, *rest: getattr(self.model, name)(through(self.steps, values), *rest)
        if name.endswith("_") and not name.startswith("_"):
            return getattr(self.model, name)
        raise AttributeError(name)
