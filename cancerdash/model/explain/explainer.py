"""Working out SHAP values against a background of the training cohort's centroids."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.cells import spelled
from cancerdash.data.columns import Columns
from cancerdash.model.explain import ALL_OTHERS, Effects, Reason, Reasons
from cancerdash.model.explain.scored import ScoredModel, scored_model
from cancerdash.model.explain.shapley import Coalitions
from cancerdash.model.fitted import FittedModel
from cancerdash.outcomes.estimand import reweighted

MOST_COLUMNS, LEADING = 200, 30  # above the first, only the leading columns are explained one by one
# How many mixtures of a row and a centroid are predicted: for one row, for a whole file, and for a cohort's chart.
ROW_BUDGET, FILE_BUDGET, CHART_BUDGET = 20_000, 4_000_000, 60_000
SCORES_CHEAPER = 10  # at least so many times, to mix the scores of a linear or tree model
ROW_CELLS, CELLS_AT_ONCE = 4_000_000, 1_000_000  # that one row's mixtures may fill, and that are held at a time
COHORT_ROWS, FEWER_ROWS = 150, 50  # fewer where the data is wide or long, and so the model slow


class Explainer:
    """Rows hold the columns that the model needs.

    A row and a centroid are mixed after the steps that treat each column alone. That gives the same answers as mixing
    them first, and spares the work on the thousands of genes that selection drops.
    """

    def __init__(self, model: FittedModel) -> None:
        self.model = model
        self._centroids = model.lineage.prepared(model.profile.centroids)

    @cached_property
    def weights(self) -> Array:
        """Each column's share of how far the answer moves when a column crosses its usual range."""
        profile, width = self.model.profile, len(self.model.needs)
        trend = profile.centroids[-1] - profile.centroids[0]
        # Many columns move in blocks, each the way that it goes with the prediction, and share the effect
        # by how far apart their centroids lie.
        block = np.arange(width) * min(width, MOST_COLUMNS) // width
        masks = np.eye(block[-1] + 1, dtype=bool)
        ends = self.model.lineage.prepared(np.where(trend < 0, profile.usual[::-1], profile.usual))
        low, high = self._mixed(ends, block, np.broadcast_to(masks, (len(self._centroids), *masks.shape)))
        moved = np.abs(high - low).mean(axis=(0, 2))
        separation = profile.centroids.std(axis=0) / np.where(profile.spread > 0, profile.spread, np.inf)
        strength = np.nan_to_num(separation) ** 2 + 1e-6
        weights = moved[block] * strength / np.bincount(block, strength)[block] + 1e-12
        return weights / weights.sum()

    @cached_property
    def columns(self) -> Array:
        """The positions of the columns that get a value of their own, those that matter most first."""
        order = np.argsort(-self.weights, kind="stable")
        return order if len(order) <= MOST_COLUMNS else order[:LEADING]

    def shap_values(self, rows: Array, shares: Array, budget: int) -> tuple[Array, Array]:
        """The centroids' mean (answers,) probabilities, and (rows, columns, answers) effects on them.

        The columns are those of `columns` and, where they are not all, one more for all the others.
        `shares` is how common each answer is taken to be, and `budget` how many mixtures to predict for each row.
        """
        player = np.full(rows.shape[1], len(self.columns))
        player[self.columns] = np.arange(len(self.columns))
        prepared, players = self.model.lineage.prepared(rows), int(player.max()) + 1
        budget = budget * SCORES_CHEAPER if self._scored else min(budget, ROW_CELLS // prepared.shape[1])
        coalitions = Coalitions.within(min(budget, ROW_BUDGET), players, len(self._centroids))
        mixed = self._mixed_scores if self._scored else self._mixed
        values = reweighted(mixed(prepared, player, coalitions.present), self.model.estimand.shares, shares)
        return values[0, :, 0].mean(axis=0), coalitions.shapley_values(values)

    def reasons(self, rows: Array, answers: Array, shares: Array, among: int = 1) -> list[Reasons]:
        """Each row's reasons for its answer. The more rows they are `among`, the less is spent on each."""
        base, effects = self.shap_values(rows, shares, FILE_BUDGET // among)
        needs, found = self.model.needs, []
        for row, answer, own in zip(rows, answers, effects, strict=True):
            named = [(needs.names[column], shown(needs, column, row[column])) for column in self.columns]
            named.append((ALL_OTHERS, ""))
            each = [Reason(*name, effect) for name, effect in zip(named, own[:, answer].tolist(), strict=False)]
            each.sort(key=lambda reason: -abs(reason.effect))
            found.append(Reasons(self.model.estimand.labels[answer], float(base[answer]), each))
        return found

    def of_cohort(self, values: Array) -> list[Effects]:
        """For each answer, the effects in a sample of rows that are laid out as in training."""
        model, needs = self.model, self.model.needs
        most = COHORT_ROWS if len(needs) <= MOST_COLUMNS and len(values) <= 5_000 else FEWER_ROWS
        rows = values[np.random.default_rng(0).permutation(len(values))[:most]]
        rows = model.lineage.normalised(rows, model.lineage.needed)
        effects = self.shap_values(rows, model.estimand.shares, CHART_BUDGET // len(rows))[1]
        found = []
        for answer, label in enumerate(model.estimand.labels):
            own = effects[:, : len(self.columns), answer]
            order = np.argsort(-np.abs(own).mean(axis=0), kind="stable")
            names = [needs.names[column] for column in self.columns[order]]
            found.append(Effects(label, names, needs.levels, rows[:, self.columns[order]], own[:, order]))
        return found

    def _mixed(self, prepared: Array, player: Array, present: Array) -> Array:
        """(rows, centroids, coalitions, answers) probabilities of each centroid with some columns taken from a row.

        `player` numbers the needed columns, and `present` is a (centroids, coalitions, players) mask of those taken.
        """
        model, shape = self.model, (len(prepared), *present.shape[:2])
        player = player[model.lineage.sources]
        size, found = max(1, CELLS_AT_ONCE // len(player)), []
        for start in range(0, math.prod(shape), size):
            row, centroid, coalition = np.unravel_index(np.arange(start, min(start + size, math.prod(shape))), shape)
            mixed = np.where(present[centroid, coalition][:, player], prepared[row], self._centroids[centroid])
            found.append(model.estimand.probability(model.predict_prepared(mixed)))
        return np.vstack(found).reshape(*shape, -1)

    @cached_property
    def _scored(self) -> ScoredModel | None:
        return None if self.model.lineage.mixing else scored_model(self.model.estimator.estimator)

    def _mixed_scores(self, prepared: Array, player: Array, present: Array) -> Array:
        """The same, without asking the estimator: a column that is taken adds its exact effect on the scores."""
        assert self._scored
        model, parts, found = self.model, self._scored.parts, []
        from_scores = replace(model.estimator, estimator=self._scored)
        owners = np.eye(present.shape[2])[:, player[model.lineage.sources]]
        starts = np.hstack([part.scores(self._centroids) for part in parts])
        for centroid, start, taken in zip(self._centroids, starts, present, strict=True):
            effects = owners @ np.dstack([part.shap_values(prepared, centroid) for part in parts])
            scores = (start + taken @ effects).reshape(-1, len(start))
            probability = model.estimand.probability(model.outcome.predict(from_scores, scores))
            found.append(probability.reshape(len(prepared), len(taken), -1))
        return np.stack(found, axis=1)


def shown(columns: Columns, position: int, value: float) -> str:
    """A value as the user gave it."""
    if np.isnan(value):
        return "missing"
    levels = columns.levels.get(columns.names[position])
    return levels[int(value)] if levels else spelled(float(f"{value:.6g}"))
