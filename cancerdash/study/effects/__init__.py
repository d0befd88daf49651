"""Odds or hazard ratios of a cohort's columns, alone and adjusted for each other.

They come from unpenalised regressions on all rows, and never from a trained model: a penalty shrinks a ratio and its
interval alike, and a selection keeps the columns whose ratios are too large by chance. Each part is fitted when it is
first asked for.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.metrics.splines import knots_of
from cancerdash.metrics.survival.proportionality import Drift
from cancerdash.study.effects.contrasts import Contrast, contrasts_of, references_in
from cancerdash.study.effects.fit import Estimate, Fit, Spline
from cancerdash.words import count, quoted

MOST_COLUMNS, MOST_LEVELS, MOST_TERMS = 100, 30, 200
LEAST_COMPLETE = 0.5  # the share of the rows that the adjusted ratios must rest on
AMPLE_EVENTS_A_TERM = 10


class Effects:
    """`references` are texts such as `grade=I`."""

    def __init__(self, cohort: Cohort, references: Iterable[str] = ()) -> None:
        self.cohort, columns = cohort, cohort.columns
        self.references = references_in(references, columns)
        self._chosen = columns.forced or columns.clinical  # before the outcome was looked at
        self._are_many = len(columns) > MOST_COLUMNS
        self._has_one_ratio = len(cohort.outcome.labels) <= 2

    @cached_property
    def contrasts(self) -> dict[str, list[Contrast]]:
        """For each column that gets ratios, what they compare."""
        return {name: own for name, own in self._all_contrasts.items() if 0 < len(own) < MOST_LEVELS}

    @cached_property
    def adjusted(self) -> dict[Contrast, Estimate]:
        """Each ratio with the other columns of the `joint` fit held fixed."""
        fitted = self.joint.estimates if self.joint else {}
        left_out = Estimate(why="it is not in the adjusted model")
        return {contrast: fitted.get(contrast, left_out) for own in self.contrasts.values() for contrast in own}

    @property
    def are_adjusted(self) -> bool:
        """Whether there is any adjusted ratio."""
        return any(not estimate.why for estimate in self.adjusted.values())

    @cached_property
    def alone(self) -> dict[Contrast, Estimate]:
        return {contrast: each for fit in self.single.values() for contrast, each in fit.estimates.items()}

    @cached_property
    def single(self) -> dict[str, Fit]:
        """The fit of each column alone."""
        return {name: self._fit([name]) for name in self.contrasts}

    @cached_property
    def joint(self) -> Fit | None:
        """The fit of all columns together or, where they are too many for the events, of those chosen beforehand."""
        fits = []
        for allowed in (self.contrasts, self._chosen):
            names = [name for name in self._complete_enough if name in allowed]
            if 0 < sum(len(self.contrasts[name]) for name in names) <= MOST_TERMS:
                fits.append(self._fit(names))
                if fits[-1].has_enough_events:
                    return fits[-1].without_redundant()
        return fits[0] if fits else None

    @cached_property
    def drift(self) -> dict[str, Drift]:
        """The check of proportional hazards in the joint fit, by column, and for all under "". Empty for classes."""
        return self.joint.drift() if self.joint else {}

    @cached_property
    def bendable(self) -> list[str]:
        """The numbers that have enough values for a spline, those with the clearest effect first."""

        def p_value(name: str) -> float:
            fit = self._best_fit(name)
            return fit.estimates[self.contrasts[name][0]].p if fit.has_ratios(name) else 1

        numbers = (name for name in self.contrasts if name not in self.cohort.columns.levels)
        return sorted((name for name in numbers if knots_of(self.single[name].values[name]) is not None), key=p_value)

    def spline(self, column: str) -> Spline | None:
        """A number's effect when it may bend: adjusted where that can be had, else alone."""
        return self._best_fit(column).spline(column) or self.single[column].spline(column)

    @cached_property
    def notes(self) -> list[str]:
        """What was left out and why, and how far the ratios can be trusted."""
        notes, joint = [], self.joint
        if not self._has_one_ratio:
            return ["Odds ratios need two classes. Choose one class to set against the rest."]
        if self._are_many:
            others = len(self.cohort.columns) - len(self._all_contrasts)
            notes.append(
                f"No ratio is given for {count(others, 'column')}: among so many, the largest ratios are largely "
                "chance, and the intervals of selected genes would not hold. Force a column to get its ratio."
            )
        if crowded := [name for name, own in self._all_contrasts.items() if len(own) >= MOST_LEVELS]:
            notes.append(f"No ratio is given for {quoted(crowded)}, with more than {MOST_LEVELS} categories.")
        if gappy := [name for name in self.contrasts if name not in self._complete_enough]:
            notes.append(f"The adjusted model leaves out {quoted(gappy)}, whose gaps would cost it half of the rows.")
        if joint and joint.redundant:
            notes.append(
                f"The adjusted model leaves out {quoted(joint.redundant)}, which other columns all but determine."
            )
        if len(self._complete_enough) > (len(joint.by_column) + len(joint.redundant) if joint else 0):
            kept = f"holds only {quoted(joint.by_column, 12)}" if joint else "was not fitted"
            notes.append(
                f"All the columns together are too many terms for one regression, so the adjusted model {kept}."
            )
        if joint and (collinear := joint.collinear()):
            notes.append(
                f"Other columns nearly determine {quoted(collinear)}, whose adjusted ratios therefore say little."
            )
        if joint and self.are_adjusted and joint.events < AMPLE_EVENTS_A_TERM * len(joint.contrasts):
            notes.append(
                f"With {count(joint.events, 'event')} for {count(len(joint.contrasts), 'term')}, the adjusted ratios "
                "tend to lie too far from 1."
            )
        return notes

    def describe(self) -> dict[str, Any]:
        """The adjusted ratios, as `cancerdash train --json` prints them. One that cannot be had is null, with `why`."""
        effects = [
            {
                "column": contrast.column,
                "level": contrast.level,
                "per": contrast.per,
                "contrast": str(contrast),
                "ratio": dict.fromkeys(ratio.model_dump()) if why else ratio.model_dump(),
                "p": None if why else p,
                "why": why or None,
            }
            for contrast, (ratio, p, why) in self.adjusted.items()
        ]
        return {"effects": effects, "effects_notes": self.notes}

    @cached_property
    def _all_contrasts(self) -> dict[str, list[Contrast]]:
        columns = self.cohort.columns
        names = [name for name in columns.names if not self._are_many or name in self._chosen]
        return {
            name: contrasts_of(name, self._values(name), columns.levels.get(name, ()), self.references.get(name))
            for name in names[:MOST_COLUMNS]
            if self._has_one_ratio
        }

    @cached_property
    def _complete_enough(self) -> list[str]:
        """The columns that are kept when, from the fullest on, each must leave enough rows without a gap."""
        known = {name: ~np.isnan(self._values(name)) for name in self.contrasts}
        forced = self.cohort.columns.forced
        complete, kept = np.ones(len(self.cohort), bool), set()
        for name in sorted(known, key=lambda name: (name not in forced, -known[name].sum())):
            if name in forced or (complete & known[name]).mean() >= LEAST_COMPLETE:
                complete &= known[name]
                kept.add(name)
        return [name for name in self.contrasts if name in kept]

    def _values(self, name: str) -> Array:
        return self.cohort.values[:, self.cohort.columns.position[name]]

    def _fit(self, names: Sequence[str]) -> Fit:
        return Fit(self.cohort, {name: self.contrasts[name] for name in names})

    def _best_fit(self, column: str) -> Fit:
        return self.joint if self.joint and self.joint.has_ratios(column) else self.single[column]
