"""A real grey wolf search, kept round by round to be watched, beside a random search with the same budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.methods.catalogue import Step, methods_of
from cancerdash.methods.catalogue.method import Method, Setting
from cancerdash.methods.search.tune import Choice, InnerValidation, Judge, Problem, RandomSearch, WolfSearch, decoder
from cancerdash.methods.select.subsets import NeighbourLoss
from cancerdash.progress import PART, Series, emit
from cancerdash.study import engine
from cancerdash.study.defaults import shape_of
from cancerdash.study.explore.surface import sampled
from cancerdash.study.folds.features import Features
from cancerdash.study.recipe import Recipe

WOLVES, ITERATIONS, GRID = 6, 12, 9
MOST_ROWS, MOST_COLUMNS = 200, 40
MAPPED = Series("Settings mapped", PART)


class Moment(NamedTuple):
    """One round of a search."""

    pack: list[Choice]
    leaders: list[Choice]  # the best so far first
    losses: Array  # the leaders'


@dataclass(frozen=True, eq=False)
class Hunt:
    wolves: list[Moment]
    random: list[Moment]


@dataclass(frozen=True, eq=False)
class Landscape:
    """The loss over two settings of a model."""

    settings: tuple[Setting, ...]
    x: list[float]
    y: list[float]
    losses: Array  # (y, x)


def axes_of(method: Method) -> tuple[Setting, ...]:
    return tuple(each for each in method.settings if each.search and each.type in (int, float))[:2]


def quick_models(cohort: Cohort) -> list[Method]:
    """Those with two settings to search, less the ones whose every fit grows many trees or runs many epochs."""
    suited = methods_of("model", shape_of(cohort)).values()
    return [m for m in suited if len(axes_of(m)) == 2 and not {s.name for s in m.settings} & {"trees", "epochs"}]


@dataclass(frozen=True, eq=False)
class Ground:
    """A few rows and columns of a cohort, as the training rows that a search would get. Nothing is held out."""

    cohort: Cohort
    features: Features

    @classmethod
    def of(cls, cohort: Cohort) -> "Ground":
        few = sampled(cohort, MOST_ROWS)
        recipe = Recipe(select=f"anova:k={MOST_COLUMNS}", models="naive-bayes").for_cohort(few)
        return cls(few, engine.fold_on(few, recipe, np.arange(len(few))).prepared().features)

    def landscape(self, method: Method) -> Landscape:
        settings, judge = axes_of(method), self._judge(method)
        decode, places = decoder(settings, 0), np.linspace(-1, 1, GRID)
        rows: list[Sequence[float] | Array] = []
        with threadpool_limits(1):
            for y in places:
                emit(MAPPED, len(rows), GRID)
                rows.append(judge([decode(np.array([x, y])) for x in places]))
        x, y = np.array([values_of(decode(np.array([at, at]))) for at in places]).T
        return Landscape(settings, x.tolist(), y.tolist(), np.array(rows))

    def hunt_settings(self, method: Method, seed: int) -> Hunt:
        return _hunt(self._judge(method), axes_of(method), 0, seed)

    def hunt_features(self, seed: int) -> Hunt:
        judge = NeighbourLoss(self.features.values, self.cohort.outcome.strata, self.cohort.groups, seed)
        return _hunt(judge, (), len(self.features.columns), seed)

    def _judge(self, method: Method) -> Judge:
        values, categorical = self.features.values, self.features.columns.categorical
        problem = Problem(Step(method, {}), values, categorical, self.cohort.outcome, self.cohort.groups, 0)
        return InnerValidation(problem)


def values_of(choice: Choice) -> list[float]:
    return [float(value or 0) for _, value in choice.settings]


def _hunt(judge: Judge, settings: Sequence[Setting], columns: int, seed: int) -> Hunt:
    searches = WolfSearch(WOLVES, ITERATIONS, bool(columns)), RandomSearch(WOLVES * ITERATIONS, bool(columns))
    decode: Callable[[Array], Choice] = decoder(settings, columns)
    with threadpool_limits(1):
        wolves, random = (
            [
                Moment(list(map(decode, state.positions)), list(map(decode, state.leaders)), state.fitness)
                for state in search.history(judge, settings, columns, seed + number)
            ]
            for number, search in enumerate(searches)
        )
    return Hunt(wolves, random)
