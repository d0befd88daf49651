"""Shapley values of a game that is played against each of a few backgrounds, for many rows at once."""

from dataclasses import dataclass
from math import comb

import numpy as np

from cancerdash.arrays import Array


@dataclass(frozen=True, eq=False)
class Coalitions:
    """The sets of players to try, and how their values make each player's share of the gain.

    Attributes:
        present: A (backgrounds, coalitions, players) mask. The first coalition is the empty one.
        weights: Of the same shape. A player's Shapley value is the sum of the coalitions' values times these.
    """

    present: Array
    weights: Array

    @classmethod
    def within(cls, budget: int, players: int, backgrounds: int) -> "Coalitions":
        """About `budget` coalitions in all, which are all that exist if there are no more."""
        each = budget // backgrounds
        pairs = max(1, each // (2 * players))
        if 2**players <= max(each, 2 * pairs * players):
            present, weights = (np.broadcast_to(part, (backgrounds, *part.shape)) for part in _every(players))
        else:
            rng = np.random.default_rng(0)  # so that the same patient gets the same reasons
            present, weights = map(
                np.array, zip(*(_sampled(players, pairs, rng) for _ in range(backgrounds)), strict=True)
            )
        return cls(present, weights / backgrounds)

    def shapley_values(self, values: Array) -> Array:
        """(rows, players, answers), from the coalitions' (rows, backgrounds, coalitions, answers) values."""
        return np.tensordot(values, self.weights, axes=([1, 2], [0, 1])).swapaxes(1, 2)


def _every(players: int) -> tuple[Array, Array]:
    """Shapley's own formula (1953)."""
    present = (np.arange(2**players)[:, None] >> np.arange(players)) % 2 == 1
    others = present.sum(axis=1, keepdims=True) - present
    by_others = 1 / (players * np.array([comb(players - 1, size) for size in range(players)]))
    return present, np.where(present, 1, -1) * by_others[others]


def _sampled(players: int, pairs: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Each player's gain on joining, in random orders and their reverses (Mitchell et al. 2022).

    The values add up exactly, and are themselves exact where no more than two players interact.
    """
    places = rng.permuted(np.tile(np.arange(players), (pairs, 1)), axis=1)
    places = np.vstack([places, players - 1 - places])[:, None]  # (orders, 1, players)
    sizes = np.arange(players + 1)[:, None]
    present, weights = places < sizes, np.subtract(places == sizes - 1, places == sizes, dtype=float) / len(places)
    # Every order starts with nobody and ends with everybody, so those two are tried once.
    ends = [0, -1]
    return (
        np.vstack([present[0, ends], present[:, 1:-1].reshape(-1, players)]),
        np.vstack([weights[:, ends].sum(axis=0), weights[:, 1:-1].reshape(-1, players)]),
    )
