"""Checking a paper: each of its claims beside our run of its protocol, and of the same pipeline under ours."""

from collections.abc import Iterator, Mapping

from threadpoolctl import threadpool_limits

from cancerdash.data.cohort import Cohort
from cancerdash.methods.vision import weights
from cancerdash.metrics.classification import METRICS
from cancerdash.papers import clusters, own_tables
from cancerdash.papers.paper import Ablation, Claim, Paper
from cancerdash.papers.result import Checked, Default, Gain, Reproduction, setting
from cancerdash.papers.runs import Runs, our_validation, run_paper
from cancerdash.papers.switches import Design
from cancerdash.study.executors.base import Executor, Processes
from cancerdash.study.intervals import paired_difference
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study


def reproduce(paper: Paper, cohorts: Mapping[str, Cohort], executor: Executor | None = None) -> Reproduction:
    runs, defaults = run_paper(paper, cohorts, map(_default_design, cohorts.values()), executor or Processes())
    headline = runs[paper.claims[0].experiment]
    with threadpool_limits(1):
        return Reproduction(
            paper=paper.name,
            data=[_about(cohort) for cohort in cohorts.values()],
            validation=headline.leak_free.design,
            caveats=list(headline.as_published.caveats),
            claims=[_checked(paper, claim, runs[claim.experiment]) for claim in paper.claims],
            ablations=[gain for ablation in paper.ablations for gain in _gains(paper, ablation, runs)],
            defaults=[_default(study) for study in defaults],
            tables=own_tables.tables(paper, runs[paper.main]),
        )


def _checked(paper: Paper, claim: Claim, runs: Runs) -> Checked:
    switched = {}
    if claim.model in clusters.METHODS:
        study = runs.leak_free
        as_published, leak_free = clusters.agreement(study.cohort, study.splits, claim.model)
    else:
        switched = {setting(on): study.summary.models[claim.model][claim.metric] for on, study in runs.switched.items()}
        as_published = switched[setting(paper.stated)]
        leak_free = runs.leak_free.summary.models[claim.model][claim.metric]
    model = paper.model_label(claim)
    return Checked(
        name=f"{claim.table} · {model} · {METRICS[claim.metric].label}",
        table=claim.table,
        source=claim.source,
        model=model,
        metric=claim.metric,
        reported=claim.reported,
        as_published=as_published,
        leak_free=leak_free,
        baseline=runs.leak_free.cohort.outcome.baseline()["accuracy"],
        switched=switched,
    )


def _gains(paper: Paper, ablation: Ablation, runs: Mapping[str, Runs]) -> Iterator[Gain]:
    reported = {(claim.experiment, claim.model): claim.reported for claim in paper.claims if claim.metric == "accuracy"}
    before, after = runs[ablation.before], runs[ablation.after]
    for model in before.leak_free.recipe.models or ():
        changed = model + ablation.tuner
        first, second = reported.get((ablation.before, model)), reported.get((ablation.after, changed))
        published = _accuracy(after.as_published, changed) - _accuracy(before.as_published, model)
        repeats = before.leak_free.repeats(model), after.leak_free.repeats(changed)
        yield Gain(
            step=ablation.step,
            model=before.leak_free.labels[model],
            reported=second - first if first and second else None,
            as_published=published,
            leak_free=paired_difference(after.leak_free.resampling, *repeats)["accuracy"],
        )


def _accuracy(study: Study, model: str) -> float:
    return study.summary.models[model]["accuracy"].value


def _default_design(cohort: Cohort) -> Design:
    """Nothing is downloaded unasked, so without pretrained weights images get the default's own fallback."""
    offline = not len(cohort.columns) and not weights.on_disk()
    recipe = our_validation(cohort, Recipe(models="cnn" if offline else None)).for_cohort(cohort)
    return Design(cohort, recipe, recipe.splits(cohort))


def _default(study: Study) -> Default:
    outcome = study.cohort.outcome
    scores = {metric: study.summary.overall[metric] for metric in outcome.headline}
    return Default(
        data=study.cohort.name,
        steps=[*(step.method.label for step in study.recipe.shared_steps), study.labels[study.best]],
        validation=study.design,
        scores=scores,
        shown=[f"{outcome.metrics[m].label} {outcome.metrics[m].show_score(score)}" for m, score in scores.items()],
    )


def _about(cohort: Cohort) -> str:
    return f"{cohort.name} ({cohort.input.size(cohort.values.shape, len(set(cohort.groups)))})"
