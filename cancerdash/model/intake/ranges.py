"""Which values cannot be, and which are only unusual. Values are (rows, columns), and rows count from 0."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cells import spelled
from cancerdash.data.columns import Columns
from cancerdash.model.profile import MOST_CODES, Profile, quantiles
from cancerdash.model.rows import Rows
from cancerdash.words import listing, quoted

# A value this many times from the training median, and this many times past its limits, is likely in another unit.
FROM_MEDIAN, PAST_LIMITS = 5, 1.5
FEWEST_FOR_A_MEDIAN = 10
NAMED = 3  # columns in one sentence

# The calculator fills in the same sentences.
SENTENCES = {
    "impossible": "A value cannot be right: {values}. Correct it, or check its unit.",
    "other_unit": "Check the unit: {values}.",
    "outside": "Outside the training range: {values}.",
    "not_a_number": "Not a usable number: “{column}” is “{text}”. Give a bare number, in the training unit.",
    "value": "“{column}” is {value} (training had {trained})",
}


@dataclass(frozen=True, eq=False)
class Ranges:
    """Three ranges for each column, each inside the next, as (2, columns) lowest and highest values."""

    profile: Profile
    columns: Columns
    genes: Array  # a mask of the columns that belong to a matrix of genes

    @cached_property
    def trained(self) -> Array:
        low, high = self.profile.limits
        slack = 1e-6 * np.maximum(np.abs(low), np.abs(high))  # a large cohort's limits are float32
        return self._of_numbers(low - slack, high + slack, self._numeric)

    @cached_property
    def same_unit(self) -> Array:
        (low, high), typical = self.profile.limits, self.profile.typical
        lowest = np.minimum(low / PAST_LIMITS, typical / FROM_MEDIAN)
        return self._of_numbers(lowest, np.maximum(high * PAST_LIMITS, typical * FROM_MEDIAN), self._has_unit)

    @cached_property
    def possible(self) -> Array:
        """A value may lie a whole range beyond the limits, and further in a long tail. It may not turn negative."""
        low, high = self.profile.limits.copy()
        typical = self.profile.typical.copy()
        if self.genes.any():  # a gene that was silent in training may be as loud as any other
            low[self.genes], high[self.genes] = np.fmin.reduce(low[self.genes]), np.fmax.reduce(high[self.genes])
            typical[self.genes] = 0
        tail = np.divide(high, typical, out=np.full(len(high), np.inf), where=typical > 0)
        span = high - low
        highest = np.maximum(high + span, high * tail.clip(PAST_LIMITS, FROM_MEDIAN))
        lowest = np.minimum(low - span, low / PAST_LIMITS)
        lowest = np.where((low >= 0) & ~self.genes, lowest.clip(0), lowest)
        for column, codes in self.codes.items():
            lowest[column] = codes[0]
        return self._of_numbers(lowest, highest, self._numeric & (span > 0))

    @cached_property
    def codes(self) -> dict[int, Array]:
        """For each numeric column of codes, by its position, all that it can hold.

        A scale starts at 1 at the latest, so grade 1 can be though training had only grades 2 and 3.
        """
        coded = {int(column): codes for column, codes in self.profile.coded.items()}
        return {
            column: np.r_[np.arange(1, codes[0]), codes] if codes[-1] <= MOST_CODES else codes
            for column, codes in coded.items()
            if self._numeric[column] and not self.genes[column]
        }

    def impossible(self, rows: Rows) -> Array:
        """A mask of the values that cannot be."""
        mask = _outside(rows.values, self.possible)
        for column, codes in self.codes.items():
            mask[:, column] = ~np.isin(rows.values[:, column], codes) & ~np.isnan(rows.values[:, column])
        for row, texts in rows.unread.items():
            for name in texts.keys() & self._numbered_categories:
                mask[row, self.columns.position[name]] = _is_number(texts[name])
        return mask

    def refusals(self, rows: Rows) -> dict[int, str]:
        impossible = self.impossible(rows)
        return {
            row: self._sentence("impossible", rows, row, impossible[row])
            for row in np.flatnonzero(impossible.any(axis=1)).tolist()
        }

    def cautions(self, rows: Rows) -> list[list[str]]:
        outside = _outside(rows.values, self.trained)
        other_unit = _outside(rows.values, self.same_unit) & (rows.values > 0)
        found: list[list[str]] = [[] for _ in range(len(rows))]
        for kind, mask in (("other_unit", other_unit), ("outside", outside & ~other_unit)):
            for row in np.flatnonzero(mask.any(axis=1)).tolist():
                found[row].append(self._sentence(kind, rows, row, mask[row]))
        return found

    def in_another_unit(self, values: Array) -> dict[int, float]:
        """The columns whose medians betray a change of unit, even where no single value does, with those medians."""
        (median,), (low, high), typical = quantiles(values, (0.5,)), self.profile.usual, self.profile.typical
        far = (median > np.maximum(high, typical * FROM_MEDIAN)) | (median < np.minimum(low, typical / FROM_MEDIAN))
        enough = (~np.isnan(values)).sum(axis=0) >= FEWEST_FOR_A_MEDIAN
        columns = np.flatnonzero(far & enough & (median > 0) & self._has_unit & ~self.genes)
        return {column: float(median[column]) for column in columns.tolist()}

    def unread(self, rows: Rows, row: int) -> Iterator[str]:
        """What is to be said of the row's text that became a gap."""
        for name, text in list(rows.unread.get(row, {}).items())[:NAMED]:
            if levels := self.columns.levels.get(name):
                yield f"Unseen category: “{name}” is “{text[:40]}”, and training had {quoted(levels)}."
            else:
                yield SENTENCES["not_a_number"].format(column=name, text=text[:40])

    def value_at(self, rows: Rows, row: int, column: int) -> str:
        return rows.unread.get(row, {}).get(self.columns.names[column]) or briefly(rows.values[row, column])

    def training_had(self, column: int) -> str:
        if levels := self.columns.levels.get(self.columns.names[column]):
            return f"only {listing(levels, most=10)}"
        if column in self.codes:
            return f"only {listing(map(spelled, self.profile.coded[str(column)]), most=10)}"
        return " to ".join(map(briefly, self.profile.limits[:, column]))

    def _sentence(self, kind: str, rows: Rows, row: int, mask: Array) -> str:
        columns = np.flatnonzero(mask)
        described = [
            SENTENCES["value"].format(
                column=self.columns.names[at], value=self.value_at(rows, row, at), trained=self.training_had(at)
            )
            for at in columns[:NAMED]
        ]
        return SENTENCES[kind].format(values=first_of(described, len(columns)))

    @cached_property
    def _numbered_categories(self) -> set[str]:
        """Categories that are codes. Among words, a new one may well be true, and only counts as a gap."""
        levels, coded = self.columns.levels, (self.columns.names[int(column)] for column in self.profile.coded)
        return {name for name in coded if name in levels and all(map(_is_number, levels[name]))}

    @property
    def _numeric(self) -> Array:
        return ~self.columns.categorical

    @property
    def _has_unit(self) -> Array:
        """Only a quantity that is never negative has a unit that a factor can betray."""
        return self._numeric & (self.profile.limits[0] >= 0) & (self.profile.typical > 0)

    @staticmethod
    def _of_numbers(low: Array, high: Array, bounded: Array) -> Array:
        return np.where(bounded & ~np.isnan(low + high), [low, high], [[-np.inf], [np.inf]])


def _outside(values: Array, bounds: Array) -> Array:
    return (values < bounds[0]) | (values > bounds[1])


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()


def briefly(number: float) -> str:
    """To five digits, with no exponent unless the number is huge or tiny."""
    return spelled(float(f"{number:.5g}"))


def first_of(described: list[str], of: int) -> str:
    """The first few of a longer list, and how many more there are."""
    return listing([*described, f"{of - len(described):,} more"] if of > len(described) else described)
