"""The one engine: a cohort, a recipe and splits in, a study out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split
from cancerdash.errors import InputError
from cancerdash.methods.chain import Chain
from cancerdash.methods.portable import portable
from cancerdash.progress import DONE, emit
from cancerdash.study.executors.base import Executor, Processes
from cancerdash.study.folds.fold import Fold, announce, run_fold
from cancerdash.study.folds.plan import Plan
from cancerdash.study.intervals import Resampling
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Stages, Store
from cancerdash.study.study import Study, failures, held_out, training_scores
from cancerdash.study.summary import Summary, summarise
from cancerdash.study.validation import GivenSplits


def run(
    cohort: Cohort,
    recipe: Recipe,
    splits: Sequence[Split] | None = None,
    *,
    store: Store | None = None,
    executor: Executor | None = None,
) -> Study:
    """Validate the recipe's models on `splits`, by default the recipe's own. Stages in `store` are not run again."""
    recipe = recipe.for_cohort(cohort)
    cohort = recipe.arranged(cohort)
    validation = GivenSplits(splits) if splits else recipe.validation
    splits = validation.splits(cohort)
    store = {} if store is None else store
    plan = Plan.of(cohort, recipe, store)
    # The fit on all rows goes last, so that the first folds report early.
    *folds, final = (
        replace(fold, steps=[*plan.shared.leading_stages, *fold.steps])
        for fold in run_folds(plan, [*splits, _training_on(np.arange(len(cohort)))], store, executor or Processes())
    )
    failed = failures([*folds, final])
    worked = [name for name in plan.contenders if name not in failed]
    if not worked:
        raise InputError("No model could be trained. " + " ".join(f"{name}: {why}" for name, why in failed.items()))
    return Study(cohort, recipe, validation, splits, folds, final, summary_of(cohort, recipe, splits, folds, worked))


def summary_of(
    cohort: Cohort, recipe: Recipe, splits: Sequence[Split], folds: Sequence[Stages], models: Iterable[str]
) -> Summary:
    predictions = {name: held_out(splits, folds, name) for name in models}
    training = {name: training_scores(folds, name)[cohort.outcome.ranking_metric] for name in predictions}
    with threadpool_limits(1):
        return summarise(Resampling.of(cohort, recipe.seed), predictions, training)


def refit(study: Study, name: str) -> Chain:
    """One of the study's models, fitted to all rows. Its selections and searches are read back from the study."""
    plan = Plan.of(study.cohort, study.recipe, study.stages, [name])
    split = _training_on(np.arange(len(study.cohort)))
    # By position and not by key, since keys change with the code.
    step_keys, model_keys = plan.keys(split)
    known = dict(zip(step_keys, study.final.steps[len(plan.shared.leading) :], strict=True))
    known[model_keys[name]] = study.final.models[name]
    with threadpool_limits(1):
        return portable(Fold(plan, split, 0, known).fitted(name))


def fit_on(cohort: Cohort, recipe: Recipe, rows: Array) -> Chain:
    """The first model of a recipe whose defaults are filled in, fitted to these rows with no validation."""
    return fold_on(cohort, recipe, rows).fitted(next(iter(recipe.contenders)))


def fold_on(cohort: Cohort, recipe: Recipe, rows: Array) -> Fold:
    """A fold that learns from these rows and tests on none."""
    return Fold(Plan.of(cohort, recipe, {}), _training_on(rows), 1, {})


def run_folds(plan: Plan, splits: Sequence[Split], store: Store, executor: Executor) -> list[Stages]:
    """The stages of every split. Each fold is stored and reported as it finishes."""
    finished: dict[int, Stages] = {}
    emit(DONE, 0, len(splits))
    for position, fold in _as_finished(plan, splits, store, executor):
        finished[position] = fold
        for stage in fold.all():
            if not stage.error:  # the cause may pass, so a failure is tried again
                store[stage.key] = stage
        emit(DONE, len(finished), len(splits))
    return [finished[position] for position in range(len(splits))]


def _as_finished(plan: Plan, splits: Sequence[Split], store: Store, executor: Executor) -> Iterator[tuple[int, Stages]]:
    tasks, positions = [], []
    for position, split in enumerate(splits):
        step_keys, model_keys = plan.keys(split)
        keys = {*step_keys, *model_keys.values()}
        known = {key: stage for key in keys if (stage := store.get(key))}
        if len(known) == len(keys):
            for name, key in model_keys.items():
                announce(plan, split, position + 1, name, known[key])
            yield position, Stages([known[k] for k in step_keys], {name: known[k] for name, k in model_keys.items()})
        else:
            tasks.append((split, position + 1 if len(split.test) else 0, known))
            positions.append(position)
    if tasks:
        plan.import_methods()
        for task, fold in executor.map(partial(run_fold, plan), tasks):
            yield positions[task], fold


def _training_on(rows: Array) -> Split:
    return Split(rows, np.arange(0))
