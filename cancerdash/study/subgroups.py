"""Scores within parts of a cohort, and how far they differ between sites."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel
from scipy.special import expit, logit, stdtrit

from cancerdash.arrays import Array
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.metrics.usefulness import slope_and_intercept
from cancerdash.study.intervals import HeldOut, Resampling, paired_difference

MOST_SUBGROUPS, FEWEST_ROWS = 12, 10
Z = 1.96


class Subgroup(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    """One site's or subgroup's results. Where it has too few rows or only one outcome, it has no scores."""

    rows: int
    events: int  # rows with the event, or of the last class
    scores: dict[str, Score] = {}
    slope: Score | None = None  # of calibration, for an outcome with two answers; 1 is perfect
    intercept: Score | None = None  # 0 is perfect, and above it the probabilities are too low


class Heterogeneity(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    """A random-effects meta-analysis of the sites' ranking metric, on the logit scale (Debray et al. 2017)."""

    sites: int  # that have a score
    pooled: Score
    i_squared: float  # the share of the spread between sites that is more than chance
    new_site: Score | None  # where a further site's true score may lie. It takes three sites.


def subgroup_rows(table: Table, column: str) -> dict[str, Array]:
    """The rows of each value of a column or, where it has many numbers, of each third."""
    codes, labels = table.categories(column)
    if len(labels) > MOST_SUBGROUPS and column in table.columns.levels:
        raise InputError(
            f"“{column}” has {len(labels):,} values. Choose one with at most {MOST_SUBGROUPS}.", "subgroup"
        )
    if len(labels) > MOST_SUBGROUPS:
        values = table[column]
        cuts = np.unique(np.nanquantile(values, [1 / 3, 2 / 3], method="lower"))
        middle = [f"over {cuts[0]:g}, up to {cut:g}" for cut in cuts[1:]]
        labels = [f"up to {cuts[0]:g}", *middle, f"over {cuts[-1]:g}"]
        codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    named = [*enumerate(labels), (-1, "missing")]
    return {label: rows for code, label in named if len(rows := np.flatnonzero(codes == code))}


def scores_within(
    parts: Mapping[str, Array], resampling: Resampling, held_out: HeldOut, rival: HeldOut | None = None
) -> dict[str, Subgroup]:
    """For each named set of rows, the scores of those of them that were held out.

    With a `rival`'s predictions for the same rows, the scores are the gains over those.
    """
    found = {}
    for label, rows in parts.items():
        if (inside := np.isin(held_out.rows, rows)).any():
            against = rival.predictions[inside] if rival else None
            found[label] = _subgroup(resampling, held_out.rows[inside], held_out.predictions[inside], against)
    return found


def _subgroup(resampling: Resampling, rows: Array, predictions: Array, rival: Array | None) -> Subgroup:
    outcome, groups, estimand = resampling.outcome.take(rows), resampling.groups[rows], resampling.outcome.estimand
    counted = Subgroup(rows=len(rows), events=int((outcome.strata == resampling.outcome.strata.max()).sum()))
    if len(rows) < FEWEST_ROWS or not outcome.is_scorable:
        return counted
    within, everyone = replace(resampling, outcome=outcome, groups=groups), np.arange(len(rows))
    if rival is not None:
        gains = paired_difference(within, [HeldOut(everyone, rival)], [HeldOut(everyone, predictions)])
        return counted.model_copy(update={"scores": gains})
    scores = within.scores([HeldOut(everyone, predictions)])
    found: dict[str, object] = {"scores": {metric: scores[metric] for metric in outcome.metrics}}
    if len(estimand.labels) == 2:
        (truth, weights), probability = estimand.truth(rows), estimand.probability(predictions)[:, 1]
        found["slope"], found["intercept"] = slope_and_intercept(truth == 1, probability, weights, groups)
    return counted.model_copy(update=found)


def heterogeneity(scores: Sequence[Score]) -> Heterogeneity | None:
    """Of scores between 0 and 1. The intervals are Hartung and Knapp's, never narrower than the plain ones."""
    ends = logit(np.clip([(score.value, score.low, score.high) for score in scores], 0.005, 0.995)).reshape(-1, 3)
    values, low, high = ends[ends[:, 2] > ends[:, 1]].T
    if (sites := len(values)) < 2:
        return None
    variances = ((high - low) / (2 * Z)) ** 2
    between, q = between_site_variance(values, variances)
    weights = 1 / (variances + between)
    mean = np.average(values, weights=weights)
    variance = max(1, weights @ (values - mean) ** 2 / (sites - 1)) / weights.sum()

    def around_mean(freedom: int, spread: float) -> Score:
        reach = stdtrit(freedom, 0.975) * math.sqrt(spread)
        return Score(value=expit(mean), low=expit(mean - reach), high=expit(mean + reach))

    return Heterogeneity(
        sites=sites,
        pooled=around_mean(sites - 1, variance),
        i_squared=1 - (sites - 1) / max(q, sites - 1),
        new_site=around_mean(sites - 2, variance + between) if sites > 2 else None,
    )


def between_site_variance(values: Array, variances: Array) -> tuple[float, float]:
    """DerSimonian and Laird's τ², and Cochran's Q."""
    weights = 1 / variances
    q = float(weights @ (values - np.average(values, weights=weights)) ** 2)
    return max(0, (q - len(values) + 1) / (weights.sum() - weights @ weights / weights.sum())), q


def between_site_margins(sites: Collection[Subgroup]) -> dict[str, float]:
    """For each metric, how far the score of all rows may be off because these sites, and not others, took part."""
    metrics = {metric for site in sites for metric in site.scores}
    return {metric: margin for metric in metrics if (margin := _margin(sites, metric))}


def _margin(sites: Collection[Subgroup], metric: str) -> float:
    scored = [site for site in sites if metric in site.scores and site.scores[metric].high > site.scores[metric].low]
    if len(scored) < 2:
        return 0
    values, low, high = np.array([[end for _, end in site.scores[metric]] for site in scored]).T
    between, _ = between_site_variance(values, ((high - low) / (2 * Z)) ** 2)
    rows = np.array([site.rows for site in scored])
    return float(stdtrit(len(scored) - 1, 0.975) * math.sqrt(between * (rows @ rows)) / rows.sum())
