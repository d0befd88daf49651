"""The top of one of scikit-learn's trees, as working."""

from collections.abc import Sequence
from typing import Any

from cancerdash.arrays import Array
from cancerdash.data.columns import Columns
from cancerdash.methods.diagnostics import DRAWN_DEPTH, Node


def diagram(tree: Any, shares: Array, columns: Columns, labels: Sequence[str]) -> Node:
    """`shares` is (nodes, classes)."""

    def node(at: int, branch: str, depth: int) -> Node:
        rows, majority, asks = tree.weighted_n_node_samples[at], int(shares[at].argmax()), tree.children_left[at] >= 0
        if not (asks and depth):
            return Node.end(labels[majority], branch, rows, majority, cut_off=asks)
        sides = {"≤": tree.children_left[at], ">": tree.children_right[at]}
        children = [node(child, f"{sign} {tree.threshold[at]:.4g}", depth - 1) for sign, child in sides.items()]
        return Node(
            text=columns.names[tree.feature[at]], branch=branch, rows=rows, majority=majority, children=children
        )

    return node(0, "", DRAWN_DEPTH)
