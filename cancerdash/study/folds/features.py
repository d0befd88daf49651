"""Rows on their way through the steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.errors import InputError
from cancerdash.methods.catalogue import Step
from cancerdash.methods.chain import Bypass, Complete, Keep, Mixing
from cancerdash.methods.portable import is_foreign
from cancerdash.methods.target_encoding import TargetEncoder, target_encoded


@dataclass(frozen=True)
class Features:
    """Training rows part-way through the steps, with the fitted steps that led there."""

    values: Array
    columns: Columns
    strata: Array
    groups: Array
    encoding: str | None  # as in the recipe
    steps: tuple[Any, ...] = ()

    def then(self, fitted: Any) -> "Features":
        return self._after(fitted, fitted.transform(self.values))

    def _after(self, fitted: Any, values: Array) -> "Features":
        return replace(self, values=values, columns=columns_after(fitted, self.columns), steps=(*self.steps, fitted))

    @property
    def context(self) -> dict[str, Any]:
        """What an estimator's `fit` may ask to know of the columns."""
        columns = self.columns
        return {"columns": columns, "categorical": columns.categorical, "forced": columns.mask(columns.forced)}

    def suited_to(self, step: Step) -> "Features":
        return self if step.method.native or not len(self.columns) else self._completed

    @cached_property
    def _completed(self) -> "Features":
        if self.steps and isinstance(self.steps[-1], Complete):
            return self
        if self.encoding == "target" and target_encoded(self.columns):
            return self._after(
                *TargetEncoder.cross_fitted(self.values, self.columns, self.strata, self.groups)
            )._completed
        return self.then(Complete.fit(self.values, self.columns.categorical))

    def fitted_step(self, step: Step, fit: Callable[["Features"], Any]) -> Any:
        """The step, fitted by `fit`. Selection never sees the forced columns, nor the clinical ones beside genes."""
        exempt = self.columns.mask(self.columns.forced | self.columns.clinical)
        if step.method.kind != "select" or not exempt.any():
            return self._as_step(step, fit(self))
        passed, offered = np.flatnonzero(exempt), np.flatnonzero(~exempt)
        if not len(offered):
            return Keep(passed)
        part = self.then(Keep(offered))
        fitted = part._as_step(step, fit(part))
        if isinstance(fitted, Keep):
            return Keep(np.union1d(passed, offered[fitted.positions]))
        names = [*self.columns.take(passed).names, *columns_after(fitted, part.columns).names]
        return Mixing(Bypass(fitted, offered, passed), names)

    def _as_step(self, step: Step, fitted: Any) -> Any:
        if hasattr(fitted, "get_support"):
            if not len(kept := fitted.get_support(indices=True)):
                raise InputError(f"{step.label} kept no feature. Loosen its settings, or leave it out.")
            return Keep(kept)
        if not is_foreign(fitted):
            return fitted
        # Of another package's transformer it is not known that it treats each column alone.
        if hasattr(fitted, "get_feature_names_out"):
            return Mixing(fitted, list(map(str, fitted.get_feature_names_out(list(self.columns.names)))))
        width = fitted.transform(self.values[:1]).shape[1]
        return Mixing(fitted, [f"{step.method.label} {number + 1}" for number in range(width)])


def columns_after(fitted: Any, columns: Columns) -> Columns:
    if hasattr(fitted, "positions"):  # of the columns that it hands on
        return columns.take(fitted.positions)
    if isinstance(fitted, Complete | TargetEncoder):
        return fitted.columns(columns)
    if not hasattr(fitted, "new_columns"):
        return columns
    names = tuple(fitted.new_columns())
    return replace(columns, names=names, levels={name: columns.levels[name] for name in columns.levels.keys() & names})
