"""A Cox model's effects as a statistician reads them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from cancerdash.arrays import Array
from cancerdash.methods.diagnostics import LONGEST_RANKING, Grid, Ranking
from cancerdash.metrics.survival.curves import Z

ALONE = -1


class Comparisons(NamedTuple):
    """For each column, the two values that its hazard ratio compares."""

    names: list[str]
    low: Array
    high: Array
    against: Array  # for one of several categories, the column of the commonest; otherwise `ALONE`

    def strongest(self, effects: Array) -> Array:
        """The columns worth showing, given what going from `low` to `high` does in each alone."""
        order = np.argsort(-np.abs(effects - np.r_[effects, 0][self.against]), kind="stable")
        return order[((self.low < self.high) & (self.against != np.arange(len(effects))))[order]][:LONGEST_RANKING]


def comparisons(X: Array, given: Sequence[str]) -> Comparisons:
    low, high = np.quantile(X, [0.25, 0.75], axis=0)
    low, high = np.where(low < high, [low, high], [X.min(axis=0), X.max(axis=0)])
    names, against, families = list(given), np.full(len(given), ALONE), defaultdict(list)
    for column, name in enumerate(given):
        if " = " in name and (X[:, column].min(), X[:, column].max()) == (0, 1):  # as categories are encoded
            families[name.partition(" = ")[0]].append(column)
            low[column], high[column] = 0, 1
    # Where every category has a column, one cannot change with the others unchanged.
    for family in (each for each in families.values() if np.allclose(X[:, each].sum(axis=1), 1)):
        against[family] = commonest = family[X[:, family].sum(axis=0).argmax()]
        for column in family:
            names[column] += f" against {given[commonest].partition(' = ')[2]}"
    return Comparisons(names, low, high, against)


def hazard_ratios(names: list[str], effects: Array, errors: Array, penalty: float) -> Ranking:
    low, ratios, high = (np.exp((effects + z * errors).clip(-20, 20)).tolist() for z in (-Z, 0, Z))
    return Ranking(
        title="Hazard ratios",
        note="For a number, its upper quartile against its lower (if they are equal, its highest value against its "
        "lowest), with the other features unchanged. Above 1 the event comes sooner. The penalty "
        f"({penalty:.3g}) draws ratios and their 95% intervals towards 1. They do not show causes.",
        x_label="Hazard ratio",
        names=names,
        values=ratios,
        low=low,
        high=high,
        reference=1,
        log_x=True,
    )


def proportionality(names: list[str], effects: Array, drift: Array) -> Grid:
    p_values = chdtrc(1, drift**2)
    change = np.where(drift * effects > 0, "Grows", "Fades or turns round")
    verdicts = np.where(p_values < 0.05 / len(names), change, "No clear change")
    return Grid(
        title="Check of proportional hazards",
        note="The model takes each ratio to be the same at all times. This tests that on Schoenfeld's residuals "
        f"against the rank of time; a change is named where p is below 0.05 / {len(names)}.",
        header=["Feature", "p", "Its effect over time"],
        rows=[[names[i], float(f"{p_values[i]:.2g}"), str(verdicts[i])] for i in np.argsort(p_values)],
    )
