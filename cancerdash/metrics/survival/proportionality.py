"""The check of proportional hazards: Grambsch and Therneau's (1994) score test, as in R's cox.zph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from cancerdash.arrays import Array
from cancerdash.metrics.survival.curves import kaplan_meier
from cancerdash.metrics.survival.risk_sets import RiskSets


class Drift(NamedTuple):
    chi2: float
    freedom: int
    p: float
    trend: Array  # for each term, how far its log hazard ratio rises over the Kaplan-Meier scale of time


def drift_tests(y: Array, X: Array, risk: Array, blocks: Sequence[Array]) -> list[Drift]:
    """For each block of positions among the terms `X`, whether their effects change as time passes.

    `risk` is the (rows,) linear predictor of an unpenalised Cox model of all the terms.
    """
    sets, X = RiskSets(y), X - X.mean(axis=0)
    elapsed = kaplan_meier(y).at(np.nextafter(sets.times, -np.inf)).chance
    elapsed -= elapsed.mean()
    (_, plain), (score, crossed), (_, squared) = (sets.derivatives(X, risk, elapsed**power) for power in range(3))
    # Only the part of the trend that the coefficients themselves could not take up.
    variance = squared - crossed @ np.linalg.pinv(plain, 1e-12, hermitian=True) @ crossed
    tests = []
    for block in blocks:
        trend = np.linalg.pinv(variance[np.ix_(block, block)], hermitian=True) @ score[block]
        chi2 = max(float(score[block] @ trend), 0)
        tests.append(Drift(chi2, len(block), float(chdtrc(len(block), chi2)), trend))
    return tests
