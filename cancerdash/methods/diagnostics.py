"""The shapes in which a fitted method shows its working, by way of `working(columns, labels)`.

`columns` describes what the method was fitted to, and `labels` names the classes.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field

from cancerdash.arrays import Array

LONGEST_RANKING = 30
DRAWN_DEPTH = 4  # questions from a tree's root


class Titled(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    title: str
    note: str = ""  # one line on how to read it


class Note(Titled, frozen=True):
    shape: Literal["note"] = "note"


class Curves(Titled, frozen=True):
    shape: Literal["curves"] = "curves"
    x_label: str
    y_label: str
    x: list[float]
    lines: dict[str, list[float]]
    style: Literal["lines", "bars", "points"] = "lines"
    log_y: bool = False


class Ranking(Titled, frozen=True):
    """Named values, drawn as bars; with `low` and `high`, as points with intervals."""

    shape: Literal["ranking"] = "ranking"
    x_label: str
    names: list[str]
    values: list[float]
    low: list[float] | None = None
    high: list[float] | None = None
    reference: float | None = None  # a line to compare the values with
    log_x: bool = False

    @classmethod
    def of_largest(cls, title: str, x_label: str, names: Sequence[str], values: Array, note: str = "") -> "Ranking":
        """The values furthest from zero."""
        top = np.argsort(-np.abs(np.nan_to_num(values)), kind="stable")[:LONGEST_RANKING]
        return cls(title=title, note=note, x_label=x_label, names=[names[i] for i in top], values=values[top].tolist())


class Grid(Titled, frozen=True):
    shape: Literal["grid"] = "grid"
    header: list[str]
    rows: list[list[str | int | float]]


class Node(BaseModel, frozen=True):
    text: str  # the question asked here, or a leaf's answer
    branch: str = ""  # the answer to the parent's question that leads here
    rows: float
    majority: int  # the number of the commonest class
    children: list["Node"] = []

    @classmethod
    def end(cls, label: str, branch: str, rows: float, majority: int, cut_off: bool) -> "Node":
        """A leaf, or the place where the drawing of a deeper tree is cut off."""
        return cls(text=f"mostly {label} …" if cut_off else label, branch=branch, rows=rows, majority=majority)


class Tree(Titled, frozen=True):
    shape: Literal["tree"] = "tree"
    root: Node


Diagnostic = Annotated[Note | Curves | Ranking | Grid | Tree, Field(discriminator="shape")]
