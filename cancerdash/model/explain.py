"""Why a model answers as it does: SHAP values, in the user's own columns whatever the steps made of them."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cells import spelled
from cancerdash.data.columns import Columns
from cancerdash.methods.chain import through
from cancerdash.model.fitted import FittedModel, traced
from cancerdash.outcomes.estimand import reweighted

MOST_COLUMNS, LEADING = 200, 30  # above the first, only the leading columns are explained one by one
ALL_OTHERS = "all others"
SAMPLES, CELLS = 2_500, 2_000_000  # coalitions beyond two a column, and the cells that they may fill
COHORT_ROWS, FEWER_ROWS, COHORT_SAMPLES = 150, 50, 500  # fewer where the data is wide or long, and so the model slow
_random_state = threading.Lock()


@dataclass(frozen=True)
class Reason:
    column: str
    value: str
    effect: float  # on the probability


@dataclass(frozen=True)
class Reasons:
    """`base` and the effects add up to the probability of `label`. The largest effect is first."""

    label: str
    base: float
    each: list[Reason]

    def leading(self, most: int) -> list[Reason]:
        """The largest effects, and the others as one."""
        named = [reason for reason in self.each if reason.column != ALL_OTHERS][:most]
        rest = [reason.effect for reason in self.each if reason not in named]
        return [*named, Reason(ALL_OTHERS, "", sum(rest))] if rest else named


@dataclass(frozen=True, eq=False)
class Effects:
    """SHAP values of many rows. `values` and `effects` are (rows, names), and the name with most effect is first."""

    label: str
    names: list[str]
    levels: Mapping[str, tuple[str, ...]]
    values: Array
    effects: Array


class Explainer:
    """Rows hold the columns that the model needs.

    A row and a centroid are mixed after the steps that treat each column alone. That gives the same answers as mixing
    them first, and spares the work on the thousands of genes that selection drops.
    """

    def __init__(self, model: FittedModel) -> None:
        self.model = model
        self._alone, sources = traced(model.steps, len(model.columns))
        self._sources = np.searchsorted(model.needed, sources)
        self._centroids = self._prepared(model.profile.centroids)

    @cached_property
    def weights(self) -> Array:
        """Each column's share of how far the answer moves when a column crosses its usual range."""
        profile, width = self.model.profile, len(self.model.needs)
        trend = profile.centroids[-1] - profile.centroids[0]
        # Many columns move in blocks, each the way that it goes with the prediction, and share the effect
        # by how far apart their centroids lie.
        block = np.arange(width) * min(width, MOST_COLUMNS) // width
        masks = np.eye(block[-1] + 1, dtype=bool)[:, block]
        ends = self._prepared(np.where(trend < 0, profile.usual[::-1], profile.usual))
        moved = np.abs(self._mixed(ends[1], masks) - self._mixed(ends[0], masks)).mean(axis=(1, 2))
        separation = profile.centroids.std(axis=0) / np.where(profile.spread > 0, profile.spread, np.inf)
        strength = np.nan_to_num(separation) ** 2 + 1e-6
        weights = moved[block] * strength / np.bincount(block, strength)[block] + 1e-12
        return weights / weights.sum()

    @cached_property
    def columns(self) -> Array:
        """The positions of the columns that get a value of their own, those that matter most first."""
        order = np.argsort(-self.weights, kind="stable")
        return order if len(order) <= MOST_COLUMNS else order[:LEADING]

    def shap_values(self, row: Array, shares: Array, samples: int = SAMPLES) -> tuple[Array, Array]:
        """The centroids' mean probabilities, and (columns, answers) effects. A last row may be that of all others."""
        import shap

        player = np.full(len(row), len(self.columns))
        player[self.columns] = np.arange(len(self.columns))
        players, prepared = player.max() + 1, self._prepared(row[None])[0]

        def coalition_value(present: Array) -> Array:
            probability = self._mixed(prepared, present.astype(bool)[:, player])
            return reweighted(probability, self.model.estimand.shares, shares).mean(axis=1)

        samples = max(4 * players, min(2 * players + samples, CELLS // self._centroids.size))
        with _seeded():
            game = shap.KernelExplainer(coalition_value, np.zeros((1, players)))
            effects = game.shap_values(np.ones(players), nsamples=samples, l1_reg=False, silent=True)
        return game.expected_value, effects

    def reasons(self, row: Array, answer: int, shares: Array) -> Reasons:
        base, effects = (each[..., answer] for each in self.shap_values(row, shares))
        needs = self.model.needs
        named = [(needs.names[column], shown(needs, column, row[column])) for column in self.columns]
        each = [Reason(*name, float(effect)) for name, effect in zip([*named, (ALL_OTHERS, "")], effects, strict=False)]
        return Reasons(self.model.estimand.labels[answer], float(base), sorted(each, key=lambda r: -abs(r.effect)))

    def of_cohort(self, values: Array) -> list[Effects]:
        """For each answer, the effects in a sample of rows that are laid out as in training."""
        model, needs = self.model, self.model.needs
        most = COHORT_ROWS if len(needs) <= MOST_COLUMNS and len(values) <= 5_000 else FEWER_ROWS
        rows = values[np.random.default_rng(0).permutation(len(values))[:most]].take(model.needed, axis=1)
        effects = np.array([self.shap_values(row, model.estimand.shares, COHORT_SAMPLES)[1] for row in rows])
        found = []
        for answer, label in enumerate(model.estimand.labels):
            own = effects[:, : len(self.columns), answer]
            order = np.argsort(-np.abs(own).mean(axis=0), kind="stable")
            names = [needs.names[column] for column in self.columns[order]]
            found.append(Effects(label, names, needs.levels, rows[:, self.columns[order]], own[:, order]))
        return found

    def widened(self, values: Array) -> Array:
        wide = np.zeros((len(values), len(self.model.columns)))
        wide[:, self.model.needed] = values
        return wide

    def _prepared(self, rows: Array) -> Array:
        return through(self.model.steps[: self._alone], self.widened(rows))

    def _mixed(self, prepared: Array, masks: Array) -> Array:
        """(masks, centroids, answers) probabilities of each centroid with the masked columns taken from a row."""
        model, found = self.model, []
        for part in np.array_split(masks, min(len(masks), -(-len(masks) * self._centroids.size // CELLS))):
            mixed = np.where(part[:, None, self._sources], prepared, self._centroids).reshape(-1, len(prepared))
            predictions = model.outcome.predict(model.estimator, through(model.steps[self._alone :], mixed))
            found.append(model.estimand.probability(predictions))
        return np.vstack(found).reshape(len(masks), len(self._centroids), -1)


def shown(columns: Columns, position: int, value: float) -> str:
    """A value as the user gave it."""
    if np.isnan(value):
        return "missing"
    levels = columns.levels.get(columns.names[position])
    return levels[int(value)] if levels else spelled(float(f"{value:.6g}"))


@contextmanager
def _seeded() -> Iterator[None]:
    """SHAP draws from NumPy's global generator. Seeding it gives the same patient the same reasons."""
    with _random_state:
        before = np.random.get_state()  # noqa: NPY002
        np.random.seed(0)  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(before)  # noqa: NPY002
