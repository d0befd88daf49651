"""A finished study. Every score and chart is derived from it, so none needs a refit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.data.splits import Split
from cancerdash.methods.catalogue.method import Value
from cancerdash.progress import Event
from cancerdash.study.appraisal import Appraisal
from cancerdash.study.effects import Effects
from cancerdash.study.intervals import HeldOut, Resampling
from cancerdash.study.recipe import Recipe
from cancerdash.study.stages import Stage, Stages
from cancerdash.study.summary import Summary
from cancerdash.study.validation import Validation


@dataclass(frozen=True, eq=False)
class Study:
    """A recipe that was run on a cohort. Scores, charts and models are all derived from it.

    Attributes:
        cohort: The data, as the models saw it.
        recipe: The recipe, with every default filled in.
        validation: How the rows were split.
        splits: The row numbers on each side of every split.
        summary: `models[name][metric]` and `overall[metric]` are scores with `value`, `low` and `high`, a 95%
            interval. `overall` is corrected for picking the best model, so it is the one to report.
        appraisal: Scores by site and subgroup, the gain over forced columns, and the checks for leaks.
    """

    cohort: Cohort
    recipe: Recipe
    validation: Validation
    splits: list[Split]
    folds: list[Stages]  # one for each split
    final: Stages  # the same stages on all rows
    summary: Summary
    caveats: tuple[str, ...] = ()  # the ways in which its protocol flatters; a study that has any yields no model
    appraisal: Appraisal = field(default_factory=Appraisal)

    @property
    def design(self) -> str:
        """How the rows were split, in words that can follow "by" or "from"."""
        return self.validation.describe(self.splits)

    @cached_property
    def effects(self) -> Effects:
        """Odds or hazard ratios, from an unpenalised regression on all rows."""
        return Effects(self.cohort, self.recipe.reference or ())

    @cached_property
    def baseline(self) -> dict[str, float]:
        """The scores of a model that ignores the features, on the rows that were held out."""
        return self.cohort.outcome.take(self.once_each(self.best).rows).baseline()

    @property
    def stages(self) -> dict[str, Stage]:
        """Its finished stages, as a store for further runs."""
        return {stage.key: stage for stage in self._stages if not stage.error}

    def recipe_of(self, name: str) -> Recipe:
        """The recipe of one model alone. A tuned one keeps its plain twin."""
        contender = self.recipe.contenders[name]
        steps = {
            kind: [step.text for step in contender.steps if step.method.kind == kind] for kind in ("prepare", "select")
        }
        tune = contender.tuner.text if contender.tuner else ()
        return self.recipe.changed(
            **steps, models=contender.step.text, tune=tune, vary=None, subgroup=None, reference=None
        )

    def sweep(self) -> dict[Value, dict[str, str]]:
        """For each value of a sweep, its models that worked: each one's own name, to its name in this study."""
        return {
            value: {
                own: name
                for own in variant.contenders
                if (name := self.recipe.name_in_sweep(value, own)) in self.summary.models
            }
            for value, variant in self.recipe.variants.items()
        }

    @property
    def best(self) -> str:
        """The name of the model with the highest AUC or C-index."""
        return self.summary.best

    @property
    def ranked(self) -> list[str]:
        """The models that worked, best first."""
        metric = self.cohort.outcome.ranking_metric
        return sorted(self.summary.models, key=lambda name: -self.summary.models[name][metric].value)

    @property
    def failed(self) -> dict[str, str]:
        return failures([*self.folds, self.final])

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each model's name for people."""
        return {name: contender.label for name, contender in self.recipe.contenders.items()}

    @property
    def resampling(self) -> Resampling:
        """For comparing its models: as wide as the one that overfits most needs."""
        widest, metric = Resampling.of(self.cohort, self.recipe.seed), self.cohort.outcome.ranking_metric
        each = (
            widest.eased(self.training(name)[metric], own[metric].value) for name, own in self.summary.models.items()
        )
        return max(each, key=lambda resampling: resampling.inflation)

    def repeats(self, name: str) -> list[HeldOut]:
        return held_out(self.splits, self.folds, name)

    def once_each(self, name: str) -> HeldOut:
        """Each row's first held-out prediction. An average over repeats would be an ensemble, and flatter."""
        repeats = self.repeats(name)
        rows, first = np.unique(np.concatenate([repeat.rows for repeat in repeats]), return_index=True)
        return HeldOut(rows, np.concatenate([repeat.predictions for repeat in repeats])[first])

    def training(self, name: str) -> dict[str, float]:
        """A model's scores on the rows it was fitted to, as means over the folds."""
        return training_scores(self.folds, name)

    def features(self, name: str) -> float:
        """How many columns reach a model, as a mean over the folds. A category counts once for each indicator."""
        each = ([stage.width for stage in (*fold.steps, fold.models[name]) if stage.width] for fold in self.folds)
        return float(np.mean([widths[-1] if widths else self.cohort.values[0].size for widths in each]))

    def seconds(self, name: str) -> float:
        """The mean time to build a model in one fold, without the steps that all models share."""
        return float(np.mean([fold.models[name].seconds for fold in self.folds]))

    def chosen(self, name: str | None = None) -> dict[str, float]:
        """The share of folds in which each feature survived the last selection before a model, commonest first."""
        counts: Counter[str] = Counter()
        for fold in self.folds:
            stages = [*fold.steps, *([fold.models[name]] if name else [])]
            counts.update(next((stage.chosen for stage in reversed(stages) if stage.chosen), []))
        return {feature: times / len(self.folds) for feature, times in counts.most_common()}

    @property
    def trace(self) -> list[Event]:
        return [event for stage in self._stages for event in stage.trace]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for stage in self._stages for note in stage.notes))

    @property
    def _stages(self) -> list[Stage]:
        return [stage for fold in (*self.folds, self.final) for stage in fold.all()]

    def by_class(self, name: str) -> dict[str, dict[str, str]]:
        """For each class and the macro average, each metric's key among the model's scores."""
        outcome = self.cohort.outcome
        found: dict[str, dict[str, str]] = {}
        for key in self.summary.models[name]:
            metric, _, part = key.partition("@")
            if part and outcome.labels:
                found.setdefault("Macro average" if part == "macro" else outcome.labels[int(part)], {})[metric] = key
        return found

    def describe(self) -> dict[str, Any]:
        """What `cancerdash train --json` prints."""
        metrics, models = self.cohort.outcome.metrics, self.summary.models
        scores = {name: {metric: own[metric].model_dump() for metric in metrics} for name, own in models.items()}
        training = {name: {m: v for m, v in self.training(name).items() if m in metrics} for name in models}
        sweep = [
            {
                "value": value,
                "models": {own: scores[name] for own, name in names.items()},
                "training": {own: training[name] for own, name in names.items()},
            }
            for value, names in self.sweep().items()
        ]
        described = {
            "validation": self.design,
            "recipe": self.recipe.model_dump(exclude_none=True),
            "best": self.best,
            "models": scores,
            "overall": {metric: score.model_dump() for metric, score in self.summary.overall.items()},
            "baseline": self.baseline,
            "by_class": {
                name: {
                    label: {metric: own[key].model_dump() for metric, key in keys.items()}
                    for label, keys in self.by_class(name).items()
                }
                for name, own in models.items()
            },
            "training": training,
            "build_seconds": {name: self.seconds(name) for name in models},
            "selected": self.chosen(self.best),
            "failed": self.failed,
            "notes": [*self.caveats, *self.notes],
            "sweep": sweep,
        }
        appraisal = self.appraisal.describe(self.cohort.outcome.ranking_metric)
        return self.cohort.describe() | described | appraisal | self.effects.describe()


def failures(folds: Sequence[Stages]) -> dict[str, str]:
    """Why each model failed. One that failed in any fold has no score: the rest would be the easy folds."""
    return {name: stage.error for fold in folds for name, stage in fold.models.items() if stage.error}


def training_scores(folds: Sequence[Stages], name: str) -> dict[str, float]:
    each = [fold.models[name].training for fold in folds]
    return {metric: float(np.mean([scores[metric] for scores in each])) for metric in each[0]}


def held_out(splits: Sequence[Split], folds: Sequence[Stages], name: str) -> list[HeldOut]:
    """A model's predictions, pooled over the folds of each repeat."""
    repeats: dict[int, list[Any]] = {}
    for split, fold in zip(splits, folds, strict=True):
        repeats.setdefault(split.repeat, []).append((split.test, fold.models[name].output))
    return [HeldOut(*map(np.concatenate, zip(*parts, strict=True))) for parts in repeats.values()]
