"""Natural cubic splines, which let a number's effect bend. Harrell calls them restricted cubic splines."""

from collections.abc import Sequence

import numpy as np

from cancerdash.arrays import Array

KNOTS = (0.05, 0.35, 0.65, 0.95)  # Harrell's quantiles for four knots
FEWEST_VALUES = 8  # for a column to be worth a spline

Knots = Sequence[tuple[int, Array]]  # the position of each column that bends, with its knots


def knots_of(column: Array) -> Array | None:
    """The three or four knots of a (rows,) column without gaps, or None where it has too few values to bend."""
    knots = np.unique(np.quantile(column, KNOTS))
    return knots if len(knots) > 2 and len(np.unique(column)) >= FEWEST_VALUES else None


def spline_terms(column: Array, knots: Array) -> Array:
    """The (rows, knots - 2) terms that a spline adds to a straight line. Beyond the outer knots they run straight."""
    cubes = ((column[:, None] - knots) / np.ptp(knots)).clip(0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return slopes[:, :-1] - slopes[:, -1:]


def with_splines(X: Array, knots: Knots) -> Array:
    """The columns of `X`, and after them the spline terms of each that has knots."""
    return np.column_stack([X, *(spline_terms(X[:, column], own) for column, own in knots)]) if knots else X
