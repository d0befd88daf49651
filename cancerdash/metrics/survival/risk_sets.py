"""Cox's partial likelihood: each event is set against all who were still at risk, by running sums."""

import math
from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.classification import ratio
from cancerdash.metrics.survival import stepped

MOST_RISK = 30  # a log hazard ratio beyond this is taken as this, so that its exponential stays a number


@dataclass
class Baseline:
    """The cumulative hazard of a patient whose risk, a log hazard ratio, is 0, at the corners of a broken line."""

    times: Array
    hazard: Array

    def cumulative(self, risk: Array, times: Array) -> Array:
        """The cumulative hazard of each risk, as (rows, times)."""
        return np.outer(_relative(risk), np.interp(times, self.times, self.hazard))

    def continued_by(self, longer: "Baseline") -> "Baseline":
        """This one to its end, and from there rising in proportion to the `longer` one."""
        later, reached = longer.times > self.times[-1], np.interp(self.times[-1], longer.times, longer.hazard)
        scale = self.hazard[-1] / reached if self.hazard[-1] and reached else 1
        rise = scale * (longer.hazard[later] - reached)
        return Baseline(np.r_[self.times, longer.times[later]], np.r_[self.hazard, self.hazard[-1] + rise])

    def survival(self, risk: Array, times: Array) -> Array:
        """The chance of being free of the event, as (rows, times)."""
        return np.exp(-self.cumulative(risk, times))


class RiskSets:
    """Who was at risk at each event. Ties follow Efron (1977): those tied leave the set a share at a time."""

    def __init__(self, y: Array) -> None:
        self.latest_first = np.argsort(-y["time"], kind="stable")
        earliest_first = self.latest_first[::-1]
        self.events = earliest_first[y["event"][earliest_first]]  # row numbers, in order of time
        self.times = y["time"][self.events]
        self.followed, self.happened = y["time"], y["event"]
        _, self.first_tied, self.tie, ties = np.unique(
            self.times, return_index=True, return_inverse=True, return_counts=True
        )
        self.gone = (np.arange(len(self.events)) - self.first_tied[self.tie]) / ties[self.tie]
        self.last_at_risk = len(y) - 1 - np.searchsorted(y["time"][earliest_first], self.times)
        self.events_seen = np.searchsorted(self.times, y["time"], "right")

    def sums(self, values: Array) -> Array:
        """For each event, the sum of `values` over the rows at risk. They are (rows,) or (rows, columns)."""
        tied = np.add.reduceat(values[self.events], self.first_tied)[self.tie]
        return np.cumsum(values[self.latest_first], axis=0)[self.last_at_risk] - (self.gone * tied.T).T

    def log_likelihood(self, risk: Array) -> float:
        hazard = _relative(risk)
        return float(np.log(hazard[self.events] / self.sums(hazard)).sum())

    def expected(self, risk: Array, event_weights: Array | float = 1.0) -> Array:
        """The events that each row should have had while followed. What happened less this is the gradient."""
        hazard = _relative(risk)
        steps = event_weights / self.sums(hazard)
        exposure = np.r_[0, np.cumsum(steps)][self.events_seen]
        exposure[self.events] -= np.add.reduceat(self.gone * steps, self.first_tied)[self.tie]
        return hazard * exposure

    def means(self, X: Array, risk: Array) -> Array:
        """For each event, the columns' means over the rows at risk, weighted by their hazards."""
        hazard = _relative(risk)
        return self.sums(X * hazard[:, None]) / self.sums(hazard)[:, None]

    def derivatives(self, X: Array, risk: Array, event_weights: Array | float = 1.0) -> tuple[Array, Array]:
        """The gradient and the information for the coefficients of `X`, with the events weighted."""
        means = self.means(X, risk)
        information = (X.T * self.expected(risk, event_weights)) @ X - (means.T * event_weights) @ means
        return ((X[self.events] - means).T * event_weights).sum(axis=1), information

    def score_residuals(self, X: Array, risk: Array) -> Array:
        """Each row's share of the gradient, as (rows, columns). Lin and Wei's (1989) robust variance adds them up."""
        means = self.means(X, risk)
        residuals = np.column_stack([self.expected(risk, mean) for mean in means.T]) - X * self.expected(risk)[:, None]
        among_tied = np.add.reduceat(means, self.first_tied) / np.bincount(self.tie)[:, None]
        residuals[self.events] += X[self.events] - among_tied[self.tie]
        return residuals

    def hazard(self, risk: Array, times: Array) -> Array:
        """The cumulative hazard of a patient whose risk is 0, which steps up at each event."""
        return stepped(self.times, np.cumsum(1 / self.sums(_relative(risk))), times)

    def baseline(self, risk: Array) -> Baseline:
        """That hazard in straight pieces of equal events. As steps, a year that chanced to have none would get 0%."""
        pieces = max(1, math.isqrt(len(self.times)))
        corners = np.unique(np.r_[0, self.times[np.arange(1, pieces) * len(self.times) // pieces - 1]])
        hazard = self.hazard(risk, corners)
        # The last piece runs to the end of follow-up, at its events over its time at risk.
        beyond = (self.followed - corners[-1]).clip(0)
        rate = ratio((self.times > corners[-1]).sum(), _relative(risk) @ beyond, 0)
        return Baseline(np.r_[corners, corners[-1] + beyond.max()], np.r_[hazard, hazard[-1] + rate * beyond.max()])


def _relative(risk: Array) -> Array:
    return np.exp(np.clip(risk, -MOST_RISK, MOST_RISK, dtype=float))
