"""Running a study in full: the engine, and then the further runs that keep its score from misleading."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.metrics.score import Score
from cancerdash.progress import DONE, PART, Event, Series, listening, send
from cancerdash.study import engine
from cancerdash.study.appraisal import AddedValue, Appraisal, DominantColumn
from cancerdash.study.dominance import GUESSING, SHARP_FALL, SKILL_LOST, suspected_column
from cancerdash.study.effects import Effects
from cancerdash.study.executors.base import Executor
from cancerdash.study.intervals import HeldOut, paired_difference, widened_by
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Store
from cancerdash.study.study import Study
from cancerdash.study.subgroups import Subgroup, between_site_margins, heterogeneity, scores_within, subgroup_rows
from cancerdash.study.summary import Summary

CHECKED = Series("Fits to check the score", PART)

Rerun = Callable[..., Study]


def run_study(cohort: Cohort, recipe: Recipe, store: Store | None = None, executor: Executor | None = None) -> Study:
    # Before the work, since either may be refused.
    Effects(cohort, recipe.reference or ())
    if recipe.subgroup:
        rows_by(cohort, recipe.subgroup)
    study = engine.run(cohort, recipe, store=store, executor=executor)

    def rerun(cohort: Cohort, recipe: Recipe, same_splits: bool = True) -> Study:
        with listening(_count_only):
            return engine.run(cohort, recipe, study.splits if same_splits else None, executor=executor)

    with threadpool_limits(1):
        by_site = _by_site(study, study.once_each(study.best))
    ranking = cohort.outcome.ranking_metric
    appraisal = Appraisal(
        by_site=by_site,
        heterogeneity=heterogeneity([site.scores[ranking] for site in by_site.values() if site.scores]),
        by_subgroup=by_subgroup(study, recipe.subgroup) if recipe.subgroup else {},
        added_value=_added_value(study, rerun),
        dominant=_dominant(study, rerun),
        protected=_protected(study, rerun),
    )
    summary, margins = study.summary, between_site_margins(by_site.values())
    models = {name: _widened(study, scores, margins) for name, scores in summary.models.items()}
    summary = Summary(models=models, best=summary.best, overall=_widened(study, summary.overall, margins))
    return replace(study, appraisal=appraisal, summary=summary)


def _by_site(study: Study, held_out: HeldOut, rival: HeldOut | None = None) -> dict[str, Subgroup]:
    # A site's model never saw any of its rows, so its score needs no allowance for shared training rows.
    return scores_within(study.validation.sites(study.cohort), replace(study.resampling, inflation=1), held_out, rival)


def _widened(study: Study, scores: dict[str, Score], margins: dict[str, float]) -> dict[str, Score]:
    """Intervals over patients take the sites as given. Where sites differ, other sites would give other scores."""
    metrics = study.cohort.outcome.metrics
    return scores | {name: widened_by(scores[name], margin, metrics[name].bounds) for name, margin in margins.items()}


def by_subgroup(study: Study, column: str, model: str | None = None) -> dict[str, Subgroup]:
    """A model's held-out scores for each value, or each third, of any feature or annotation."""
    return scores_within(rows_by(study.cohort, column), study.resampling, study.once_each(model or study.best))


def rows_by(cohort: Cohort, column: str) -> dict[str, Array]:
    table = cohort.column(column)
    return subgroup_rows(table, table.columns.names[0])


def _count_only(event: Event) -> None:
    """The curves of a further run are not the study's."""
    if event.series == DONE:
        send(event._replace(series=CHECKED))


def _added_value(study: Study, rerun: Rerun) -> AddedValue | None:
    """The rival is the better of a regression and the study's own model, or a bend in age would pass for a gain."""
    cohort, forced = study.cohort, study.cohort.columns.forced
    if not forced or len(forced) == len(cohort.columns):
        return None
    own = study.recipe_of(study.best)
    kept = np.flatnonzero(cohort.columns.mask(forced))
    columns = replace(cohort.columns.take(kept), counts=False)
    models = list(dict.fromkeys([cohort.outcome.plain_model, *(own.models or ())]))
    recipe = own.changed(prepare="standardize", select=(), models=models)
    alone = rerun(replace(cohort, values=cohort.values[:, kept], columns=columns), recipe)
    gain = paired_difference(study.resampling, alone.repeats(alone.best), study.repeats(study.best))
    rival = alone.once_each(alone.best)
    for metric, margin in between_site_margins(_by_site(study, study.once_each(study.best), rival).values()).items():
        gain[metric] = widened_by(gain[metric], margin, (-1, 1))
    margins = between_site_margins(_by_site(study, rival).values())
    return AddedValue(
        model=alone.best, forced_alone=_widened(study, alone.summary.models[alone.best], margins), gain=gain
    )


def _dominant(study: Study, rerun: Rerun) -> DominantColumn | None:
    if not (column := suspected_column(study)):
        return None
    recipe, ranking = study.recipe_of(study.best), study.cohort.outcome.ranking_metric
    recipe = recipe.changed(force=[name for name in recipe.force or () if name != column])
    without = rerun(study.cohort.without([column]), recipe).summary.overall
    score = study.summary.models[study.best][ranking].value
    if score - without[ranking].value < min(SKILL_LOST * (score - GUESSING), SHARP_FALL):
        return None
    return DominantColumn(column=column, without=without)


def _protected(study: Study, rerun: Rerun) -> dict[str, Score] | None:
    if not (cohort := study.cohort.protected()):
        return None
    recipe = study.recipe_of(study.best)
    folds = recipe.folds and min(recipe.folds, len(np.unique(cohort.groups)))
    recipe = recipe.changed(folds=folds, force=[name for name in recipe.force or () if name in cohort.columns.position])
    try:
        return rerun(cohort, recipe, same_splits=False).summary.overall
    except InputError:  # with the protection nothing could be trained, so there is no such score
        return dict.fromkeys(cohort.outcome.metrics, Score(value=math.nan, low=math.nan, high=math.nan))
