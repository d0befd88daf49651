"""Statistics for a time to an event.

Follow-up is one structured array, `y`. A row with neither `event` nor `competing` is censored: all that is known is
that she was free of the event until `time`. Where times tie, events come before censoring, as in R's survival package.
"""

import numpy as np

from cancerdash.arrays import Array


def follow_up(time: Array, event: Array, competing: Array | bool = False) -> Array:
    y = np.zeros(len(time), [("time", float), ("event", bool), ("competing", bool)])
    y["time"], y["event"], y["competing"] = time, event, competing
    return y


def by_cause(y: Array) -> tuple[Array, Array]:
    """Follow-up for the event and for the competing one, in each of which the other counts as censoring."""
    return follow_up(y["time"], y["event"]), follow_up(y["time"], y["competing"])


def at_risk(y: Array, times: Array) -> Array:
    """How many rows are still followed at each time."""
    return len(y) - np.searchsorted(np.sort(y["time"]), times)


def stepped(steps: Array, values: Array, times: Array, start: float = 0) -> Array:
    """A step function at `times`: `start` before the first of the sorted `steps`, and each value from its step on."""
    return np.r_[start, values][np.searchsorted(steps, times, "right")]
