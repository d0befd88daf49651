"""Made-up follow-up."""

from dataclasses import replace

import numpy as np

from cancerdash.metrics.survival import follow_up
from cancerdash.outcomes.survival import TimeToEvent
from tests import cohorts


def outcome_of(y, unit="years", **described):
    return TimeToEvent.of("event", y, unit, time_name="time", endpoint="recurrence", coding=("0", "1"), **described)


def followed(risk, rng):
    """Exponential times with these log hazard ratios, censored evenly over ten years."""
    comes, lost = rng.exponential(6 * np.exp(-risk)), rng.uniform(0, 10, len(risk))
    return follow_up(np.minimum(comes, lost), comes <= lost)


def cohort(seed=0, rows=90, columns=6, signal=0.5, messy=True):
    """Normal noise whose first three columns each raise the log hazard by `signal`."""
    table = cohorts.table(rows, columns, signal=0, seed=seed, messy=messy)
    risk = signal * np.nansum(table.values[:, :3], axis=1)
    return replace(table, outcome=outcome_of(followed(risk, np.random.default_rng([seed, 1]))))
