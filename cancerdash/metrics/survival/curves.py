"""What happened to a group of patients over time, allowing for those who were lost to view."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from cancerdash.arrays import Array
from cancerdash.metrics.classification import ratio
from cancerdash.metrics.survival import at_risk, by_cause, stepped

Z = float(ndtri(0.975))


class Curve(NamedTuple):
    """The chance of having had the event by each time, with its 95% band."""

    times: Array
    chance: Array
    low: Array
    high: Array

    def at(self, times: Array) -> "Curve":
        return Curve(times, *(stepped(self.times, part, times) for part in self[1:]))


class LogRank(NamedTuple):
    chi2: float
    freedom: int
    p: float


def kaplan_meier(y: Array) -> Curve:
    """One less the Kaplan-Meier estimate, with Greenwood's variance. A competing event counts as censoring."""
    return cumulative_incidence(by_cause(y)[0])


def cumulative_incidence(y: Array) -> Curve:
    """The Aalen-Johansen estimate, in which a competing event rules the event out. Without any, it is Kaplan-Meier's.

    The variance is the delta method's (Marubini and Valsecchi 1995), with its squares multiplied out into running sums.
    """
    ended = y["event"] | y["competing"]
    times, step, endings = np.unique(y["time"][ended], return_inverse=True, return_counts=True)
    events, followed = np.bincount(step, y["event"][ended], len(times)), at_risk(y, times)
    free_before = np.r_[1, np.cumprod(1 - endings / followed)][:-1]
    chance = np.cumsum(free_before * events / followed)
    greenwood = ratio(endings, followed * (followed - endings), 0)
    own = free_before**2 * events * (followed - events) / followed.astype(float) ** 3
    shared = free_before * events / followed**2
    variance = (
        chance**2 * np.cumsum(greenwood)
        - 2 * chance * np.cumsum(greenwood * chance + shared)
        + np.cumsum(greenwood * chance**2 + own + 2 * shared * chance)
    )
    return _banded(times, chance, variance.clip(0))


def _banded(times: Array, chance: Array, variance: Array) -> Curve:
    """The band is made on the log-log scale, so that it stays between 0 and 1."""
    free = (1 - chance).clip(0, 1)
    spread = np.exp(Z * ratio(np.sqrt(variance), -free * np.log(free.clip(1e-300)), 0).clip(max=100))
    return Curve(times, 1 - free, 1 - free ** (1 / spread), 1 - free**spread)


def log_rank(y: Array, group: Array) -> LogRank:
    """Whether the groups' hazards differ by more than chance would make them."""
    times, events = np.unique(y["time"][y["event"]], return_counts=True)
    members = [y[group == each] for each in np.unique(group)]
    followed = np.array([at_risk(own, times) for own in members])
    everyone = followed.sum(axis=0)
    share = followed / everyone
    excess = np.array([own["event"].sum() for own in members]) - share @ events
    spread = share * ratio(events * (everyone - events), everyone - 1, 0)
    covariance = np.diag(spread.sum(axis=1)) - spread @ share.T
    freedom = int(np.linalg.matrix_rank(covariance, tol=1e-8))
    chi2 = float(excess @ np.linalg.pinv(covariance, 1e-10) @ excess) if freedom else 0.0
    return LogRank(chi2, freedom, float(chdtrc(freedom, chi2)) if freedom else 1.0)


def chance_by(y: Array, time: float) -> tuple[float, float, float]:
    """The cumulative incidence at one time, and its interval. With no event yet, that is the exact binomial one."""
    chance, low, high = (float(part[0]) for part in cumulative_incidence(y).at(np.array([time]))[1:])
    return chance, low, high if chance else 1 - 0.025 ** (1 / max(1, int((y["time"] >= time).sum())))


def chance_between(y: Array, edges: Array) -> Curve:
    """The chance of the event in each span between `edges`, for a patient who was free of it at the span's start."""
    spans = [chance_by(y[y["time"] > start] if start else y, end) for start, end in pairwise(edges)]
    return Curve(edges[1:], *np.array(spans).T)


def still_followed(y: Array, times: Array, *, before: bool = False) -> Array:
    """The chance of not having been censored by each time or, with `before`, just before it."""
    steps, lost = np.unique(y["time"][~y["event"] & ~y["competing"]], return_counts=True)
    outlasting = len(y) - np.searchsorted(np.sort(y["time"]), steps, "right")
    kept = np.cumprod(outlasting / (outlasting + lost))
    return np.r_[1, kept][np.searchsorted(steps, times, "left" if before else "right")]
