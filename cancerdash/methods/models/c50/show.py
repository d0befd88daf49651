"""A tree's working: its diagram, its rules and the features that it uses."""

from collections.abc import Iterator, Sequence

import numpy as np

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.diagnostics import DRAWN_DEPTH, Diagnostic, Grid, Node, Ranking, Tree
from cancerdash.methods.models.c50.tree import Branch, Condition
from cancerdash.words import count

MOST_RULES = 100


def shown(trees: list[Branch], usage: Array, columns: Columns, labels: Sequence[str]) -> list[Diagnostic]:
    tree, used = trees[0], np.flatnonzero(usage)
    which = f"The first of {len(trees)} boosted trees" if len(trees) > 1 else "The pruned tree"
    rules = sorted(_rules(tree, columns), key=lambda rule: -rule[1].size)[:MOST_RULES]
    rows: list[list[str | int | float]] = [
        [" and ".join(tests) or "Always", labels[leaf.majority], f"{leaf.size:,.0f}", f"{leaf.errors:,.0f}"]
        for tests, leaf in rules
    ]
    names = [columns.names[column] for column in used]
    note = f"{which} has {count(len(tree.leaves()), 'leaf', 'leaves')}."
    shapes: list[Diagnostic] = [
        Tree(title="The tree", note=note, root=_node(tree, "", columns, labels, DRAWN_DEPTH)),
        Grid(
            title="Its rules", note="One a leaf, the largest first.", header=["If", "Then", "Rows", "Wrong"], rows=rows
        ),
    ]
    if names:
        shapes.append(Ranking.of_largest("Attribute usage", "Share of rows asked about it", names, usage[used]))
    return shapes


def _answers(question: Condition, columns: Columns) -> list[str]:
    if not question.subsets:
        return [f"≤ {question.threshold:.4g}", f"> {question.threshold:.4g}"]
    levels = columns.levels[columns.names[question.column]]
    named = [[levels[code] for code in subset] for subset in question.subsets]
    return [f"= {names[0]}" if len(names) == 1 else f"in {{{', '.join(names)}}}" for names in named]


def _rules(tree: Branch, columns: Columns, tests: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Branch]]:
    if not tree.question:
        yield tests, tree
        return
    for child, answer in zip(tree.children, _answers(tree.question, columns), strict=True):
        yield from _rules(child, columns, (*tests, f"{columns.names[tree.question.column]} {answer}"))


def _node(tree: Branch, branch: str, columns: Columns, labels: Sequence[str], depth: int) -> Node:
    majority = tree.majority
    if not (tree.question and depth):
        return Node.end(labels[majority], branch, tree.size, majority, cut_off=bool(tree.question))
    parts = zip(tree.children, _answers(tree.question, columns), strict=True)
    children = [_node(child, answer, columns, labels, depth - 1) for child, answer in parts]
    return Node(
        text=columns.names[tree.question.column], branch=branch, rows=tree.size, majority=majority, children=children
    )
