"""Comparisons and permutation tests in words and rows."""

from collections.abc import Mapping

import numpy as np

from cancerdash.metrics.score import Score
from cancerdash.outcomes.base import Outcome
from cancerdash.report.text import gains, tables
from cancerdash.report.text.external import *  # noqa: F403
from cancerdash.report.text.tables import Rows, TitledTable
from cancerdash.study.analyses.gains import from_tuning
from cancerdash.study.analyses.permutation import PermutationTest
from cancerdash.study.appraisal import AddedValue
from cancerdash.study.study import Study
from cancerdash.words import count, listing


def side_by_side(
    outcome: Outcome, sides: Mapping[str, Mapping[str, Score]], difference: Mapping[str, Score] | None
) -> Rows:
    return [
        {"Metric": outcome.metrics[name].label}
        | {side: outcome.metrics[name].show_score(scores[name]) for side, scores in sides.items()}
        | ({"Difference": tables.difference(outcome.metrics[name], difference[name])} if difference else {})
        for name in dict.fromkeys((*outcome.headline, "brier"))
    ]


def verdict(outcome: Outcome, difference: Mapping[str, Score], ours: str, theirs: str) -> str:
    """For a difference of `ours` less `theirs`."""
    metric, score = outcome.metrics[outcome.ranking_metric], difference[outcome.ranking_metric]
    said = "is better than" if score.low > 0 else "is worse than" if score.high < 0 else "cannot be told apart from"
    return f"{ours} {said} {theirs}: the difference in {metric.label} is {tables.difference(metric, score)}."


def against_forced(study: Study, added: AddedValue) -> TitledTable:
    rival = study.labels.get(added.model) or "a plain regression"
    sides = {"With the other features": study.summary.models[study.best], "Forced columns alone": added.forced_alone}
    note = (
        f"The model with the other features is {study.labels[study.best]}. On the forced columns {rival} did best. "
        "Both met the same splits, so the differences are paired. Brackets hold 95% intervals."
    )
    return TitledTable(side_by_side(study.cohort.outcome, sides, added.gain), "What the other features add", note)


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


def hold_out_the_same(study: Study, other: Study) -> bool:
    """Whether two studies of one cohort scored the same rows, so that a difference between them is paired."""
    return np.array_equal(study.once_each(study.best).rows, other.once_each(other.best).rows)


def about_pairing(study: Study, other: Study) -> str:
    """For two studies of the same rows."""
    whom = f"{study.cohort.input.noun}s"
    if not hold_out_the_same(study, other):
        return (
            f"The studies held out different {whom}, so the difference is not paired, and part of it is the luck of "
            "who was held out. Brackets hold 95% intervals."
        )
    tests = [[split.test.tolist() for split in each.splits] for each in (study, other)]
    splits = "the same splits" if tests[0] == tests[1] else "different splits"
    said = f"The difference is paired: both scored the same {whom}, on {splits}. Brackets hold 95% intervals."
    return f"{said} That of the difference holds for these sites only." if study.recipe.validate_by else said


def what_differs(study: Study, other: Study) -> TitledTable | str:
    ours, theirs = _options(study), _options(other)
    rows = [
        {"Option": name, "This study": ours.get(name, "none"), "The other": theirs.get(name, "none")}
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    if rows:
        return TitledTable(rows, "What differs between the studies")
    if study.cohort.fingerprint != other.cohort.fingerprint:
        return "The studies have the same options, but the values in their data differ."
    return "The studies have the same data and the same options."


def _options(study: Study) -> dict[str, str]:
    cohort = study.cohort
    given = {"data": cohort.name, "size": cohort.input.size(cohort.values.shape, len(np.unique(cohort.groups)))}
    for options in (cohort.layout, cohort.roles, study.recipe):
        given |= options.model_dump(exclude_none=True)
    return {name.replace("_", " ").capitalize(): text for name, value in given.items() if (text := _shown(value))}


def _shown(value: object) -> str:
    match value:
        case dict():
            return listing((f"{old} → {new}" for old, new in value.items()), 20)
        case tuple():
            return listing(value, 20)
        case bool():
            return "yes" if value else ""
    return str(value)
