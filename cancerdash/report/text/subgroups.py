"""Scores and calibration by site and by subgroup, in sentences and tables."""

from collections.abc import Mapping

from cancerdash.metrics.score import Score
from cancerdash.metrics.usefulness import slope_and_intercept
from cancerdash.outcomes.base import Outcome
from cancerdash.report.text.tables import NONE, TitledTable, with_interval
from cancerdash.study.study import Study
from cancerdash.study.subgroups import FEWEST_ROWS, Subgroup
from cancerdash.words import count, quoted

SLOPE = "A slope of 1 is perfect. Below 1, the predictions are too extreme."
INTERCEPT = "An intercept of 0 is perfect. Above 0, the predictions are too low."


def table(study: Study, parts: Mapping[str, Subgroup], column: str) -> TitledTable:
    outcome = study.cohort.outcome
    is_calibrated = any(part.slope for part in parts.values())
    rows = []
    for label, part in parts.items():
        row = {column: label, f"{study.cohort.input.noun.capitalize()}s held out": f"{part.rows:,}"}
        row[_events(outcome)] = f"{part.events:,}"
        for name in dict.fromkeys([outcome.ranking_metric, outcome.headline[-1]]):
            metric = outcome.metrics[name]
            row[metric.label] = metric.show_score(part.scores[name]) if part.scores else NONE
        if is_calibrated:
            row |= {"Calibration slope": _number(part.slope), "Intercept": _number(part.intercept)}
        rows.append(row)
    said = ["Brackets hold 95% intervals."]
    if is_calibrated:
        said.append(f"Calibration is of the probability of “{outcome.estimand.labels[1]}”.")
    if unscored := [label for label, part in parts.items() if not part.scores]:
        said.append(f"There is no score for {quoted(unscored)}: it takes {FEWEST_ROWS} rows that differ in outcome.")
    return TitledTable(rows, f"Held-out scores by {column}", " ".join(said))


def _events(outcome: Outcome) -> str:
    return f"Of them “{outcome.labels[-1]}”" if outcome.labels else "Events"


def _number(score: Score | None) -> str:
    return with_interval(score, "z.2f") if score else NONE


def about_sites(study: Study) -> str:
    """How much the sites' scores differ. Empty unless the study was validated by site."""
    outcome, spread = study.cohort.outcome, study.appraisal.heterogeneity
    if not spread:
        return "Fewer than two sites have a score, so they cannot be compared." if study.appraisal.by_site else ""
    metric = outcome.metrics[outcome.ranking_metric]
    pooled = (
        f"Pooled over {count(spread.sites, 'site')}, the {metric.label} is {metric.show_score(spread.pooled)}, and "
        f"{spread.i_squared:.0%} of the spread between them is more than chance (I²)."
    )
    if not spread.new_site:
        return f"{pooled} It takes three sites to say what a new one may score."
    return f"{pooled} At a new site it may be {metric.show_interval(spread.new_site)} (95% prediction interval)."


def about_calibration(study: Study, name: str) -> str:
    """The slope and intercept over all held-out rows. Empty for more than two classes."""
    rows, predictions = study.once_each(name)
    estimand = study.cohort.outcome.take(rows).estimand  # at a horizon that these rows were followed to
    if len(estimand.labels) != 2:
        return ""
    (truth, weights), probability = estimand.truth(), estimand.probability(predictions)[:, 1]
    slope, intercept = slope_and_intercept(truth == 1, probability, weights, study.cohort.groups[rows])
    return (
        f"For the probability of “{estimand.labels[1]}”, the calibration slope is {_number(slope)} and the intercept "
        f"is {_number(intercept)}. {SLOPE} {INTERCEPT}"
    )
