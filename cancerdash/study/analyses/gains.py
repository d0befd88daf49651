"""What a search was worth: a study's models against their rivals without it, on the same held-out patients."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import BaseModel

from cancerdash.methods.catalogue import Step
from cancerdash.methods.search.tune import TRIED
from cancerdash.metrics.score import Score
from cancerdash.study import engine
from cancerdash.study.analyses import analysis
from cancerdash.study.intervals import paired_difference
from cancerdash.study.stages import Stage
from cancerdash.study.study import Study

Rival = Literal["without", "random"]
WOLVES = "gwo"


class Gain(BaseModel, frozen=True):
    """Scores by metric."""

    model: str
    before: dict[str, Score]
    after: dict[str, Score]
    difference: dict[str, Score]


def from_tuning(study: Study) -> list[Gain]:
    """Each tuned model against its plain self, which the study has already."""
    tuned = {name: name.rpartition("+")[0] for name, each in study.recipe.contenders.items() if each.tuner}
    return _gains(study, study, tuned)


def wolves_select(study: Study) -> bool:
    return not study.recipe.vary and any(step.method.name == WOLVES for step in study.recipe.steps("select"))


def wolves_tune(study: Study) -> bool:
    return not study.recipe.vary and bool(_hunted(study))


def _hunted(study: Study) -> dict[str, Step]:
    tuners = {name: contender.tuner for name, contender in study.recipe.contenders.items()}
    return {name: tuner for name, tuner in tuners.items() if tuner and tuner.method.name == WOLVES}


@analysis("gains")
def against(study: Study, rival: Rival) -> list[Gain]:
    """Run the study again without its wolves, or with random search in their place, and compare."""
    recipe, select, tune = study.recipe, [], []
    pairs = {name: name for name in recipe.models or () if wolves_select(study)}
    for position, step in enumerate(recipe.steps("select"), len(recipe.prepare or ())):
        if step.method.name != WOLVES:
            select.append(str(step))
        elif rival == "random":
            select.append(f"random:evaluations={_evaluations([fold.steps[position] for fold in study.folds])}")
    hunted = _hunted(study)
    if rival == "random" and hunted:
        tune.append(_random_tuner(study, hunted))
        pairs |= {name: name.removesuffix(WOLVES) + "random" for name in hunted}
    other = engine.run(study.cohort, recipe.changed(select=select, tune=tune), study.splits, store=study.stages)
    return _gains(study, other, pairs)


def _random_tuner(study: Study, hunted: Mapping[str, Step]) -> str:
    evaluations = max(_evaluations([fold.models[name] for fold in study.folds]) for name in hunted)
    return f"random:evaluations={evaluations},features={next(iter(hunted.values())).value('features')}"


def _evaluations(stages: list[Stage]) -> int:
    """The distinct candidates that the wolves judged in an average fold."""
    tried = [max((event.value for event in stage.trace if event.series == TRIED), default=1) for stage in stages]
    return round(float(np.mean(tried)))


def _gains(study: Study, other: Study, pairs: Mapping[str, str]) -> list[Gain]:
    return [
        Gain(
            model=study.labels[name],
            before=other.summary.models[rival],
            after=study.summary.models[name],
            difference=paired_difference(study.resampling, other.repeats(rival), study.repeats(name)),
        )
        for name, rival in pairs.items()
        if name in study.summary.models and rival in other.summary.models
    ]
