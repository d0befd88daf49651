"""A linear model as a sum of terms in the user's own columns and units, which anyone can work out by hand.

The terms are found by trying values on the fitted steps, so no step needs to describe itself. Where the sum does not
then give what the model does, as after smoothing into bins, the model has no equation.
"""

from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.methods.chain import through
from cancerdash.metrics.splines import with_splines
from cancerdash.model.fitted import FittedModel
from cancerdash.model.profile import logged, unlogged

MOST_COLUMNS = 500
TRIED = 4  # values between each two knots, and beyond each end
TOLERANCE = 1e-6  # of a linear predictor


@dataclass(frozen=True, eq=False)
class Contribution:
    """What one column adds to the linear predictors. The last axis of each array is the predictors.

    Attributes:
        coefficients: For categories, a row for each level, of which the first is zero. For a number x, the first row
            multiplies x, and each further row multiplies the cube of how far x lies above one of the `knots`.
        missing: What a gap adds, in place of that.
        logged: Whether x stands for log2(1 + x), with the sign of x kept.
        knots: Those of a restricted cubic spline, on the same scale as x.
    """

    coefficients: Array
    missing: Array
    logged: bool = False
    knots: tuple[float, ...] = ()

    def basis(self, numbers: Array) -> Array:
        x = logged(numbers) if self.logged else numbers
        return np.c_[x, (x[:, None] - self.knots).clip(0) ** 3]


@dataclass(frozen=True, eq=False)
class Equation:
    """The linear predictors before calibration: the (predictors,) `intercepts`, and a contribution a needed column.

    Two classes have one predictor, the log odds of the second; more have one each. A time to an event has one, the
    log hazard ratio, and a second for a competing event.
    """

    intercepts: Array
    contributions: list[Contribution]


def equation_of(model: FittedModel) -> Equation | None:
    """None unless the estimator is linear, and each step can be written as a formula of one row's few columns."""
    linear = hasattr(getattr(model.estimator, "estimator", None), "linear_form")
    if not linear or not 0 < len(model.needs) <= MOST_COLUMNS or model.lineage.normalising:
        return None
    trial = _Trial(model)
    found = [trial.contribution(column) for column in range(len(model.needs))]
    if None in found or not trial.is_additive():
        return None
    constants, contributions = zip(*filter(None, found), strict=True)
    return Equation(trial.base + np.sum(constants, axis=0), list(contributions))


class _Trial:
    """Changes one column at a time of a typical row, and sees how far the linear predictors move."""

    def __init__(self, model: FittedModel) -> None:
        self.model, self.form = model, model.estimator.estimator.linear_form()
        self.typical = np.nan_to_num(model.profile.typical)
        self.base = self._predictors(self.typical[None])[0]

    def _predictors(self, rows: Array) -> Array:
        features = through(self.model.lineage.mixing, self.model.lineage.prepared(rows))
        return with_splines(features, self.form.knots) @ self.form.coefficients.T + self.form.intercepts

    def _rows(self, column: int, values: Array) -> Array:
        rows = np.tile(self.typical, (len(values), 1))
        rows[:, column] = values
        return rows

    def _moves(self, column: int, values: Array) -> Array:
        return self._predictors(self._rows(column, values)) - self.base

    def contribution(self, column: int) -> tuple[Array, Contribution] | None:
        """The constant that the column adds to the intercepts, and the rest of what it adds."""
        (missing,) = self._moves(column, np.array([np.nan]))
        if levels := self.model.needs.levels.get(self.model.needs.names[column]):
            moves = self._moves(column, np.arange(len(levels)))
            return moves[0], Contribution(moves - moves[0], missing - moves[0])
        low, high = np.nan_to_num(self.model.profile.limits[:, column])
        for is_logged in (False, True):
            ends = np.array([low, max(high, low + 1e-3)])
            shape = Contribution(np.empty(0), missing, is_logged, self._knots(column, ends, is_logged))
            corners = np.r_[ends, unlogged(np.array(shape.knots)) if is_logged else shape.knots]
            corners = np.unique(np.r_[corners, ends + np.ptp(ends) * np.array([-0.5, 0.5])])
            values = np.linspace(corners[:-1], corners[1:], TRIED, endpoint=False).ravel()
            basis, moves = np.c_[np.ones(len(values)), shape.basis(values)], self._moves(column, values)
            size = np.abs(basis).max(axis=0)
            fitted = np.linalg.lstsq(basis / size, moves)[0] / size[:, None]
            if np.abs(basis @ fitted - moves).max() < TOLERANCE:
                return fitted[0], replace(shape, coefficients=fitted[1:], missing=missing - fitted[0])
        return None

    def _knots(self, column: int, ends: Array, is_logged: bool) -> tuple[float, ...]:
        """The estimator's knots for this column, taken back from the standardised scale."""
        lineage = self.model.lineage
        for feature, knots in () if lineage.mixing else self.form.knots:
            if lineage.sources[feature] == column:
                standard = lineage.prepared(self._rows(column, ends))[:, feature]
                own = logged(ends) if is_logged else ends
                return tuple((own[0] + (knots - standard[0]) * np.ptp(own) / np.ptp(standard)).tolist())
        return ()

    def is_additive(self) -> bool:
        """Whether the columns' moves add up, which a step that mixes columns could prevent."""
        rows = np.nan_to_num(self.model.profile.usual)
        if not self.model.lineage.mixing:
            return True
        together = sum(self._moves(column, rows[:, column]) for column in range(rows.shape[1]))
        return np.allclose(self.base + together, self._predictors(rows), rtol=0, atol=TOLERANCE)
