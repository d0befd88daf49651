"""How long a recipe's searches will take, judged by timing a few trials on a sample of the rows."""

import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import hold_out
from cancerdash.errors import InputError
from cancerdash.methods.base import fit
from cancerdash.methods.catalogue import Step
from cancerdash.methods.chain import Keep
from cancerdash.methods.search.tune import INNER_FOLDS, Choice
from cancerdash.progress import listening
from cancerdash.study.folds.features import Features
from cancerdash.study.recipe import Recipe
from cancerdash.words import duration

LIVE_SECONDS = 30
MOST_ROWS, MOST_CELLS = 1_000, 100_000  # of a sample; the time for more is taken to grow in proportion
FILTER_KEEPS = 100


def warning(cohort: Cohort, recipe: Recipe) -> str:
    """What to say before a search that is too large to watch; nothing for any other."""
    seconds = search_seconds(cohort, recipe)
    return f"The search will take roughly {duration(seconds)} on this computer." if seconds > LIVE_SECONDS else ""


def remedy(cohort: Cohort, recipe: Recipe) -> str:
    if filtered := with_filter(cohort, recipe):
        return f"A quick filter as the first selection step, such as {filtered.steps('select')[0]}, would shorten it."
    return "Fewer folds, repeats or trials would shorten it."


def with_filter(cohort: Cohort, recipe: Recipe) -> Recipe | None:
    """The recipe with a quick filter before its other selection, if the table is wide enough for that to help."""
    step = f"{cohort.outcome.quick_filter}:k={FILTER_KEEPS}"
    if len(cohort.columns) <= FILTER_KEEPS or step in (recipe.select or ()):
        return None
    return recipe.changed(select=(step, *(recipe.select or ())))


def search_seconds(cohort: Cohort, recipe: Recipe) -> float:
    """For all folds on all cores. Images give 0, as even one trial on them takes too long to wait for."""
    recipe = recipe.for_cohort(cohort)
    if recipe.variants:
        return sum(search_seconds(cohort, variant) for variant in recipe.variants.values())
    if not len(cohort.columns) or not (recipe.tune or any(map(_searches, recipe.shared_steps))):
        return 0
    share, rows = MOST_ROWS / len(cohort), np.arange(len(cohort))
    if share < 1:
        rows = hold_out(cohort.outcome.strata, rows, share, np.random.default_rng(0)).test
    with threadpool_limits(1), listening(None), warnings.catch_warnings(action="ignore"):
        one_fold = _one_fold(cohort.take(rows), recipe, len(cohort) / len(rows))
    return one_fold * -(-(len(recipe.splits(cohort)) + 1) // cpu_count())


def _one_fold(sample: Cohort, recipe: Recipe, more_rows: float) -> float:
    features = Features(sample.values, sample.columns, sample.outcome.strata, sample.groups, recipe.encoding)
    y, seconds = sample.outcome.y, 0.0
    for step in recipe.shared_steps:
        features = features.suited_to(step)
        if _searches(step):
            search, half = step.method.build(step.settings, 0), np.arange(len(features.columns)) % 2 == 0
            trial = partial(search.judge(features.values, y, sample.groups), [Choice((), half.tobytes())])
            seconds += _seconds(trial) * search.trials(len(half))
            features = features.then(Keep(np.flatnonzero(half)))
        else:
            features = features.then(features.fitted_step(step, partial(_fitted, step, sample=sample)))
    for contender in recipe.contenders.values():
        step, tuner = contender.step, contender.tuner
        if tuner and len(features.columns):
            with suppress(InputError):  # the study will report it, and go on with the other models
                seconds += _tuning(step, tuner, features.suited_to(step), sample) * more_rows
    return seconds


def _tuning(step: Step, tuner: Step, features: Features, sample: Cohort) -> float:
    columns = len(features.columns)
    part = features.then(Keep(np.arange(min(columns, MOST_CELLS // len(sample)))))
    one_fit = _seconds(partial(_fitted, step, part, sample)) * columns / len(part.columns)
    dimensions = len(step.open_settings) + columns * bool(tuner.value("features"))
    return one_fit * (INNER_FOLDS - 1) * tuner.method.build(tuner.settings, 0).trials(dimensions)


def _searches(step: Step) -> bool:
    return step.method.kind == "select" and hasattr(step.method.load(), "judge")


def _fitted(step: Step, features: Features, sample: Cohort) -> Any:
    context = {"groups": sample.groups, "outcome": sample.outcome, **features.context}
    return fit(step.method.build(step.settings, 0), features.values, sample.outcome.y, **context)


def _seconds(work: Callable[[], object]) -> float:
    """The quickest of a few calls, since the first pays for imports and cold memory."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.5:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
