"""Growing a tree by gain ratio."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stirling2

from cancerdash.arrays import Array
from cancerdash.methods.entropy import bits, in_blocks
from cancerdash.methods.models.c50.tree import Branch, Cases, Condition

DEEPEST = 60
MOST_CATEGORIES = 30  # merging costs their cube, so rarer ones count as gaps
TINY = 1e-4


class Offer(NamedTuple):
    """A column's best question, with its gain and the information in the split itself, in bits a case."""

    question: Condition
    gain: float
    split: float


@dataclass(frozen=True)
class Grower:
    X: Array
    y: Array
    categorical: Array
    classes: int
    least: float  # the cases that at least two branches of a question must have

    def grow(self, cases: Cases, depth: int = 0) -> Branch:
        leaf = Branch(cases.counts(self.y, self.classes))
        if leaf.errors < TINY or leaf.size < 2 * self.least or depth == DEEPEST:
            return leaf
        if not (question := self._best_question(cases)):
            return leaf
        tree = Branch(leaf.counts, question, [self.grow(part, depth + 1) for part in question.divide(self.X, cases)])
        return tree if sum(end.errors for end in tree.leaves()) < leaf.errors - TINY else leaf

    def _best_question(self, cases: Cases) -> Condition | None:
        """The best gain ratio among the columns of at least average gain; alone, the ratio favours lopsided splits."""
        blocks = in_blocks(np.flatnonzero(~self.categorical), len(cases.rows) * self.classes)
        offers = [offer for columns in blocks for offer in self._thresholds(cases, columns)]
        offers += [offer for c in np.flatnonzero(self.categorical) for offer in self._subsets(cases, int(c))]
        if not offers:
            return None
        average = np.mean([offer.gain for offer in offers])
        good = sorted((offer for offer in offers if offer.gain >= average - TINY), key=lambda o: o.question.column)
        question = max(good, key=lambda offer: offer.gain / offer.split).question
        if not question.subsets:  # a threshold is a value that some training case has
            values = self.X[:, question.column].astype(float)
            question.threshold = float(values[values <= question.threshold].max())
        return question

    def _thresholds(self, cases: Cases, columns: Array) -> list[Offer]:
        """All cuts of all these columns at once. A column's gain pays for its choice of cut (Quinlan 1996)."""
        values = self.X[np.ix_(cases.rows, columns)].T
        order = values.argsort(axis=1)
        values = np.take_along_axis(values, order, axis=1).astype(float)
        by_class = (self.y[cases.rows] == np.arange(self.classes)[:, None]) * cases.weights
        running = (by_class[:, order] * ~np.isnan(values)).cumsum(axis=2)  # (classes, columns, cases)
        below, known = running[..., :-1], running[..., -1:]
        sizes, known_size, size = below.sum(axis=0), known.sum(axis=0), cases.weights.sum()
        least = np.maximum(np.minimum(0.1 * known_size / self.classes, 25), self.least) - TINY
        allowed = (values[:, :-1] < values[:, 1:]) & (sizes >= least) & (known_size - sizes >= least)
        if not allowed.any():
            return []
        left = np.where(allowed, bits(below) + bits(known - below), np.inf)
        each, cut = np.arange(len(columns)), left.argmin(axis=1)
        low, high = values[each, cut], values[each, cut + 1]
        tries = _tries(values, allowed, high - low)
        gains = (bits(known)[:, 0] - left[each, cut] - np.log2(tries)) / size
        lower, known_size = sizes[each, cut], known_size[:, 0]
        splits = bits(np.array([lower, known_size - lower, size - known_size])) / size
        middles = np.minimum((low + high) / 2, np.nextafter(high, low))
        return [
            Offer(Condition(int(columns[i]), middles[i]), gains[i], splits[i]) for i in np.flatnonzero(gains > TINY)
        ]

    def _subsets(self, cases: Cases, column: int) -> list[Offer]:
        """Start with a branch a category, merge the most alike two again and again, and offer the best stage."""
        values, size = self.X[cases.rows, column], cases.weights.sum()
        known = ~np.isnan(values)
        codes, code = np.unique(values[known], return_inverse=True)
        counts = np.zeros((self.classes, len(codes)))
        np.add.at(counts, (self.y[cases.rows[known]], code), cases.weights[known])
        common = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:MOST_CATEGORIES])
        counts, subsets = counts[:, common], [[int(each)] for each in codes[common]]
        offers = []
        while len(subsets) > 1:
            sizes = counts.sum(axis=0)
            ways = stirling2(len(common), len(subsets))  # to make so many branches; the gain pays for the choice
            gain = (bits(counts.sum(axis=1)) - bits(counts).sum() - np.log2(ways)) / size
            if gain > TINY and (sizes >= self.least - TINY).sum() > 1:
                split = bits(np.r_[sizes, size - sizes.sum()]) / size
                offers.append(Offer(Condition(column, subsets=subsets), float(gain), float(split)))
            counts, subsets = _merged(counts, subsets)
        return sorted(offers, key=lambda offer: offer.gain / offer.split)[-1:]


def _tries(values: Array, allowed: Array, margins: Array) -> Array:
    """The cuts that each column had to choose from. A cut with a wide margin was one of fewer as wide."""
    lowest = values[:, :-1].min(axis=1, where=allowed, initial=np.inf)
    highest = values[:, 1:].max(axis=1, where=allowed, initial=-np.inf)
    with np.errstate(all="ignore"):  # a column may allow no cut
        return np.fmin(allowed.sum(axis=1), (highest - lowest) / margins).clip(1)


def _merged(counts: Array, subsets: list[list[int]]) -> tuple[Array, list[list[int]]]:
    """Join the two branches whose joining loses least information."""
    first, second = np.array(list(combinations(range(len(subsets)), 2))).T
    joined, alone = counts[:, first] + counts[:, second], bits(counts)
    best = np.argmin(bits(joined) - alone[first] - alone[second])
    others = [each for each in range(len(subsets)) if each not in (first[best], second[best])]
    together = sorted(subsets[first[best]] + subsets[second[best]])
    return np.c_[counts[:, others], joined[:, best]], [*(subsets[each] for each in others), together]
