"""Running a paper's experiments through the engine: leak-free, and under every position of its switches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from threadpoolctl import threadpool_limits

from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split
from cancerdash.errors import InputError
from cancerdash.papers.paper import Paper
from cancerdash.papers.switches import SWITCHES, Design, redesigned, resummarised
from cancerdash.progress import DONE, Event, emit, listening, send
from cancerdash.study.engine import run_folds, summary_of
from cancerdash.study.executors.base import Executor
from cancerdash.study.folds.plan import Plan
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Stages, Store
from cancerdash.study.study import Study, failures

Position = frozenset[str]  # the switches that are on


def positions(switches: Collection[str]) -> list[Position]:
    return [frozenset(on) for size in range(len(switches) + 1) for on in combinations(switches, size)]


@dataclass(frozen=True)
class Runs:
    """One experiment's studies."""

    leak_free: Study
    switched: dict[Position, Study]
    as_published: Study


def our_validation(cohort: Cohort, recipe: Recipe) -> Recipe:
    """Our default folds. Images take too long for that, and get one hold-out that keeps look-alikes together."""
    return recipe.changed(folds=None, holdout=None if len(cohort.columns) else 0.2, repeats=1)


def run_paper(
    paper: Paper, cohorts: Mapping[str, Cohort], others: Iterable[Design], executor: Executor
) -> tuple[dict[str, Runs], list[Study]]:
    """The runs of each experiment, and a study of each of the `others`."""
    refitting = frozenset(name for name in paper.switches if SWITCHES[name].redesign)
    honest, switched, others = {}, {}, list(others)
    for name, experiment in paper.experiments.items():
        cohort, recipe = cohorts[experiment.data], paper.recipe(name)
        honest[name], own = Design.of(cohort, our_validation(cohort, recipe)), Design.of(cohort, recipe)
        with threadpool_limits(1), listening(None):
            switched[name] = {on: redesigned(own, on) for on in positions(refitting)}
    studies = studies_of([*honest.values(), *(d for own in switched.values() for d in own.values()), *others], executor)
    runs = {}
    for name, own_designs in switched.items():
        with threadpool_limits(1):
            each = {on: resummarised(studies[own_designs[on & refitting]], on) for on in positions(paper.switches)}
        runs[name] = Runs(studies[honest[name]], each, each[paper.stated])
    return runs, [studies[design] for design in others]


def studies_of(designs: Iterable[Design], executor: Executor) -> dict[Design, Study]:
    """Designs that differ only in their splits run side by side, and no stage is run twice.

    No model comes of these studies, so they have no fit on all rows.
    """
    batches: dict[tuple[str, str], list[Design]] = defaultdict(list)
    for design in dict.fromkeys(designs):
        batches[design.cohort.fingerprint, our_validation(design.cohort, design.recipe).to_toml()].append(design)
    store: Store = {}
    studies: dict[Design, Study] = {}
    done, total = 0, sum(len(_distinct(batch)) for batch in batches.values())

    def overall(event: Event) -> None:
        if event.series == DONE and (event.step or not done):
            emit(DONE, done + event.step, total)
        elif event.source:  # a fit's own curves; the folds of different experiments make no sense in one chart
            send(event)

    for batch in batches.values():
        splits = _distinct(batch)
        with listening(overall):
            plan = Plan.of(batch[0].cohort, batch[0].recipe, store)
            folds = dict(zip(splits, run_folds(plan, list(splits.values()), store, executor), strict=True))
        studies |= {design: _study(design, [folds[s.test.tobytes()] for s in design.splits]) for design in batch}
        done += len(splits)
    return studies


def _distinct(designs: Iterable[Design]) -> dict[bytes, Split]:
    return {split.test.tobytes(): split for design in designs for split in design.splits}


def _study(design: Design, folds: list[Stages]) -> Study:
    cohort, recipe = design.cohort, design.recipe
    for name, why in failures(folds).items():
        raise InputError(f"The model “{name}” could not be trained on “{cohort.name}”. {why}")
    summary = summary_of(cohort, recipe, design.splits, folds, recipe.contenders)
    return Study(cohort, recipe, recipe.validation, design.splits, folds, Stages([], {}), summary, design.caveats)
