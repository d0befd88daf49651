"""Fitting a recipe to one split. Held-out rows enter only to be predicted, once everything is fitted."""

import logging
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.splits import Split
from cancerdash.errors import InputError, logged
from cancerdash.methods.base import diagnostics, fit
from cancerdash.methods.catalogue import Step
from cancerdash.methods.chain import Chain, Complete, Keep, through
from cancerdash.methods.search.tune import Problem
from cancerdash.progress import Event, listening, send
from cancerdash.study.recipe import Contender
from cancerdash.study.stages import Stage, Stages, digest

log = logging.getLogger(__name__)
MOST_TRAINING_ROWS_SCORED = 2_000


@dataclass(frozen=True)
class Plan:
    """What every fold has in common. `origin` is a hash of the cohort and of whatever was done to it."""

    cohort: Cohort
    origin: str
    steps: list[Step]
    contenders: dict[str, Contender]
    seed: int
    # For each model that takes images, by its text: they reach it past the steps that make and change a table.
    images: Mapping[str, Array] = field(default_factory=dict)

    def keys(self, split: Split) -> tuple[list[str], dict[str, str]]:
        """The keys of one split's stages: the steps', and the models'."""
        keys = [digest([self.origin, self.seed, split.train, split.test])]
        for step in self.steps:
            keys.append(digest([keys[-1], step.method.kind, step]))
        # A setting that is given, even at its default, is not searched.
        models = {
            name: digest([keys[-1], step, tuner, tuner and sorted(step.settings)])
            for name, (step, tuner) in self.contenders.items()
        }
        return keys[1:], models


@dataclass(frozen=True)
class Features:
    """Training rows part-way through the steps, with the fitted steps that led there."""

    values: Array
    columns: Columns
    steps: tuple[Any, ...] = ()

    def then(self, fitted: Any) -> "Features":
        values = fitted.transform(self.values)
        return Features(values, columns_after(fitted, self.columns), (*self.steps, fitted))

    @property
    def context(self) -> dict[str, Any]:
        """What an estimator's `fit` may ask to know of the columns."""
        columns = self.columns
        return {"columns": columns, "categorical": columns.categorical, "forced": columns.mask(columns.forced)}

    def suited_to(self, step: Step) -> "Features":
        return self if step.method.native else self._completed

    @cached_property
    def _completed(self) -> "Features":
        if self.steps and isinstance(self.steps[-1], Complete):
            return self
        return self.then(Complete.fit(self.values, self.columns.categorical))


def columns_after(fitted: Any, columns: Columns) -> Columns:
    if isinstance(fitted, Keep):
        return columns.take(fitted.positions)
    if isinstance(fitted, Complete):
        return fitted.columns(columns)
    return Columns(tuple(fitted.new_columns())) if hasattr(fitted, "new_columns") else columns


@dataclass
class Fold:
    """One split's work. `known` holds stages finished earlier, whose selections and searches are not repeated."""

    plan: Plan
    split: Split
    number: int  # counted from 1; 0 for the fit on all rows
    known: Mapping[str, Stage]
    _fitted: dict[str, tuple[Chain, Stage]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.outcome = self.plan.cohort.outcome.take(self.split.train)
        self.groups = self.plan.cohort.groups[self.split.train]
        self.step_keys, self.model_keys = self.plan.keys(self.split)
        features = Features(self.plan.cohort.values[self.split.train], self.plan.cohort.columns)
        self.step_stages = []
        for step, key in zip(self.plan.steps, self.step_keys, strict=True):
            features, stage = self._fit_step(step, key, features.suited_to(step))
            self.step_stages.append(stage)
        self.shared = features.steps
        self.features = replace(features, steps=())

    def stages(self) -> Stages:
        held_out = through(self.shared, self.plan.cohort.values[self.split.test]) if len(self.split.test) else None
        # Searches go first, since they are what there is to watch.
        names = sorted(self.model_keys, key=lambda name: not self.plan.contenders[name].tuner)
        done = {name: self.known.get(self.model_keys[name]) or self._assess(name, held_out) for name in names}
        return Stages(self.step_stages, {name: done[name] for name in self.model_keys})

    def fitted(self, name: str) -> Chain:
        """One model with the steps before it."""
        chain, _ = self._model(self.plan.contenders[name], name)
        return chain if self._images(name) is not None else Chain([*self.shared, *chain.steps], chain.model)

    def _images(self, name: str) -> Array | None:
        return self.plan.images.get(str(self.plan.contenders[name].step))

    def _fit_step(self, step: Step, key: str, features: Features) -> tuple[Features, Stage]:
        if (known := self.known.get(key)) and known.kept is not None:
            return features.then(Keep(known.kept)), known
        with self._recording(step.label) as record:
            fitted = self._fit(step, step.settings, features, record)
            if hasattr(fitted, "get_support"):
                if fitted.fell_back_:
                    record["notes"].append(f"{step.method.label} would have kept nothing, so it kept its best feature.")
                fitted = Keep(fitted.get_support(indices=True))
            features = features.then(fitted)
        if isinstance(fitted, Keep):
            record |= {"kept": fitted.positions, "chosen": features.columns.names}
        return features, known or Stage(key=key, width=len(features.columns), **record)

    def _assess(self, name: str, held_out: Array | None) -> Stage:
        key, images = self.model_keys[name], self._images(name)
        try:
            chain, stage = self._model(self.plan.contenders[name], name)
            if held_out is None:
                return stage.model_copy(update={"key": key})
            output = self._predict(chain, held_out if images is None else images[self.split.test])
            rows = np.arange(len(self.outcome.y))
            if len(rows) > MOST_TRAINING_ROWS_SCORED:
                rows = np.random.default_rng(0).choice(rows, MOST_TRAINING_ROWS_SCORED, replace=False)
            seen = self.features.values[rows] if images is None else images[self.split.train[rows]]
            training = self.outcome.take(rows).score(self._predict(chain, seen))
            return stage.model_copy(update={"key": key, "output": output, "training": training})
        except InputError as error:
            return Stage(key=key, error=str(error))
        except Exception as error:  # one model's fault must not cost the others their results
            return Stage(key=key, error=logged(error))

    def _predict(self, chain: Chain, values: Array) -> Array:
        with np.errstate(all="ignore"):
            predictions = self.outcome.predict(chain, values)
        if not all(np.isfinite(predictions[part]).all() for part in predictions.dtype.names or ()):
            raise InputError(
                "Some of its predictions were not numbers. The features may be constant, or far too large."
            )
        return predictions

    def _model(self, contender: Contender, name: str) -> tuple[Chain, Stage]:
        """Fit a model once, however often it is asked for by name or as a member."""
        step, tuner = contender
        identity = name if tuner else str(step)
        if identity not in self._fitted:
            members = [self._model(Contender(member), str(member)) for member in step.members]
            images = self.plan.images.get(str(step))
            features = (
                self.features.suited_to(step) if images is None else Features(images[self.split.train], Columns())
            )
            with self._recording(contender.label) as record:
                if tuner:
                    record["settings"], record["kept"] = self._tuned(step, tuner, self.model_keys[name], features)
                    if record["kept"] is not None:
                        features = features.then(Keep(record["kept"]))
                        record["chosen"] = features.columns.names
                settings = {**step.settings, **record.get("settings", {})}
                model = self._fit(step, settings, features, record, members=[chain for chain, _ in members])
            record["seconds"] += sum(stage.seconds for _, stage in members)
            self._fitted[identity] = Chain(list(features.steps), model), Stage(key="", **record)
        return self._fitted[identity]

    def _tuned(self, step: Step, tuner: Step, key: str, features: Features) -> tuple[dict[str, Any], Array | None]:
        if known := self.known.get(key):
            return known.settings, known.kept
        seed = self._seed(step)
        problem = Problem(step, features.values, features.columns.categorical, self.outcome, self.groups, seed)
        choice = tuner.method.build(tuner.settings, seed).choose(problem)
        return dict(choice.settings), choice.kept

    def _fit(
        self, step: Step, settings: Mapping[str, Any], features: Features, record: dict[str, Any], **context: Any
    ) -> Any:
        estimator = step.method.build(settings, self._seed(step))
        context |= {"groups": self.groups, "outcome": self.outcome, **features.context}
        fit(estimator, features.values, self.outcome.y, **context)
        if self.number == 0:
            labels, rows = getattr(self.outcome, "labels", ()), {"X": features.values, "y": self.outcome.y}
            record["diagnostics"] = diagnostics(estimator, features.columns, labels, groups=self.groups, **rows)
        return estimator

    def _seed(self, step: Step) -> int:
        return int(digest([self.plan.seed, self.split.train, step.method.kind, step.method.name])[:7], 16)

    @contextmanager
    def _recording(self, source: str) -> Iterator[dict[str, Any]]:
        """Collect the time, progress and warnings of a fit, as fields of its Stage."""
        record: dict[str, Any] = {"trace": [], "notes": []}

        def note(event: Event) -> None:
            record["trace"].append(event._replace(source=source, fold=self.number))
            send(record["trace"][-1])

        started = time.perf_counter()
        with listening(note), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            yield record
        record["seconds"] = time.perf_counter() - started
        if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
            record["notes"].append(f"{source} stopped before it had converged. Standardising first usually helps.")
        for category in {warning.category for warning in caught} - {ConvergenceWarning}:
            log.info("%s raised a %s", source, category.__name__)


def run_fold(plan: Plan, task: tuple[Split, int, Mapping[str, Stage]]) -> Stages:
    return Fold(plan, *task).stages()
