"""The common ways of flattering a score. Each changes the cohort, the splits or the summary, and leaves a caveat."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.splits import Split
from cancerdash.metrics.score import Score
from cancerdash.outcomes.classes import Classes
from cancerdash.study.engine import fold_on
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study, held_out


class Likeliest(Classes):
    """Classes as the papers call them: the likeliest wins, however rare the others are."""

    @property
    def thresholds(self) -> Array:
        return np.full(len(self.labels), 1 / len(self.labels))


@dataclass(frozen=True, eq=False)
class Design:
    """All that the engine is given."""

    cohort: Cohort
    recipe: Recipe
    splits: list[Split]
    follow_up: Array | None = None  # each row's time, where the data has one
    caveats: tuple[str, ...] = ()

    @classmethod
    def of(cls, cohort: Cohort, recipe: Recipe) -> "Design":
        """A follow-up becomes two classes, as the papers have it: the event was seen, or it was not."""
        outcome, follow_up = cohort.outcome, cohort.outcome.y["time"] if cohort.roles.time else None
        # Under a name of its own, so that its stages are not taken for those of the plain classes.
        cohort = replace(
            cohort, outcome=Likeliest(f"likeliest {outcome.name}", outcome.strata, outcome.labels or ("no", "yes"))
        )
        recipe = recipe.for_cohort(cohort)
        return cls(cohort, recipe, recipe.splits(cohort), follow_up)


def chosen_on_all_rows(design: Design) -> Design:
    if not design.recipe.select:
        return design
    features = fold_on(design.cohort, design.recipe, np.arange(len(design.cohort))).prepared().features
    cohort = replace(design.cohort, values=features.values, columns=features.columns)
    return replace(design, cohort=cohort, recipe=design.recipe.changed(prepare=(), select=()))


def with_follow_up(design: Design) -> Design:
    if design.follow_up is None:
        return design
    cohort = design.cohort
    columns = Columns((*cohort.columns.names, "follow-up time"), cohort.columns.levels)
    return replace(design, cohort=replace(cohort, values=np.c_[cohort.values, design.follow_up], columns=columns))


def split_at_random(design: Design) -> Design:
    return replace(design, splits=design.recipe.splits(replace(design.cohort, groups=np.arange(len(design.cohort)))))


class Switch(NamedTuple):
    label: str
    caveat: str
    redesign: Callable[[Design], Design] | None = None  # None for one that changes only the summary


SWITCHES = {
    "all-rows": Switch(
        "Choose features on all rows",
        "The features were chosen on all rows, so the test rows helped to choose them.",
        chosen_on_all_rows,
    ),
    "follow-up": Switch(
        "Use follow-up time as a feature",
        "Follow-up time is a feature, though it is known only once the outcome is.",
        with_follow_up,
    ),
    "random-split": Switch(
        "Split look-alike images at random",
        "The images were split at random, so a model may be tested on a copy of one that it learned from.",
        split_at_random,
    ),
    "best-split": Switch(
        "Report the best fold or run", "Only each model's best fold or run is reported, and it is best partly by luck."
    ),
    "with-training": Switch(
        "Average training and test", "Half of each score comes from rows that the model was trained on."
    ),
}


def redesigned(design: Design, on: Collection[str]) -> Design:
    """The design with the switches that are `on`, and the very same one if none of them changes it."""
    for name, switch in SWITCHES.items():
        if name in on and switch.redesign and (changed := switch.redesign(design)) is not design:
            design = replace(changed, caveats=(*design.caveats, switch.caveat))
    return design


def resummarised(study: Study, on: Collection[str]) -> Study:
    caveats = [switch.caveat for name, switch in SWITCHES.items() if name in on and not switch.redesign]
    if not caveats:
        return study
    models = {name: _scores(study, name, "best-split" in on, "with-training" in on) for name in study.summary.models}
    summary = study.summary.model_copy(update={"models": models, "overall": models[study.best]})
    return replace(study, summary=summary, caveats=(*study.caveats, *caveats))


def accuracy_by_split(study: Study, name: str) -> tuple[Array, Array]:
    """A model's accuracy on each split's training rows, and on its test rows."""
    stages, outcome = [fold.models[name] for fold in study.folds], study.cohort.outcome
    each = (held_out([split], [fold], name)[0] for split, fold in zip(study.splits, study.folds, strict=True))
    test = [outcome.take(rows).score(predictions)["accuracy"] for rows, predictions in each]
    return np.array([stage.training["accuracy"] for stage in stages]), np.array(test)


def _scores(study: Study, name: str, best_only: bool, with_training: bool) -> dict[str, Score]:
    scores = study.summary.models[name]
    if best_only and len(study.splits) > 1:
        training, test = accuracy_by_split(study, name)
        best = int(np.argmax(test + with_training * training))
        study = replace(study, splits=[study.splits[best]], folds=[study.folds[best]])
        scores = study.resampling.scores(study.repeats(name))
    if with_training:
        seen = study.training(name)
        scores = {m: Score(**{end: (value + seen[m]) / 2 for end, value in score}) for m, score in scores.items()}
    return scores
