"""One unpenalised regression of the outcome on some columns, and what can be read from it."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.metrics.score import Score
from cancerdash.metrics.splines import knots_of, spline_terms
from cancerdash.metrics.survival.curves import Z
from cancerdash.metrics.survival.proportionality import Drift
from cancerdash.metrics.usefulness import NO_SCORE
from cancerdash.metrics.wald import Regression, independent_terms
from cancerdash.study.effects.contrasts import Contrast
from cancerdash.words import count

EVENTS_A_TERM = 2  # the fewest at which Vittinghoff and McCulloch (2007) studied how the intervals hold
FEWEST_PATIENTS = 5  # the sandwich variance is far too small for a value that fewer patients have
COLLINEAR = 10  # the usual limit of the variance inflation factor
POINTS = 60  # on a spline's curve

SEPARATED = "some values go with one outcome only (separation), which leaves no finite estimate"
ALIASED = "the column is constant in the rows used, or follows from others"
FEW_PATIENTS = f"fewer than {FEWEST_PATIENTS} patients have one of the values, too few to allow for their repeated rows"


class Estimate(NamedTuple):
    ratio: Score = NO_SCORE
    p: float = math.nan
    why: str = ""  # where there is no ratio, the reason


class Spline(NamedTuple):
    """The ratio at each of `values` against the median, with its 95% band."""

    column: str
    median: float
    values: Array
    ratio: Array
    low: Array
    high: Array
    p_linear: float  # of the test that a straight line would do
    adjusted: bool


class Fit:
    """It uses the rows that have a value in all of its columns, as R does."""

    def __init__(
        self, cohort: Cohort, contrasts: Mapping[str, Sequence[Contrast]], redundant: Sequence[str] = ()
    ) -> None:
        self.cohort, self.by_column, self.redundant = cohort, contrasts, redundant
        self.contrasts = [contrast for own in contrasts.values() for contrast in own]
        values = cohort.values[:, [cohort.columns.position[name] for name in contrasts]].astype(float)
        self.rows = np.flatnonzero(~np.isnan(values).any(axis=1))
        self.values = dict(zip(contrasts, values[self.rows].T, strict=True))
        self.likelihood = cohort.outcome.take(self.rows).likelihood()
        self.patients = np.unique(cohort.groups[self.rows], return_inverse=True)[1]
        self.events = len(np.unique(self.patients[self.likelihood.events]))

    @property
    def repeats_patients(self) -> bool:
        return bool(self.patients.max(initial=-1) + 1 < len(self.rows))

    @property
    def has_enough_events(self) -> bool:
        return self.events >= EVENTS_A_TERM * len(self.contrasts)

    @property
    def too_few_events(self) -> str:
        return (
            f"there are too few events: {self.events:,} for {count(len(self.contrasts), 'term')}, "
            f"and each term needs {EVENTS_A_TERM}"
        )

    def without_redundant(self) -> "Fit":
        """Less the columns that follow from earlier ones, as an age does from two years. Forced columns come first."""
        names = sorted(self.by_column, key=lambda name: name not in self.cohort.columns.forced)
        order = np.concatenate([self._terms_of(name) for name in names])
        independent = order[independent_terms(self._X[:, order])]
        kept = {self.contrasts[term].column for term in independent}
        if not (redundant := [name for name in self.by_column if name not in kept]) or not kept:
            return self
        return Fit(self.cohort, {name: own for name, own in self.by_column.items() if name in kept}, redundant)

    @cached_property
    def estimates(self) -> dict[Contrast, Estimate]:
        if not self.has_enough_events:
            return dict.fromkeys(self.contrasts, Estimate(why=self.too_few_events))
        return {contrast: self._estimate(term) for term, contrast in enumerate(self.contrasts)}

    def drift(self) -> dict[str, Drift]:
        """The check of proportional hazards for each column that has all its ratios and, under "", for all of them."""
        blocks = {name: self._terms_of(name) for name in self.by_column if self.has_ratios(name)}
        if len(blocks) > 1:
            blocks[""] = np.concatenate(list(blocks.values()))
        return dict(zip(blocks, self._regression.drift(list(blocks.values())), strict=False)) if blocks else {}

    def collinear(self) -> list[str]:
        """The numbers that have a ratio, though it says little, since the other columns nearly determine them."""
        return [
            contrast.column
            for term, contrast in enumerate(self.contrasts)
            if not contrast.levels and not self.estimates[contrast].why and self._regression.inflation[term] > COLLINEAR
        ]

    def has_ratios(self, column: str) -> bool:
        return column in self.by_column and not any(self.estimates[each].why for each in self.by_column[column])

    def spline(self, column: str) -> Spline | None:
        """The effect of a number when it may bend and the other columns do not. None where none can be fitted."""
        values, (contrast,) = self.values[column], self.by_column[column]
        if (knots := knots_of(values)) is None:
            return None
        bends = spline_terms(values, knots)
        curved = np.arange(bends.shape[1]) + len(self.contrasts)
        if self.events < EVENTS_A_TERM * (curved[-1] + 1):
            return None
        regression, terms = self._fitted(np.hstack([self._X, bends])), np.r_[self._terms_of(column), curved]
        if regression.aliased[terms].any() or regression.separated[terms[0]]:
            return None
        first, median, last = np.quantile(values, [0.01, 0.5, 0.99])
        at = np.r_[median, np.linspace(first, last, POINTS)]
        placed = np.column_stack([contrast.term(at), spline_terms(at, knots)])
        ratios = _ratios(*regression.contrast(placed[1:] - placed[0], terms))
        return Spline(column, median, at[1:], *ratios, regression.p_value(curved), adjusted=len(self.by_column) > 1)

    @cached_property
    def _X(self) -> Array:
        return np.column_stack([contrast.term(self.values[contrast.column]) for contrast in self.contrasts])

    @cached_property
    def _regression(self) -> Regression:
        return self._fitted(self._X)

    def _fitted(self, X: Array) -> Regression:
        return Regression.of(self.likelihood, X, self.patients if self.repeats_patients else None)

    def _terms_of(self, column: str) -> Array:
        return np.flatnonzero([contrast.column == column for contrast in self.contrasts])

    def _estimate(self, term: int) -> Estimate:
        regression, own = self._regression, np.array([term])
        if regression.aliased[term] or regression.separated[term]:
            return Estimate(why=ALIASED if regression.aliased[term] else SEPARATED)
        if self.repeats_patients and self._fewest_patients(self.contrasts[term]) < FEWEST_PATIENTS:
            return Estimate(why=FEW_PATIENTS)
        value, low, high = (float(each[0]) for each in _ratios(*regression.contrast(np.ones((1, 1)), own)))
        return Estimate(Score(value=value, low=low, high=high), regression.p_value(own))

    def _fewest_patients(self, contrast: Contrast) -> int:
        """On either side of the contrast."""
        values = self.values[contrast.column]
        if contrast.levels:
            sides = values == contrast.value, values == contrast.reference
        else:
            sides = values > contrast.reference, values < contrast.value
        return min(len(np.unique(self.patients[side])) for side in sides)


def _ratios(log_ratio: Array, error: Array) -> tuple[Array, Array, Array]:
    """The ratio, and the two ends of its 95% interval."""
    value, low, high = (np.exp((log_ratio + z * error).clip(-700, 700)) for z in (0, -Z, Z))
    return value, low, high
