"""A study in words."""

from typing import TYPE_CHECKING

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.words import listing

if TYPE_CHECKING:
    from cancerdash.study.study import Study


def about_cohort(cohort: Cohort) -> str:
    return f"{cohort.input.size(cohort.values.shape, len(np.unique(cohort.groups)))}. {cohort.outcome.sentence()}"


def answer(study: "Study") -> str:
    """The result in one sentence: the best model's scores, corrected for its being picked, beside their baselines."""
    outcome, overall = study.cohort.outcome, study.summary.overall
    baseline = outcome.baseline()
    parts = []
    for name in outcome.headline[:2]:
        metric = outcome.metrics[name]
        label = metric.label.replace("Accuracy", "accuracy").replace("Balanced", "balanced")
        against = f" against a baseline of {metric.show(baseline[name])}" if name in baseline else ""
        parts.append(f"{label} {metric.show_score(overall[name])}{against}")
    model = study.labels[study.best]
    if overall[outcome.ranking_metric].low > baseline[outcome.ranking_metric]:
        return f"{model} {'did best, with' if len(study.summary.models) > 1 else 'reached'} {', and '.join(parts)}."
    subject = "No model clearly beats guessing; the best" if len(study.summary.models) > 1 else "It may be guessing"
    return f"{subject}: {model}, with {', and '.join(parts)}."


def how_measured(study: "Study") -> str:
    models = len(study.summary.models)
    picked = f" They are corrected for picking the best of {models} models, so they can be below its own." * (
        models > 1
    )
    return f"Scores are on held-out patients, from {study.recipe.validation}, with 95% intervals.{picked}"


def pipeline(study: "Study") -> str:
    steps = [step.label for step in study.recipe.shared_steps]
    return " → ".join([*steps, listing(study.labels.values())])


def problems(study: "Study") -> list[str]:
    """What went wrong or was adapted along the way."""
    return [*(f"{study.labels[name]} failed. {why}" for name, why in study.failed.items()), *study.notes]


def cautions(study: "Study") -> list[str]:
    """What must be read together with the score."""
    return [*study.caveats, *(finding.message for finding in study.cohort.findings if finding.caution)]
