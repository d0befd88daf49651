"""A tree, and how cases pass down it. A case that cannot answer a question goes down every branch, in fractions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cancerdash.arrays import Array


class Cases(NamedTuple):
    rows: Array
    weights: Array

    def counts(self, y: Array, classes: int) -> list[float]:
        return np.bincount(y[self.rows], self.weights, classes).astype(float).tolist()


@dataclass
class Condition:
    """Whether a number is at most `threshold` or, given `subsets` of categories, which of them holds the value."""

    column: int
    threshold: float = 0
    subsets: list[list[int]] = field(default_factory=list)

    def answers(self, X: Array, rows: Array) -> Array:
        """A (branches, rows) mask. A gap, or a category that was not seen here, is in no branch."""
        values = X[rows, self.column]
        if self.subsets:
            return np.array([np.isin(values, subset) for subset in self.subsets])
        return np.array([values <= self.threshold, values > self.threshold])

    def divide(self, X: Array, cases: Cases, sizes: list[float] | None = None) -> list[Cases]:
        """The cases of each branch. Those with no answer are shared by `sizes`, by default as the others went."""
        answers = self.answers(X, cases.rows)
        shares = answers @ cases.weights if sizes is None else np.array(sizes)
        fractions = np.where(answers.any(axis=0), answers, (shares / (shares.sum() or 1))[:, None])
        return [Cases(cases.rows[each > 0], (cases.weights * each)[each > 0]) for each in fractions]


@dataclass
class Branch:
    counts: list[float]  # the weight of the training cases of each class that came here
    question: Condition | None = None
    children: list["Branch"] = field(default_factory=list)

    @property
    def size(self) -> float:
        return sum(self.counts)

    @property
    def majority(self) -> int:
        return self.counts.index(max(self.counts))

    @property
    def errors(self) -> float:
        """The cases that it would get wrong as a leaf."""
        return self.size - max(self.counts)

    def leaves(self) -> list["Branch"]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]

    def visits(self, X: Array, cases: Cases) -> Iterator[tuple["Branch", Cases]]:
        """Each branch that some of the cases reach, with those cases."""
        yield self, cases
        if self.question:
            parts = self.question.divide(X, cases, [child.size for child in self.children])
            for child, part in zip(self.children, parts, strict=True):
                if len(part.rows):
                    yield from child.visits(X, part)

    def probability(self, X: Array) -> Array:
        """A leaf's shares of the classes, with one more case that is divided as all the training cases are."""
        prior = np.array(self.counts) / self.size
        probability = np.zeros((len(X), len(prior)))
        for branch, (rows, weights) in self.visits(X, whole(len(X))):
            if not branch.children:
                probability[rows] += weights[:, None] * (branch.counts + prior) / (branch.size + 1)
        return probability


def whole(rows: int) -> Cases:
    return Cases(np.arange(rows), np.ones(rows))
