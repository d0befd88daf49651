"""A classifier on two features or components alone, and its probabilities all over their plane."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.columns import Columns
from cancerdash.data.splits import Split, hold_out
from cancerdash.methods.chain import Complete, through
from cancerdash.methods.select.filters import gappy_fisher_score
from cancerdash.study import engine
from cancerdash.study.recipe import Recipe

MOST_ROWS, HELD_OUT, SIDE = 800, 0.3, 60
MARGIN = 0.05
MOST_COMPARED, UNLIKE = 30, 0.5  # columns, and their correlation


def sampled(cohort: Cohort, most: int) -> Cohort:
    """All rows, or about `most` of them with every class in its share."""
    if len(cohort) <= most:
        return cohort
    rng = np.random.default_rng(0)
    return cohort.take(hold_out(cohort.outcome.strata, np.arange(len(cohort)), most / len(cohort), rng).test)


@dataclass(frozen=True, eq=False)
class Surface:
    x: Array  # (SIDE,)
    y: Array
    probability: Array  # (y, x, classes)
    training: float  # the accuracy
    held_out: float


@dataclass(frozen=True, eq=False)
class Plane:
    """Rows of a table of classes, split once. Whatever chooses or makes its two columns sees training rows only."""

    cohort: Cohort
    split: Split

    @classmethod
    def of(cls, cohort: Cohort) -> "Plane":
        few = sampled(cohort, MOST_ROWS)
        return cls(few, hold_out(few.outcome.strata, few.groups, HELD_OUT, np.random.default_rng(0)))

    def ranked_features(self) -> list[str]:
        """The numeric columns, those that differ most by class first. The second is one that is unlike the first."""
        columns, rows = self.cohort.columns, self.split.train
        classes = np.unique(self.cohort.outcome.strata[rows], return_inverse=True)[1]
        order = np.argsort(-gappy_fisher_score(self.cohort.values[rows], classes), kind="stable")
        order = order[~columns.categorical[order]]
        leading = self.cohort.values[rows][:, order[:MOST_COMPARED]]
        with np.errstate(all="ignore"):  # a column may be constant in these rows
            likeness = np.corrcoef(Complete.fit(leading, np.zeros(leading.shape[1], bool)).transform(leading).T)[0]
        second = max(1, int((np.abs(likeness) < UNLIKE).argmax()))
        return list(dict.fromkeys(columns.names[position] for position in (order[0], order[second], *order)))

    def on_features(self, names: Sequence[str]) -> "Plane":
        values = self.cohort.values[:, [self.cohort.columns.position[name] for name in names]]
        return self._on(Complete.fit(values[self.split.train], np.zeros(2, bool)).transform(values), names)

    def on_components(self) -> "Plane":
        plain = replace(self.cohort, columns=replace(self.cohort.columns, clinical=frozenset(), forced=frozenset()))
        chain = engine.fit_on(plain, Recipe(select="pca:k=2", models="knn").for_cohort(plain), self.split.train)
        return self._on(through(chain.steps, plain.values), ("Component 1", "Component 2"))

    def _on(self, values: Array, names: Sequence[str]) -> "Plane":
        return Plane(replace(self.cohort, values=values.astype(float), columns=Columns(tuple(names))), self.split)

    def surface(self, model: str) -> Surface:
        cohort, outcome = self.cohort, self.cohort.outcome
        chain = engine.fit_on(cohort, Recipe(prepare="standardize", models=model), self.split.train)
        margins = MARGIN * np.ptp(cohort.values, axis=0)
        x, y = np.linspace(cohort.values.min(axis=0) - margins, cohort.values.max(axis=0) + margins, SIDE).T
        grid = np.dstack(np.meshgrid(x, y)).reshape(-1, 2)
        predictions = outcome.predict(chain, np.vstack([cohort.values, grid]))
        probability = outcome.estimand.probability(predictions)
        right = probability[: len(cohort)].argmax(axis=1) == outcome.y
        accuracies = (float(right[rows].mean()) for rows in (self.split.train, self.split.test))
        return Surface(x, y, probability[len(cohort) :].reshape(SIDE, SIDE, -1), *accuracies)
