"""A study in words. Each sentence is derived from the splits and groups that it really has."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.metrics.score import Metric
from cancerdash.report.text import tables
from cancerdash.words import listing, quoted

if TYPE_CHECKING:
    from cancerdash.study.study import Study


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def in_sentence(metric: Metric) -> str:
    """A metric's label in the middle of a sentence, where only names keep their capital."""
    return metric.label.replace("Accuracy", "accuracy").replace("Balanced", "balanced")


def about_cohort(cohort: Cohort) -> str:
    return f"{cohort.input.size(cohort.values.shape, len(np.unique(cohort.groups)))}. {cohort.outcome.sentence()}"


def answer(study: "Study") -> str:
    """The headline: the gain over any forced columns, the best model's scores, and whatever could undo them."""
    gain, doubts = added_value(study), reservations(study)
    metrics = study.cohort.outcome.headline[: 1 if gain or doubts else 2]
    return joined(gain, _scores(study, metrics), *doubts)


def _scores(study: "Study", metrics: Sequence[str]) -> str:
    """They are corrected for the model's being picked, and stand beside their baselines."""
    outcome, overall = study.cohort.outcome, study.summary.overall
    baseline, parts = study.baseline, []
    for name in metrics:
        metric = outcome.metrics[name]
        against = f" against a baseline of {metric.show(baseline[name])}" if name in baseline else ""
        parts.append(f"{in_sentence(metric)} {metric.show_score(overall[name])}{against}")
    model, several = study.labels[study.best], len(study.summary.models) > 1
    if overall[outcome.ranking_metric].low > baseline[outcome.ranking_metric]:
        return f"{model} {'did best, with' if several else 'reached'} {', and '.join(parts)}."
    subject = "No model clearly beats guessing; the best" if several else "It may be guessing"
    return f"{subject}: {model}, with {', and '.join(parts)}."


def added_value(study: "Study") -> str:
    if not (added := study.appraisal.added_value):
        return ""
    ranking = study.cohort.outcome.ranking_metric
    metric, gain = study.cohort.outcome.metrics[ranking], added.gain[ranking]
    verdict = "add to" if gain.low > 0 else "do worse than" if gain.high < 0 else "add nothing clear to"
    return (
        f"The other features {verdict} {quoted(study.recipe.force or ())}: the gain in {metric.label} is "
        f"{tables.difference(metric, gain)}."
    )


def reservations(study: "Study") -> list[str]:
    """The score without a column that carries most of the skill, and with the protections that the user undid."""
    cohort, appraisal, ranking = study.cohort, study.appraisal, study.cohort.outcome.ranking_metric
    metric, said = cohort.outcome.metrics[ranking], []
    if appraisal.protected:
        undone, restored = [], []
        if splits_groups(study):
            undone.append(f"{_undone_grouping(cohort)} are on both sides of the splits")
            restored.append("those kept together")
        if kept := cohort.kept_against_advice:
            undone.append(f"the model was given {quoted(kept)} against advice")
            restored.append(f"{quoted(kept)} left out")
        score = appraisal.protected[ranking]
        result = (
            "no model can be trained" if np.isnan(score.value) else f"the {metric.label} is {metric.show_score(score)}"
        )
        if undone:
            said.append(f"But {listing(undone)}: with {listing(restored)}, {result}.")
    if appraisal.dominant and (appraisal.dominant.column,) != cohort.kept_against_advice:
        said.append(
            f"Much of the skill rests on “{appraisal.dominant.column}”: without it, the {metric.label} is "
            f"{metric.show_score(appraisal.dominant.without[ranking])}."
        )
    return said


def _undone_grouping(cohort: Cohort) -> str:
    rows = f"one patient's {cohort.input.noun}s"
    if not cohort.roles.split_copies:
        return rows
    return "copies" if cohort.roles.patient else f"copies or {rows}"


def how_measured(study: "Study") -> str:
    cohort, models = study.cohort, len(study.summary.models)
    known_patients = cohort.roles.patient and not splits_groups(study)
    whom = "patients" if known_patients else f"{cohort.input.noun}s"
    said = [f"Scores are on held-out {whom}, by {study.design}, with 95% intervals."]
    if models > 1:
        said.append(f"They are corrected for the luck of picking the best of {models} models.")
    if study.appraisal.heterogeneity:
        said.append("The intervals allow for the differences between sites.")
    return " ".join(said)


def splits_groups(study: "Study") -> bool:
    """Whether rows that belong together, as one patient's or as copies, are on both sides of some split."""
    cohort = study.cohort
    groups = cohort.groups if cohort.protected_groups is None else cohort.protected_groups
    return any(np.isin(groups[split.test], groups[split.train]).any() for split in study.splits)


def grouping(study: "Study") -> str:
    """What the splits kept together."""
    cohort = study.cohort
    noun, grouped = cohort.input.noun, len(np.unique(cohort.groups)) < len(cohort)
    if cohort.roles.split_copies or splits_groups(study):
        return f"At the author's request, {_undone_grouping(cohort)} could fall on both sides of a split."
    if cohort.roles.patient:
        if grouped:
            return f"Each patient's {noun}s (by “{cohort.roles.patient}”), and any copies, stayed on one side."
        return f"No two {noun}s shared a “{cohort.roles.patient}”, so each was taken to be a different patient."
    unknown = f"The data did not say whose each {noun} was, so one patient's {noun}s may have been on both sides."
    return f"{unknown} Copies and look-alikes stayed on one side." if grouped else unknown


def resampled_units(cohort: Cohort) -> str:
    if cohort.roles.patient:
        return "patients"
    return f"{'groups of ' if len(np.unique(cohort.groups)) < len(cohort) else ''}{cohort.input.noun}s"


def pipeline(study: "Study") -> str:
    steps = [step.label for step in study.recipe.shared_steps]
    return " → ".join([*steps, listing(study.labels.values())])


def problems(study: "Study") -> list[str]:
    """What went wrong or was adapted along the way."""
    return [*(f"{study.labels[name]} failed. {why}" for name, why in study.failed.items()), *study.notes]


def cautions(study: "Study") -> list[str]:
    """What must be read together with the score."""
    said = [*study.caveats, *(finding.message for finding in study.cohort.findings if finding.caution)]
    if dominant := study.appraisal.dominant:
        said.append(f"Check that “{dominant.column}” is known before the outcome is. If it is not, leave it out.")
    return said
