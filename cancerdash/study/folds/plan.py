"""What every fold has in common: the rows as far as they can be prepared before splitting, and the steps to come."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.inputs import input_of
from cancerdash.data.splits import Split
from cancerdash.methods.base import fit
from cancerdash.methods.catalogue import Step
from cancerdash.study.folds.features import columns_after
from cancerdash.study.recipe import Contender, Recipe
from cancerdash.study.stages import Stage, Store, code_version, digest


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The way from the cohort to a model. Its leading steps learn nothing, so they have run once for all folds."""

    origin: str  # a hash of the cohort and of the leading steps
    values: Array
    columns: Columns
    leading: tuple[Any, ...] = ()  # fitted
    leading_stages: tuple[Stage, ...] = ()
    steps: tuple[Step, ...] = ()  # to be fitted in each fold

    def keys(self, split: Split, seed: int) -> list[str]:
        """A hash of the split's rows, and then the key of each step's stage."""
        keys = [digest([self.origin, seed, split.train, split.test])]
        for step in self.steps:
            keys.append(digest([keys[-1], step.method.kind, step]))
        return keys


@dataclass(frozen=True)
class Plan:
    cohort: Cohort  # without its values, which are in the pipelines
    seed: int
    encoding: str | None
    shared: Pipeline  # through the recipe's shared steps
    contenders: dict[str, Contender]
    pipelines: dict[str, Pipeline]  # of each contender

    @classmethod
    def of(cls, cohort: Cohort, recipe: Recipe, store: Store, names: Iterable[str] | None = None) -> "Plan":
        """For the contenders with these names, by default all. The recipe's defaults must be filled in."""
        contenders = {name: recipe.contenders[name] for name in names or recipe.contenders}
        builder = _Builder(cohort, recipe, store)
        pipelines = {name: builder.pipeline_to(contender) for name, contender in contenders.items()}
        shared = builder.pipeline(recipe.shared_steps)
        if not shared.steps and shared not in pipelines.values():  # so that unused images need not travel to workers
            shared = replace(shared, origin=digest([shared.origin, "unused"]), values=np.empty((len(cohort), 0)))
        return cls(
            replace(cohort, values=np.empty((len(cohort), 0))),
            recipe.seed,
            recipe.encoding,
            shared,
            contenders,
            pipelines,
        )

    def keys(self, split: Split) -> tuple[list[str], dict[str, str]]:
        """The keys of one split's stages: the shared steps', and the models'."""
        keys = {pipeline: pipeline.keys(split, self.seed) for pipeline in {self.shared, *self.pipelines.values()}}
        # A setting that is given, even at its default, is not searched.
        models = {
            name: digest([keys[self.pipelines[name]][-1], each.step, each.tuner, each.tuner and each.step.text])
            for name, each in self.contenders.items()
        }
        return keys[self.shared][1:], models

    def import_methods(self) -> None:
        """Once here, instead of once in every forked worker."""
        for contender in self.contenders.values():
            for step in (*contender.steps, contender.step, *contender.step.members):
                step.method.load()


class _Builder:
    """Makes pipelines, and runs no leading step twice."""

    def __init__(self, cohort: Cohort, recipe: Recipe, store: Store) -> None:
        columns = cohort.columns
        marks = [sorted(columns.forced), sorted(columns.clinical), columns.counts, recipe.encoding]
        self._start = Pipeline(digest([code_version(), cohort.fingerprint, marks]), cohort.values, columns)
        self._store = store
        self._made: dict[tuple[Pipeline, str, str], Pipeline] = {}

    def pipeline_to(self, contender: Contender) -> Pipeline:
        """A model gets the steps up to the first that hands on an input which it cannot take."""
        model, steps = contender.step, contender.steps
        unusable = [at for at, step in enumerate(steps) if step.method.gives not in ("", *model.method.inputs)]
        pipeline = self.pipeline(steps[: min(unusable, default=len(steps))])
        if pipeline.steps or not hasattr(model.method.load(), "prepared"):
            return pipeline
        if (key := (pipeline, "model", str(model))) not in self._made:  # shrunk here, so that no fold copies them all
            values = model.method.build(model.settings, 0).prepared(pipeline.values)
            self._made[key] = replace(pipeline, origin=digest([pipeline.origin, model]), values=values)
        return self._made[key]

    def pipeline(self, steps: Sequence[Step]) -> Pipeline:
        pipeline = self._start
        for step in steps:
            if (key := (pipeline, step.method.kind, str(step))) not in self._made:
                self._made[key] = self._extended(pipeline, step)
            pipeline = self._made[key]
        return pipeline

    def _extended(self, before: Pipeline, step: Step) -> Pipeline:
        if before.steps or input_of(before.values.shape[1:]).kind not in step.method.learns_nothing_from:
            return replace(before, steps=(*before.steps, step))
        origin = digest([before.origin, step])
        fitted = fit(step.method.build(step.settings, 0), before.values[:1], None, columns=before.columns)
        known = self._store.get(origin)
        values = known.output if known and known.output is not None else fitted.transform(before.values)
        columns = columns_after(fitted, before.columns)
        # A table made from images is small and slow to make, which no other result of such a step is.
        stage = Stage(key=origin, width=len(columns), output=values if step.method.gives else None)
        self._store[origin] = stage
        return Pipeline(origin, values, columns, (*before.leading, fitted), (*before.leading_stages, stage))
