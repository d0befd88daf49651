"""Scores of predicted risks, for many weightings of the rows at once. `weights` is always (rows, draws).

A censored patient is scored only while she is in view. Those still in view stand in for her afterwards, each weighted
by the inverse of the chance of being so (Graf et al. 1999; Uno et al. 2007 and 2011).

A patient who has had a competing event is known never to have the event. She stays in view for good, and counts as
free of it (Gerds, Scheike and Andersen 2012; Wolbers et al. 2009 and 2014).
"""

import math
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.metrics.classification import auc, ratio, weight_below
from cancerdash.metrics.score import Metric
from cancerdash.metrics.survival.curves import still_followed

METRICS = {
    "c_index": Metric(
        "C-index", "Harrell's C: how often, of two patients, the one with the earlier event had the higher risk."
    ),
    "uno_c": Metric(
        "Uno's C", "The C-index, reweighted so that it does not depend on how long patients were followed."
    ),
    "time_auc": Metric(
        "AUC over time",
        "How well the risk parts those who have had the event from those still free, averaged over time.",
    ),
    "brier": Metric("Brier score", "The squared error of the predicted chances, averaged over time. Lower is better."),
    "brier_skill": Metric(
        "Brier skill",
        "The share of error saved over giving everyone the cohort's own curve. Guessing gives 0.",
        percent=True,
        bounds=(-math.inf, 1),
    ),
}
AT_ONCE = 400  # up to this many rows, every pair is compared in one matrix


class Pairs(NamedTuple):
    """For each event, as (events, draws): the weight of its pairs with later patients, and of those ranked rightly."""

    times: Array
    comparable: Array
    concordant: Array

    def share(self, ipcw: Array | None = None) -> Array:
        ipcw = np.ones(len(self.times)) if ipcw is None else ipcw
        return ratio(ipcw @ self.concordant, ipcw @ self.comparable)


def pairs(y: Array, risk: Array, weights: Array) -> Pairs:
    """Harrell's pairs: each event with all who outlasted it, and with all who had a competing event at any time."""
    turn = np.where(y["competing"], 2 * len(y), _turns(y))
    return _pairs_with_later(y, turn, risk, weights, weights)


def _turns(y: Array) -> Array:
    """The order in which rows leave. Two events at one time are no pair; an event and a censoring at one time are."""
    return 2 * np.unique(y["time"], return_inverse=True)[1] + ~y["event"]


def _pairs_with_later(y: Array, turn: Array, risk: Array, weights: Array, as_partner: Array) -> Pairs:
    """Each event's pairs with the rows of a later `turn`, which have the weights `as_partner`. Ties count half."""
    order = np.argsort(turn, kind="stable")
    turn, event, partners = turn[order], y["event"][order], as_partner[order]
    own, later = weights[order[event]], weight_below(-turn, partners, -turn[event] - 0.5)
    return Pairs(y["time"][order][event], own * later, own * _later_and_lower(turn, risk[order], event, partners))


def _later_and_lower(turn: Array, risk: Array, event: Array, weights: Array) -> Array:
    """For each event, the weight of the rows with a later turn and a lower risk. Halving keeps it n log n."""
    if turn[0] == turn[-1] or not event.any():
        return np.zeros((event.sum(), weights.shape[1]))
    if len(turn) <= AT_ONCE:
        return ((turn[event, None] < turn) * (np.sign(risk[event, None] - risk) + 1) / 2) @ weights
    middle = turn[len(turn) // 2]
    cut = np.searchsorted(turn, middle) or np.searchsorted(turn, middle, "right")
    early, late = (_later_and_lower(turn[h], risk[h], event[h], weights[h]) for h in (slice(cut), slice(cut, None)))
    return np.vstack([early + weight_below(risk[cut:], weights[cut:], risk[:cut][event[:cut]]), late])


def uno_c(y: Array, risk: Array, weights: Array, until: float, harrells: Pairs) -> Array:
    """Uno's C for the events up to a time, as (draws,): a pair is weighted by the inverse chance of being seen."""

    def inverse(times: Array) -> Array:
        return ratio(times <= until, still_followed(y, times, before=True), 0)

    if not y["competing"].any():
        return harrells.share(inverse(harrells.times) ** 2)
    # A partner who had the competing event earlier needed to stay in view only until then.
    turn, ended = _turns(y), y["event"] | y["competing"]
    as_partner = weights * (y["competing"] * inverse(y["time"]))[:, None]
    later = _pairs_with_later(y, turn, risk, weights, weights)
    earlier = _pairs_with_later(y[ended], -turn[ended], risk[ended], weights[ended], as_partner[ended])
    both = Pairs(*map(np.concatenate, zip(later, earlier, strict=True)))
    return both.share(np.r_[inverse(later.times) ** 2, inverse(earlier.times)])


def known_by(y: Array, times: Array) -> tuple[Array, Array]:
    """Who has had the event by each time, and how many patients each row stands for then, both as (times, rows)."""
    followed = y["time"] > times[:, None]
    ended = (y["event"] | y["competing"]) & ~followed
    in_view = np.where(ended, still_followed(y, y["time"], before=True), still_followed(y, times)[:, None])
    return y["event"] & ended, ratio(ended | followed, in_view, 0)


def over_time(y: Array, risk: Array, survival: Array, times: Array, weights: Array) -> dict[str, Array]:
    """AUC, Brier score and the cohort's curve's Brier score as (times, draws), for (rows, times) `survival`."""
    happened, ipcw = known_by(y, times)
    ipcw[times >= y["time"].max()] = 0  # nobody is left to compare with
    total = ipcw @ weights
    share = ratio((ipcw * happened) @ weights, total)
    # With a competing event, who is at higher risk depends on the time.
    markers = -survival.T if y["competing"].any() else [risk] * len(times)
    areas = [auc(now, marker, weights, own) for now, marker, own in zip(happened, markers, ipcw, strict=True)]
    return {
        "time_auc": np.array(areas),
        "brier": ratio((ipcw * (survival.T - ~happened) ** 2) @ weights, total),
        "brier_baseline": share * (1 - share),
    }


def measure(y: Array, risk: Array, survival: Array, times: Array, weights: Array) -> dict[str, Array]:
    """Every metric as (draws,). Those that are means over `times` also stand under `name@0`, `name@1`… for each."""
    ranked = pairs(y, risk, weights)
    scores = {"c_index": ranked.share(), "uno_c": uno_c(y, risk, weights, times[-1], ranked)}
    for name, values in over_time(y, risk, survival, times, weights).items():
        scores[name] = ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))
        scores |= {f"{name}@{position}": each for position, each in enumerate(values)}
    return scores | {"brier_skill": 1 - ratio(scores["brier"], scores["brier_baseline"])}
