"""A study in words. Each sentence is derived from the splits and groups that it really has."""

from typing import TYPE_CHECKING

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.metrics.score import Metric
from cancerdash.words import listing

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
    """The result in one sentence: the best model's scores, corrected for its being picked, beside their baselines."""
    outcome, overall = study.cohort.outcome, study.summary.overall
    baseline = outcome.baseline()
    parts = []
    for name in outcome.headline[:2]:
        metric = outcome.metrics[name]
        against = f" against a baseline of {metric.show(baseline[name])}" if name in baseline else ""
        parts.append(f"{in_sentence(metric)} {metric.show_score(overall[name])}{against}")
    model = study.labels[study.best]
    if overall[outcome.ranking_metric].low > baseline[outcome.ranking_metric]:
        return f"{model} {'did best, with' if len(study.summary.models) > 1 else 'reached'} {', and '.join(parts)}."
    subject = "No model clearly beats guessing; the best" if len(study.summary.models) > 1 else "It may be guessing"
    return f"{subject}: {model}, with {', and '.join(parts)}."


def how_measured(study: "Study") -> str:
    cohort, models = study.cohort, len(study.summary.models)
    known_patients = cohort.roles.patient and not splits_groups(study)
    whom = "patients" if known_patients else f"{cohort.input.noun}s"
    said = [f"Scores are on held-out {whom}, from {study.recipe.validation}, with 95% intervals."]
    if models > 1:
        said.append(f"They are corrected for picking the best of {models} models, so they can be below its own.")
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
    if splits_groups(study):
        return f"One patient's {noun}s, or copies, could fall on both sides of a split."
    if cohort.roles.patient:
        if grouped:
            return f"Each patient's {noun}s (by “{cohort.roles.patient}”), and any copies, stayed on one side."
        return f"Each {noun} was a different patient, by “{cohort.roles.patient}”."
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
    return [*study.caveats, *(finding.message for finding in study.cohort.findings if finding.caution)]
