"""How much the columns of a (rows, columns) array without gaps vary."""

import numpy as np

from cancerdash.arrays import Array

FEWEST_ROWS = 5


def spread_of(X: Array) -> Array:
    """Each column's standard deviation. That of a constant one is infinite, so that dividing by it gives zeros."""
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, dtype=float), np.inf)


def are_rare(X: Array) -> Array:
    """A mask of the columns that are the same in all but a few rows, such as a mutation that one patient has."""
    return np.minimum((X.min(axis=0) != X).sum(axis=0), (X.max(axis=0) != X).sum(axis=0)) < FEWEST_ROWS
