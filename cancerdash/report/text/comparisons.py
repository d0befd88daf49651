"""Comparisons and permutation tests in words and rows."""

from collections.abc import Mapping

from cancerdash.metrics.score import Metric, Score
from cancerdash.outcomes.base import Outcome
from cancerdash.report.text import gains
from cancerdash.report.text.answer import signed
from cancerdash.report.text.external import *  # noqa: F403
from cancerdash.report.text.tables import Rows
from cancerdash.study.analyses.gains import from_tuning
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.study import Study
from cancerdash.words import count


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
    least = "" if test.as_good else " It cannot be lower with so few."
    return (
        f"With the outcomes shuffled, {test.as_good:,} of {count(len(test.shuffled), 'run')} of the whole recipe "
        f"reached the best model's {metric.label} of {metric.show(test.observed)}: p = {test.p_value:.2g}.{least}"
    )
