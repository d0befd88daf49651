"""A patient's cumulative incidence, from the hazards of the event and of those that compete with it."""

from collections.abc import Sequence

import numpy as np
from scipy.special import exprel

from cancerdash.arrays import Array
from cancerdash.metrics.survival.risk_sets import Baseline


def predicted_incidence(baselines: Sequence[Baseline], risks: Array, times: Array) -> Array:
    """The chance of the first cause by each time, as (rows, times), for (rows, causes) log hazard ratios.

    Between the baselines' corners every hazard is constant, so the integral of Benichou and Gail (1990) is exact.
    """
    corners = np.unique(np.concatenate([baseline.times for baseline in baselines]))
    last = corners.searchsorted(times, "right") - 1

    def hazards(at: Array) -> tuple[Array, Array]:
        each = [baseline.cumulative(risk, at) for baseline, risk in zip(baselines, risks.T, strict=True)]
        return each[0], sum(each[1:], each[0])

    def gained(own: Array, overall: Array, own_before: Array, overall_before: Array) -> Array:
        return np.exp(-overall_before) * (own - own_before) * exprel(overall_before - overall)

    # Events on the day of entry give a hazard at time 0, so the first piece starts from none.
    own, overall = (np.pad(hazard, [(0, 0), (1, 0)]) for hazard in hazards(corners))
    by_corner = gained(own[:, 1:], overall[:, 1:], own[:, :-1], overall[:, :-1]).cumsum(axis=1)
    return (by_corner[:, last] + gained(*hazards(times), own[:, last + 1], overall[:, last + 1])).clip(0, 1)
