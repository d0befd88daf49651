"""Searches for a model's settings, and for its features with them, on training rows alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.data.splits import inner_folds
from cancerdash.errors import InputError
from cancerdash.methods.base import fit
from cancerdash.methods.catalogue import Step
from cancerdash.methods.catalogue.method import Setting, Value
from cancerdash.methods.search.gwo import Remembered, Round, hunt
from cancerdash.outcomes.base import Outcome
from cancerdash.progress import Series, emit, listening

INNER_FOLDS = 3
FEATURE_COST = 0.01  # the part of the fitness that is the share of features kept
RANDOM_BATCH, MOST_RANDOM_BATCHES = 6, 50
TRIED = Series("Candidates tried", "Iteration")


class Choice(NamedTuple):
    settings: tuple[tuple[str, Value], ...]
    mask: bytes | None = None  # one byte a feature; None keeps them all

    @property
    def kept(self) -> Array | None:
        return None if self.mask is None else np.flatnonzero(np.frombuffer(self.mask, bool))


@dataclass(frozen=True)
class Problem:
    """A model, and the training rows on which its candidates are judged."""

    step: Step
    values: Array
    categorical: Array
    outcome: Outcome
    groups: Array
    seed: int
    columns: Columns = field(default_factory=Columns)


class InnerValidation:
    """Judges each candidate by the outcome's loss over inner folds, which are the same for all."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.splits = inner_folds(problem.outcome.strata, problem.groups, INNER_FOLDS, problem.seed)
        if not self.splits:
            raise InputError("A fold has too few patients to search on. Use more folds, or leave the search out.")
        self.held_out = problem.outcome.take(np.concatenate([split.test for split in self.splits]))

    def __call__(self, choices: Sequence[Choice]) -> list[float]:
        return [self._loss(choice) for choice in choices]

    def _loss(self, choice: Choice) -> float:
        problem = self.problem
        values = problem.values
        masks = {"categorical": problem.categorical}
        if problem.columns.forced:
            masks["forced"] = problem.columns.mask(problem.columns.forced)
        if (kept := choice.kept) is not None:
            values, masks = values[:, kept], {name: mask[kept] for name, mask in masks.items()}
        predictions = []
        for split in self.splits:
            outcome, groups = problem.outcome.take(split.train), problem.groups[split.train]
            model = problem.step.method.build({**problem.step.settings, **dict(choice.settings)}, problem.seed)
            fit(model, values[split.train], outcome.y, groups=groups, outcome=outcome, **masks)
            predictions.append(outcome.predict(model, values[split.test]))
        return self.held_out.loss(np.concatenate(predictions))


Judge = Callable[[Sequence[Choice]], Sequence[float] | Array]


class Search:
    features: bool

    def choose(self, problem: Problem) -> Choice:
        columns = len(problem.categorical) if self.features else 0
        named = problem.step.method.judge
        judge = (resolve_name(named) if named else InnerValidation)(problem)
        exempt = problem.columns.mask(problem.columns.forced | problem.columns.clinical)
        return self.run(judge, problem.step.open_settings, columns, problem.seed, exempt if exempt.any() else False)

    def run(
        self, judge: Judge, settings: Sequence[Setting], columns: int, seed: int | None, always: Array | bool = False
    ) -> Choice:
        """The `settings`, and the mask of so many `columns`, that `judge` gives the least loss.

        The columns in the mask `always` are in every choice.
        """

        decode = decoder(settings, columns, always)
        for iteration, state in enumerate(self.history(judge, settings, columns, seed, always), 1):
            best = decode(state.leaders[0])
            state.report(iteration)
            if best.kept is not None:
                emit(Series("Features kept", "Iteration"), iteration, len(best.kept))
        return best

    def history(
        self, judge: Judge, settings: Sequence[Setting], columns: int, seed: int | None, always: Array | bool = False
    ) -> Iterator[Round]:
        """The search, round by round. `decoder` turns its positions into choices."""

        def fitness(choices: list[Choice]) -> Array:
            with listening(None):  # a trial's own curves are not the search's
                losses = np.nan_to_num(np.array(judge(choices), float), nan=np.inf, posinf=np.inf)
            if not columns:
                return losses
            shares = np.array([(choice.mask or b"").count(1) for choice in choices]) / columns
            return (1 - FEATURE_COST) * losses + FEATURE_COST * shares

        remembered = Remembered(decoder(settings, columns, always), fitness)
        # Features start in [0, 1]. The wolves' steps shrink near 0, so a cut there would soon stop them changing.
        lowest = np.r_[np.full(len(settings), -1), np.zeros(columns)]
        for iteration, state in enumerate(self._rounds(remembered, lowest, np.random.default_rng(seed)), 1):
            yield state
            emit(TRIED, iteration, len(remembered.seen))

    def trials(self, dimensions: int) -> int:
        """The most candidates that it will have judged."""
        raise NotImplementedError

    def _rounds(self, fitness: Remembered[Choice], lowest: Array, rng: np.random.Generator) -> Iterator[Round]:
        """Search from positions between `lowest` and 1."""
        raise NotImplementedError


@dataclass
class WolfSearch(Search):
    wolves: int
    iterations: int
    features: bool

    def trials(self, dimensions: int) -> int:
        return self.wolves * self.iterations

    def _rounds(self, fitness: Remembered[Choice], lowest: Array, rng: np.random.Generator) -> Iterator[Round]:
        return hunt(fitness, rng.uniform(lowest, 1, (self.wolves, len(lowest))), self.iterations, rng)


@dataclass
class RandomSearch(Search):
    evaluations: int
    features: bool

    def trials(self, dimensions: int) -> int:
        return self.evaluations

    def _rounds(self, fitness: Remembered[Choice], lowest: Array, rng: np.random.Generator) -> Iterator[Round]:
        leader, best = np.empty((0, len(lowest))), np.empty(0)
        size = max(RANDOM_BATCH, self.evaluations // MOST_RANDOM_BATCHES)
        for done in range(0, self.evaluations, size):
            batch = rng.uniform(lowest, 1, (min(size, self.evaluations - done), len(lowest)))
            scores = fitness(batch)
            if not len(best) or scores.min() < best[0]:
                leader, best = batch[[scores.argmin()]], scores[[scores.argmin()]]
            yield Round(leader, best, scores, batch)


def decoder(settings: Sequence[Setting], columns: int, always: Array | bool = False) -> Callable[[Array], Choice]:
    """A position has a coordinate from -1 to 1 for each setting, and then one for each column."""

    def decode(position: Array) -> Choice:
        chosen = tuple((s.name, _value(s, (at + 1) / 2)) for s, at in zip(settings, position, strict=False))
        return Choice(chosen, (_mask(position[len(settings) :]) | always).tobytes() if columns else None)

    return decode


def _value(setting: Setting, share: float) -> Value:
    """The value that lies `share` of the way through the setting's search range."""
    if setting.type in (str, bool):
        return setting.search[min(int(share * len(setting.search)), len(setting.search) - 1)]
    low, high = np.array(setting.search, float)
    value = low * (high / low) ** share if setting.log else low + (high - low) * share
    return round(value) if setting.type is int else float(f"{value:.3g}")


def _mask(position: Array) -> Array:
    """The features above a half or, where there are none, the highest."""
    return (position > 0.5) | (np.arange(len(position)) == position.argmax())
