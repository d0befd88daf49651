"""Validations, comparisons and permutation tests in words and rows."""

from collections.abc import Mapping

from cancerdash.metrics.score import Metric, Score
from cancerdash.model.external_validation import ExternalValidation
from cancerdash.outcomes.base import Outcome
from cancerdash.report.text import gains
from cancerdash.report.text.answer import signed
from cancerdash.report.text.tables import Rows
from cancerdash.study.analyses.gains import from_tuning
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study
from cancerdash.words import count

CALIBRATION = (
    "A slope of 1 and an intercept of 0 are perfect. A slope below 1 means that the probabilities are too extreme; "
    "an intercept above 0, that they are too low."
)


def about_validation(validation: ExternalValidation) -> str:
    outcome = validation.outcome
    name = outcome.ranking_metric
    metric, rows = outcome.metrics[name], count(len(validation.scored), "row")
    return (
        f"On {rows} of “{validation.external.name}”, the {metric.label} is {metric.show_score(validation.scores[name])}"
        f", against {metric.show(validation.model.scores[name].value)} in development and 0.5 for guessing."
    )


def validation_scores(validation: ExternalValidation) -> Rows:
    outcome, baseline = validation.outcome, validation.outcome.baseline()
    return [
        {
            "Metric": metric.label,
            "This cohort": metric.show_score(validation.scores[name]),
            "In development": metric.show_score(validation.model.scores[name]),
            "Baseline": metric.show(baseline[name]) if name in baseline else "",
        }
        for name, metric in {name: outcome.metrics[name] for name in (*outcome.headline, *outcome.metrics)}.items()
    ]


def calibration(validation: ExternalValidation) -> Rows:
    return [
        {
            "Probability of": label,
            "Slope": signed(slope, digits=2).replace("+", ""),
            "Intercept": signed(shift, digits=2),
        }
        for label, (slope, shift) in validation.calibration.items()
    ]


def subgroups(validation: ExternalValidation, column: str) -> Rows:
    shown = {name: validation.outcome.metrics[name] for name in validation.outcome.headline}
    return [
        {"Subgroup": each.label, "Rows": f"{each.rows:,}"}
        | {m.label: m.show_score(each.scores[name]) if each.scores else "–" for name, m in shown.items()}
        for each in validation.subgroups(column)
    ]


def shifts(validation: ExternalValidation) -> Rows:
    return [
        {"Column": name, "Shift, in standard deviations": f"{shift:+.2f}".replace("-", "−")}
        for name, shift in validation.shifts.items()
    ]


def side_by_side(
    outcome: Outcome, sides: Mapping[str, Mapping[str, Score]], difference: Mapping[str, Score] | None
) -> Rows:
    return [
        {"Metric": outcome.metrics[name].label}
        | {side: outcome.metrics[name].show_score(scores[name]) for side, scores in sides.items()}
        | ({"Difference": _difference(outcome.metrics[name], difference[name])} if difference else {})
        for name in dict.fromkeys((*outcome.headline, "brier"))
    ]


def verdict(outcome: Outcome, difference: Mapping[str, Score], ours: str, theirs: str) -> str:
    """For a difference of `ours` less `theirs`."""
    metric, score = outcome.metrics[outcome.ranking_metric], difference[outcome.ranking_metric]
    said = "is better than" if score.low > 0 else "is worse than" if score.high < 0 else "cannot be told apart from"
    return f"{ours} {said} {theirs}: the difference in {metric.label} is {_difference(metric, score)}."


def _difference(metric: Metric, score: Score) -> str:
    return f"{signed(score, 100, 1)} points" if metric.percent else signed(score)


def about_tuning(study: Study) -> str:
    tuned = from_tuning(study)
    return gains.verdict(tuned, study.cohort.outcome, "tuning", "the plain models") if tuned else ""


def about_permutations(test: PermutationTest, outcome: Outcome) -> str:
    metric = outcome.metrics[test.metric]
    least = " It cannot be lower with so few." * (test.as_good == 0)
    return (
        f"With the outcomes shuffled, {test.as_good:,} of {count(len(test.shuffled), 'run')} of the whole recipe "
        f"reached the best model's {metric.label} of {metric.show(test.observed)}: p = {test.p_value:.2g}.{least}"
    )
