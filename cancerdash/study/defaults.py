"""What a recipe leaves open is chosen from the shape of the data, and never from what the data says."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.methods.catalogue import NOUNS, Step, methods_of
from cancerdash.methods.catalogue.method import Kind, Shape
from cancerdash.words import listing

FEWEST_FOLDS = 5


def shape_of(cohort: Cohort) -> Shape:
    columns = cohort.columns
    return Shape(cohort.input.kind, cohort.outcome.kind, len(cohort), len(columns), counts=columns.counts)


def shape_after(kind: Kind, steps: Sequence[str], shape: Shape) -> Shape:
    """The shape that these steps hand on. Each must suit the shape that reaches it."""
    for step in (Step.parse(kind, text) for text in steps):
        for method in (step.method, *(member.method for member in step.members)):
            if not method.suits(shape if method is step.method else replace(shape, began_as="")):
                others = listing(methods_of(kind, shape), most=20) or "none"
                raise InputError(
                    f"The {NOUNS[kind]} “{method.name}” does not work on {shape.input} data with a {shape.outcome} "
                    f"outcome. Those that do: {others}."
                )
        shape = step.method.after(shape)
    return shape


def default_steps(kind: Kind, shape: Shape) -> tuple[str, ...]:
    steps: list[str] = []
    for method in methods_of(kind).values():
        if method.suits(shape) and (text := method.default(shape)):
            steps.append(text)
            shape = method.after(shape)
    return tuple(steps)


def default_folds(cohort: Cohort) -> int:
    """Ten; five on images and large data; and in between, as many as the smallest class has patients."""
    strata = cohort.outcome.strata
    smallest = min(len(np.unique(cohort.groups[strata == each])) for each in np.unique(strata))
    most = FEWEST_FOLDS if shape_of(cohort).large else cohort.input.most_folds
    return min(most, max(smallest, FEWEST_FOLDS), len(np.unique(cohort.groups)))


def preparation(given: tuple[str, ...] | None, later: Sequence[Step], shape: Shape) -> tuple[str, ...]:
    """The steps given, or the defaults. They end in a table if one of the `later` methods needs that, else not."""
    if later:
        shape = replace(shape, wanted=shape.input if all(step.method.suits(shape) for step in later) else "table")
    if given is None:
        return default_steps("prepare", shape)
    if not any(method.gives for method in methods_of("prepare", shape).values()):
        return given
    methods = [Step.parse("prepare", text).method for text in given]
    cut = next((at for at, method in enumerate(methods) if method.gives or not method.suits(shape)), len(given))
    before_table, rest = given[:cut], given[cut:]
    if shape.wanted == shape.input or not (rest or shape.wanted):
        return before_table
    if rest and methods[cut].gives:
        return given
    to_table, *usual = default_steps("prepare", replace(shape, wanted="table"))
    return (*before_table, to_table, *(rest or usual))
