"""Fitting a recipe to one split. Held-out rows enter only to be predicted, once everything is fitted."""

import logging
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from cancerdash.arrays import Array
from cancerdash.data.splits import Split
from cancerdash.errors import InputError, logged
from cancerdash.methods.base import diagnostics, fit
from cancerdash.methods.catalogue import Step, plugins
from cancerdash.methods.chain import Chain, Keep, through
from cancerdash.methods.search.tune import Problem
from cancerdash.progress import Event, Series, listening, send
from cancerdash.study.folds.features import Features
from cancerdash.study.folds.plan import Pipeline, Plan
from cancerdash.study.stages import Stage, Stages, digest

log = logging.getLogger(__name__)

MOST_TRAINING_ROWS_SCORED = 2_000


class Prepared(NamedTuple):
    """One pipeline's steps, fitted to a fold's training rows."""

    features: Features  # those rows at its end, with no steps of their own yet
    steps: list[Any]
    stages: list[Stage]


@dataclass
class Fold:
    """One split's work. `known` holds stages finished earlier, whose selections and searches are not repeated."""

    plan: Plan
    split: Split
    number: int  # counted from 1; 0 for the fit on all rows
    known: Mapping[str, Stage]
    _prepared: dict[Pipeline, Prepared] = field(default_factory=dict)
    _held_out: dict[Pipeline, Array] = field(default_factory=dict)
    _fitted: dict[tuple[Pipeline, str], tuple[Chain, Stage]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.outcome = self.plan.cohort.outcome.take(self.split.train)
        self.groups = self.plan.cohort.groups[self.split.train]
        _, self.model_keys = self.plan.keys(self.split)

    def stages(self) -> Stages:
        steps, done = self.prepared().stages, {}
        # Searches go first, since they are what there is to watch.
        for name in sorted(self.model_keys, key=lambda name: not self.plan.contenders[name].tuner):
            done[name] = self.known.get(self.model_keys[name]) or self._assess(name)
            announce(self.plan, self.split, self.number, name, done[name])
        return Stages(steps, {name: done[name] for name in self.model_keys})

    def fitted(self, name: str) -> Chain:
        """One model with all the steps before it."""
        pipeline, (chain, _) = self.plan.pipelines[name], self._contender(name)
        return Chain([*pipeline.leading, *self.prepared(pipeline).steps, *chain.steps], chain.model)

    def prepared(self, pipeline: Pipeline | None = None) -> Prepared:
        """By default, through the steps that all models share."""
        pipeline = pipeline or self.plan.shared
        if pipeline not in self._prepared:
            if self._continues_shared(pipeline):
                features, steps, stages = self.prepared()
            else:
                values, steps, stages = pipeline.values[self.split.train], [], []
                features = Features(values, pipeline.columns, self.outcome.strata, self.groups, self.plan.encoding)
            keys = pipeline.keys(self.split, self.plan.seed)[1:]
            for step, key in list(zip(pipeline.steps, keys, strict=True))[len(stages) :]:
                features, stage = self._fit_step(step, key, features.suited_to(step))
                stages = [*stages, stage]
            ready = replace(features, steps=()) if features.steps else features
            self._prepared[pipeline] = Prepared(ready, [*steps, *features.steps], stages)
        return self._prepared[pipeline]

    def _continues_shared(self, pipeline: Pipeline) -> bool:
        return pipeline is not self.plan.shared and pipeline.origin == self.plan.shared.origin

    def _held_out_through(self, pipeline: Pipeline) -> Array:
        if pipeline not in self._held_out:
            steps = self.prepared(pipeline).steps
            if self._continues_shared(pipeline):
                done = len(self.prepared().steps)
                self._held_out[pipeline] = through(steps[done:], self._held_out_through(self.plan.shared))
            else:
                self._held_out[pipeline] = through(steps, pipeline.values[self.split.test])
        return self._held_out[pipeline]

    def _fit_step(self, step: Step, key: str, features: Features) -> tuple[Features, Stage]:
        if (known := self.known.get(key)) and known.kept is not None:
            return features.then(Keep(known.kept)), known
        with self._recording(step.label) as record:
            fitted = features.fitted_step(step, lambda offered: self._fit(step, step.settings, offered, record))
            features = features.then(fitted)
        if isinstance(fitted, Keep):
            record |= {"kept": fitted.positions, "chosen": features.columns.names}
        return features, known or Stage(key=key, width=len(features.columns), **record)

    def _assess(self, name: str) -> Stage:
        key, pipeline = self.model_keys[name], self.plan.pipelines[name]
        try:
            chain, stage = self._contender(name)
            features, _, stages = self.prepared(pipeline)
            stage = _with_steps(stage, stages[len(self.plan.shared.steps) :]).model_copy(update={"key": key})
            if not len(self.split.test):
                return stage
            output = self._predict(chain, self._held_out_through(pipeline))
            rows = np.arange(len(self.outcome.y))
            if len(rows) > MOST_TRAINING_ROWS_SCORED:
                rows = np.random.default_rng(0).choice(rows, MOST_TRAINING_ROWS_SCORED, replace=False)
            training = self.outcome.take(rows).score(self._predict(chain, features.values[rows]))
            return stage.model_copy(update={"output": output, "training": training})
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

    def _contender(self, name: str) -> tuple[Chain, Stage]:
        contender, pipeline = self.plan.contenders[name], self.plan.pipelines[name]
        if not contender.tuner:
            return self._plain(contender.step, pipeline)
        step, features = contender.step, self.prepared(pipeline).features.suited_to(contender.step)
        with self._recording(contender.label) as record:
            record["settings"], record["kept"] = self._tuned(step, contender.tuner, self.model_keys[name], features)
            if record["kept"] is not None:
                features = features.then(Keep(record["kept"]))
                record["chosen"] = features.columns.names
            model = self._fit(step, {**step.settings, **record["settings"]}, features, record)
        return Chain(list(features.steps), model), Stage(key="", width=len(features.columns), **record)

    def _plain(self, step: Step, pipeline: Pipeline) -> tuple[Chain, Stage]:
        """Fit an untuned model once, however often it is asked for by name or as a member."""
        if (identity := (pipeline, str(step))) not in self._fitted:
            members = [self._plain(member, pipeline) for member in step.members]
            features = self.prepared(pipeline).features.suited_to(step)
            with self._recording(step.label) as record:
                model = self._fit(step, step.settings, features, record, members=[chain for chain, _ in members])
            record["seconds"] += sum(stage.seconds for _, stage in members)
            stage = Stage(key="", width=len(features.columns), **record)
            self._fitted[identity] = Chain(list(features.steps), model), stage
        return self._fitted[identity]

    def _tuned(self, step: Step, tuner: Step, key: str, features: Features) -> tuple[dict[str, Any], Array | None]:
        if known := self.known.get(key):
            return known.settings, known.kept
        seed, columns = self._seed(step), features.columns
        problem = Problem(step, features.values, columns.categorical, self.outcome, self.groups, seed, columns)
        choice = tuner.method.build(tuner.settings, seed).choose(problem)
        return dict(choice.settings), choice.kept

    def _fit(
        self, step: Step, settings: Mapping[str, Any], features: Features, record: dict[str, Any], **context: Any
    ) -> Any:
        context |= {"groups": self.groups, "outcome": self.outcome, **features.context}
        try:
            estimator = fit(step.method.build(settings, self._seed(step)), features.values, self.outcome.y, **context)
        except ValueError as error:
            if step.method not in plugins():
                raise
            # This is how a scikit-learn estimator refuses its data or its settings.
            raise InputError(f"{step.label} could not be fitted: {error}") from None
        if getattr(estimator, "fell_back_", False):
            record["notes"].append(f"{step.method.label} would have kept nothing, so it kept its best feature.")
        if self.number == 0:
            rows = {"X": features.values, "y": self.outcome.y, "groups": self.groups}
            record["diagnostics"] = diagnostics(estimator, features.columns, self.outcome.labels, **rows)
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


def _with_steps(model: Stage, own: list[Stage]) -> Stage:
    """In a sweep, the steps that a model does not share with all others count as part of it."""
    stages = [*own, model]
    return model.model_copy(
        update={
            "seconds": sum(stage.seconds for stage in stages),
            "notes": [note for stage in stages for note in stage.notes],
            "chosen": next((stage.chosen for stage in reversed(stages) if stage.chosen), []),
        }
    )


def announce(plan: Plan, split: Split, number: int, name: str, stage: Stage) -> None:
    """Report one model's score in one fold, for the live charts."""
    if stage.output is not None:
        outcome = plan.cohort.outcome.take(split.test)
        score = float(outcome.rank(stage.output, np.ones((len(split.test), 1)))[0])
        if np.isfinite(score):
            quantity = f"Held-out {outcome.metrics[outcome.ranking_metric].label}"
            send(Event(Series(quantity, "Fold", plan.contenders[name].label), number, score))


def run_fold(plan: Plan, task: tuple[Split, int, Mapping[str, Stage]]) -> Stages:
    return Fold(plan, *task).stages()
