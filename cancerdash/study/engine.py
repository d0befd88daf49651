"""The one engine: a cohort, a recipe and splits in, a study out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split
from cancerdash.errors import InputError
from cancerdash.methods.chain import Chain
from cancerdash.progress import DONE, Event, Series, emit, send
from cancerdash.study.executor import Executor, Processes
from cancerdash.study.fold import Fold, Plan, columns_after, run_fold
from cancerdash.study.intervals import Resampling
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Stage, Stages, Store, code_version, digest
from cancerdash.study.study import Study, failures, held_out
from cancerdash.study.summary import Summary, summarise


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
    splits = list(splits or recipe.splits(cohort))
    store = {} if store is None else store
    plan, _, leading = plan_for(cohort, recipe, store)
    # The fit on all rows goes last, so that the first folds report early.
    *folds, final = (
        replace(fold, steps=[*leading, *fold.steps])
        for fold in run_folds(plan, [*splits, _all_rows(cohort)], store, executor or Processes())
    )
    failed = failures([*folds, final])
    worked = [name for name in plan.contenders if name not in failed]
    if not worked:
        raise InputError("No model could be trained. " + " ".join(f"{name}: {why}" for name, why in failed.items()))
    return Study(cohort, recipe, splits, folds, final, summary_of(cohort, recipe, splits, folds, worked))


def summary_of(
    cohort: Cohort, recipe: Recipe, splits: Sequence[Split], folds: Sequence[Stages], models: Iterable[str]
) -> Summary:
    predictions = {name: held_out(splits, folds, name) for name in models}
    with threadpool_limits(1):
        return summarise(Resampling.of(cohort, recipe.seed), predictions, folds)


def refit(study: Study, name: str) -> Chain:
    """One of the study's models, fitted to all rows. Its selections and searches are read back from the study."""
    recipe = study.recipe
    plan, fitted, leading = plan_for(study.cohort, recipe, {stage.key: stage for stage in study.final.steps})
    split = _all_rows(study.cohort)
    # By position and not by key, since keys change with the code.
    step_keys, model_keys = plan.keys(split)
    known = dict(zip(step_keys, study.final.steps[len(leading) :], strict=True))
    known[model_keys[name]] = study.final.models[name]
    with threadpool_limits(1):
        chain = Fold(plan, split, 0, known).fitted(name)
    if str(plan.contenders[name].step) in plan.images:
        fitted = fitted[: len(list(takewhile(lambda step: not step.method.gives, recipe.shared_steps)))]
    return Chain([*fitted, *chain.steps], chain.model)


def plan_for(cohort: Cohort, recipe: Recipe, store: Store) -> tuple[Plan, list[Any], list[Stage]]:
    """Run the leading steps that learn nothing, once for all folds. Returns them fitted, and their stages, too."""
    steps = recipe.shared_steps
    origin, fitted, stages = digest([code_version(), cohort.fingerprint]), [], []
    images = cohort.values
    for step in steps:
        if cohort.input.kind not in step.method.learns_nothing_from:
            break
        origin = digest([origin, step])
        estimator = step.method.build(step.settings, 0).fit(cohort.values[:1])
        known = store.get(origin)
        values = known.output if known and known.output is not None else estimator.transform(cohort.values)
        cohort = replace(cohort, values=values, columns=columns_after(estimator, cohort.columns))
        images = values if cohort.input.kind == "images" else images
        # A table made from images is small and slow to make; images made from images are neither.
        store[origin] = stage = Stage(
            key=origin, width=len(cohort.columns), output=values if values.ndim == 2 else None
        )
        fitted.append(estimator)
        stages.append(stage)
    # Shrunk here, once, so that no fold copies the whole stack.
    takers = {str(step): step for step in recipe.steps("model") if images.ndim > 2 and "images" in step.method.inputs}
    own = {text: step.method.build(step.settings, 0).prepared(images) for text, step in takers.items()}
    if cohort.input.kind == "images":
        cohort = replace(cohort, values=np.empty((len(cohort), 0)))
    return Plan(cohort, origin, steps[len(fitted) :], recipe.contenders, recipe.seed, own), fitted, stages


def run_folds(plan: Plan, splits: Sequence[Split], store: Store, executor: Executor) -> list[Stages]:
    """The stages of every split. Each fold is stored and reported as it finishes."""
    finished: dict[int, Stages] = {}
    emit(DONE, 0, len(splits))
    for position, fold in _as_finished(plan, splits, store, executor):
        finished[position] = fold
        for stage in fold.all():
            if not stage.error:  # the cause may pass, so a failure is tried again
                store[stage.key] = stage
        _report(plan, splits[position], position + 1, fold)
        emit(DONE, len(finished), len(splits))
    return [finished[position] for position in range(len(splits))]


def _as_finished(plan: Plan, splits: Sequence[Split], store: Store, executor: Executor) -> Iterator[tuple[int, Stages]]:
    tasks, positions = [], []
    for position, split in enumerate(splits):
        step_keys, model_keys = plan.keys(split)
        keys = {*step_keys, *model_keys.values()}
        known = {key: stage for key in keys if (stage := store.get(key))}
        if len(known) == len(keys):
            yield position, Stages([known[k] for k in step_keys], {name: known[k] for name, k in model_keys.items()})
        else:
            tasks.append((split, position + 1 if len(split.test) else 0, known))
            positions.append(position)
    if tasks:
        for step in (*plan.steps, *(s for c in plan.contenders.values() for s in (c.step, *c.step.members))):
            step.method.load()  # once here, instead of once in every forked worker
        for task, fold in executor.map(partial(run_fold, plan), tasks):
            yield positions[task], fold


def _report(plan: Plan, split: Split, number: int, fold: Stages) -> None:
    outcome = plan.cohort.outcome.take(split.test)
    quantity = f"Held-out {outcome.metrics[outcome.ranking_metric].label}"
    for name, stage in fold.models.items():
        if stage.output is not None:
            score = float(outcome.rank(stage.output, np.ones((len(split.test), 1)))[0])
            if np.isfinite(score):
                send(Event(Series(quantity, "Fold", plan.contenders[name].label), number, score))


def _all_rows(cohort: Cohort) -> Split:
    return Split(np.arange(len(cohort)), np.arange(0))
