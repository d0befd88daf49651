"""Pruning: first each branch by a pessimistic estimate of its errors, then the tree as a whole."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from scipy.special import betaincinv

from cancerdash.arrays import Array
from cancerdash.methods.models.c50.tree import Branch, Cases

WORTH_A_BRANCH = 0.1  # the errors that a larger tree must save


@dataclass(frozen=True)
class Pruner:
    X: Array
    y: Array
    confidence: float

    def prune(self, tree: Branch, cases: Cases) -> Branch:
        """From the leaves up, replace a tree with a leaf or with its largest branch, unless that seems worse."""
        leaf = Branch(cases.counts(self.y, len(tree.counts)))
        if not tree.question:
            return leaf
        parts = zip(tree.children, tree.question.divide(self.X, cases), strict=True)
        tree = Branch(leaf.counts, tree.question, [self.prune(child, part) for child, part in parts])
        largest = max(tree.children, key=lambda child: child.size)
        as_tree, as_leaf = (pessimistic_errors(each, self.confidence) for each in (tree, leaf))
        raised = self._feared(largest, cases) if largest.children else math.inf
        if as_leaf <= min(as_tree, raised) + WORTH_A_BRANCH:
            return leaf
        return self.prune(largest, cases) if raised <= as_tree + WORTH_A_BRANCH else tree

    def _feared(self, tree: Branch, cases: Cases) -> float:
        """The pessimistic errors of a tree if it were given these cases."""
        if not tree.question:
            return pessimistic_errors(Branch(cases.counts(self.y, len(tree.counts))), self.confidence)
        return sum(map(self._feared, tree.children, tree.question.divide(self.X, cases)))


def pessimistic_errors(tree: Branch, confidence: float) -> float:
    """The errors of all leaves, each at the upper confidence limit of its binomial rate."""
    leaves = [leaf for leaf in tree.leaves() if leaf.size]
    return sum(leaf.size * betaincinv(leaf.errors + 1, max(leaf.counts), 1 - confidence) for leaf in leaves)


def prune_globally(tree: Branch) -> None:
    """Cut the weakest links, while the training errors stay within one standard error of what they were."""
    errors = sum(leaf.errors for leaf in tree.leaves())
    allowance = math.sqrt(max(errors * (1 - errors / tree.size), 0))
    while links := [link for link in _links(tree) if link[1] <= allowance]:
        _, added, branch = min(links, key=lambda link: link[0])
        branch.question, branch.children = None, []
        allowance -= added


def _links(tree: Branch) -> Iterator[tuple[float, float, Branch]]:
    """For each question, the errors that cutting it would add: for each leaf saved, and in all."""
    if tree.children:
        leaves = tree.leaves()
        added = tree.errors - sum(leaf.errors for leaf in leaves)
        yield added / (len(leaves) - 1), added, tree
        for child in tree.children:
            yield from _links(child)
