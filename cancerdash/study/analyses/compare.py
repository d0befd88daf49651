"""The difference between two sets of predictions for the same patients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cancerdash.data.splits import Split
from cancerdash.errors import InputError, unknown
from cancerdash.metrics.score import Score
from cancerdash.study import engine
from cancerdash.study.executors.base import Processes
from cancerdash.study.intervals import HeldOut, paired_difference
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study


def same_patients(first: Study, second: Study) -> bool:
    """Whether the rows are the same, in the same order and with the same outcomes. The columns may differ."""
    one, other = first.cohort, second.cohort
    same_outcome = one.outcome.to_data() == other.outcome.to_data() and np.array_equal(one.outcome.y, other.outcome.y)
    if not same_outcome or (one.ids and other.ids):
        return same_outcome and one.ids == other.ids
    # Two files that are sorted by class have the same outcomes too, so a column that both have must agree.
    shared = next((name for name in one.columns.names if name in other.columns.position), None)
    if shared is None:
        return True
    own, others = (each.values[:, each.columns.position[shared]] for each in (one, other))
    return np.allclose(own, others, equal_nan=True)


def compare(first: Study, second: Study, names: tuple[str, str] | None = None) -> dict[str, Score]:
    """The paired difference between two studies of the same patients.

    Args:
        first: The study to compare with.
        second: The study whose gain is wanted.
        names: A model of each. By default they are the best of each.

    Returns:
        For each metric, the second's score less the first's, with its 95% interval.
    """
    if not same_patients(first, second):
        raise InputError("The studies are not of the same patients and outcome, so their scores cannot be paired.")
    one, other = names or (first.best, second.best)
    wider = max(first.resampling, second.resampling, key=lambda resampling: resampling.inflation)
    return paired_difference(wider, first.repeats(one), second.repeats(other))


def clinic_predictions(study: Study, columns: Sequence[str]) -> list[HeldOut]:
    """What the clinic already has, for the study's held-out rows: one column as a score, or a plain model of several.

    The model is validated on the study's own splits. A score needs no training, only a scale, and gets one for all
    rows: a scale from each fold would blur its ranking, and so favour the study's model.
    """
    cohort = study.cohort
    for name in set(columns) - cohort.columns.position.keys():
        raise unknown("column", name, cohort.columns.names)
    positions = [cohort.columns.position[name] for name in columns]
    few = replace(cohort, values=cohort.values[:, positions], columns=cohort.columns.take(positions))
    model, everyone = cohort.outcome.plain_model, np.arange(len(cohort))
    is_score = len(columns) == 1 and not few.columns.levels
    few = replace(few, columns=replace(few.columns, counts=False))
    recipe = Recipe(prepare="standardize", select=(), models=model, tune=(), seed=study.recipe.seed)
    plain = engine.run(few, recipe, [Split(everyone, everyone)] if is_score else study.splits, executor=Processes(1))
    if not is_score:
        return plain.repeats(model)
    return [HeldOut(rows, plain.once_each(model).predictions[rows]) for rows, _ in study.repeats(study.best)]
