"""A p-value for a whole recipe: how often it does as well once the outcomes are shuffled (Ojala and Garriga 2010)."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.outcomes.base import Outcome
from cancerdash.progress import DONE, emit, listening
from cancerdash.study.analyses import analysis
from cancerdash.study.executors.base import Executor, Processes
from cancerdash.study.folds.fold import Fold
from cancerdash.study.folds.plan import Plan
from cancerdash.study.intervals import Repeats
from cancerdash.study.study import Study, failures, held_out
from cancerdash.study.validation import Validation

MOST_PERMUTATIONS = 10_000


class PermutationTest(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    metric: str
    observed: float  # of the best model, uncorrected: each shuffled run picks its own best too
    shuffled: list[float]  # NaN where no model could be trained

    @property
    def as_good(self) -> int:
        """A run that failed counts against the study."""
        return sum(not score < self.observed - 1e-12 for score in self.shuffled)

    @property
    def p_value(self) -> float:
        return (self.as_good + 1) / (len(self.shuffled) + 1)

    def describe(self) -> dict[str, Any]:
        return {"p_value": self.p_value, "count": len(self.shuffled), **self.model_dump()}


def check_count(permutations: int) -> None:
    if not 1 <= permutations <= MOST_PERMUTATIONS:
        raise InputError(f"Ask for 1 to {MOST_PERMUTATIONS:,} permutations, not {permutations:,}.")


@analysis("permutations")
def permutation_test(study: Study, permutations: int, executor: Executor | None = None) -> PermutationTest:
    """Test a whole recipe against chance: shuffle the outcomes, and run the splits, selection and tuning again.

    Args:
        study: A finished study.
        permutations: How many shuffles to run. Each takes about as long as the study did.
        executor: Where they run. By default there is one process for each core.

    Returns:
        A test with `p_value`, the `observed` AUC or C-index, and one `shuffled` score for each run.
    """
    check_count(permutations)
    if study.caveats:
        raise InputError("This study's protocol flatters its scores on purpose, so a p-value would mean nothing.")
    plan = Plan.of(study.cohort, study.recipe, study.stages)
    plan.import_methods()
    scores: dict[int, float] = {}
    emit(DONE, 0, permutations)
    for number, score in (executor or Processes()).map(
        partial(_best_shuffled, plan, study.validation), range(permutations)
    ):
        scores[number] = score
        emit(DONE, len(scores), permutations)
    outcome = study.cohort.outcome
    return PermutationTest(
        metric=outcome.ranking_metric,
        observed=_rank(outcome, study.repeats(study.best)),
        shuffled=[scores[number] for number in range(permutations)],
    )


def _best_shuffled(plan: Plan, validation: Validation, number: int) -> float:
    cohort = plan.cohort
    rows = shuffled_rows(cohort.outcome.y, cohort.groups, np.random.default_rng([plan.seed, 2, number]))
    cohort = replace(cohort, outcome=cohort.outcome.take(rows))
    plan, splits = replace(plan, cohort=cohort), validation.splits(cohort)
    with listening(None):  # its curves are not the study's
        folds = [Fold(plan, split, 1, {}).stages() for split in splits]
    worked = plan.contenders.keys() - failures(folds).keys()
    return max((_rank(cohort.outcome, held_out(splits, folds, name)) for name in worked), default=np.nan)


def _rank(outcome: Outcome, repeats: Repeats) -> float:
    return float(np.mean([outcome.take(rows).rank(each, np.ones((len(rows), 1))) for rows, each in repeats]))


def shuffled_rows(y: Array, groups: Array, rng: np.random.Generator) -> Array:
    """For each row, the row whose outcome it gets. Patients are shuffled, since a patient's rows go together."""
    _, first, patient, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    if (y == y[first][patient]).all():
        return rng.permutation(first)[patient]
    # Such as tumour and normal tissue of each: patients with as many rows swap, and each one's rows are shuffled.
    rows = np.empty(len(y), int)
    drawn = np.lexsort((rng.random(len(y)), rng.permutation(len(sizes))[patient], sizes[patient]))
    rows[np.lexsort((patient, sizes[patient]))] = drawn
    return rows
