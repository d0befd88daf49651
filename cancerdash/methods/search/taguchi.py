"""Taguchi's method: a few balanced trials show each factor's own effect, where all combinations would take for ever."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cancerdash.arrays import Array
from cancerdash.errors import InputError
from cancerdash.methods.search.gwo import Remembered, Round
from cancerdash.methods.search.tune import Choice, Search

MOST_FACTORS = 2**15 - 1
TRIALS_AT_ONCE = 64


def trials_for(factors: int) -> int:
    """The first power of two above the number of factors."""
    if factors > MOST_FACTORS:
        raise InputError(
            f"A Taguchi array takes at most {MOST_FACTORS:,} features, not {factors:,}. "
            "Put a filter before it, such as anova:k=100."
        )
    return 1 << factors.bit_length()


def orthogonal_array(factors: int) -> Iterator[Array]:
    """A few rows at a time of Sylvester's Hadamard matrix, less its first column. True is the high level.

    Any two columns hold each of the four pairs of levels equally often.
    """
    trials = np.arange(trials_for(factors))
    for start in trials[::TRIALS_AT_ONCE]:
        yield np.bitwise_count(trials[start : start + TRIALS_AT_ONCE, None] & np.arange(1, factors + 1)) % 2 == 0


def signal_to_noise(losses: Array) -> Array:
    """Smaller is better, in decibels. The losses are mean squared errors already."""
    return -10 * np.log10(np.clip(losses, 1e-4, 1e4))


def main_effects(factors: int, ratios: Array) -> Array:
    """For each factor, the mean ratio of the trials at its high level less that of the others."""
    parts = np.split(ratios - ratios.mean(), range(TRIALS_AT_ONCE, len(ratios), TRIALS_AT_ONCE))
    at_high = sum((part @ rows for part, rows in zip(parts, orthogonal_array(factors), strict=True)), np.zeros(factors))
    return (4 * at_high / len(ratios)).round(10)


@dataclass
class TaguchiSearch(Search):
    """Each round tries the middles of both halves of every range, keeps the better halves, and confirms them."""

    rounds: int
    features: bool

    def trials(self, dimensions: int) -> int:
        return self.rounds * (trials_for(dimensions) + 1)

    def _rounds(self, fitness: Remembered[Choice], lowest: Array, rng: np.random.Generator) -> Iterator[Round]:
        centre, reach = (1 + lowest) / 2, (1 - lowest) / 4
        leader, best = centre[None], np.array([np.inf])
        for _ in range(self.rounds):
            trials = (centre + np.where(rows, reach, -reach) for rows in orthogonal_array(len(centre)))
            losses = np.concatenate([fitness(positions) for positions in trials])
            centre = centre + np.where(main_effects(len(centre), signal_to_noise(losses)) > 0, reach, -reach)
            reach = reach / 2
            if (confirmed := fitness(centre[None])) < best:
                leader, best = centre[None], confirmed
            yield Round(leader, best, losses)
