"""The methods that a visitor has chosen, as they apply to the data that is open."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.methods.catalogue import NOUNS, Step, methods_of
from cancerdash.methods.catalogue.method import Kind, Method
from cancerdash.study.defaults import default_steps, shape_of
from cancerdash.study.recipe import Recipe, field_of
from cancerdash.ui import state
from cancerdash.ui.widgets.elements import plain
from cancerdash.words import listing, quoted


class Stage(NamedTuple):
    kind: Kind
    offered: dict[str, Method]
    steps: list[Step]  # those chosen that suit the data; where none were chosen, the defaults


def stages(cohort: Cohort) -> Iterator[Stage]:
    shape = shape_of(cohort)
    for kind in NOUNS:
        offered = methods_of(kind, shape)
        if any(method.gives for method in offered.values()):  # steps that suit what such a step hands on may follow it
            offered = {name: method for name, method in methods_of(kind).items() if shape.outcome in method.outcomes}
        chosen = state.work().steps.get(kind)
        steps = [step for step in chosen or () if step.method.name in offered]
        if chosen is None or (chosen and not steps):
            steps = [Step.parse(kind, text) for text in default_steps(kind, shape)]
        if kind == "prepare":  # a step on pictures, however late it was added, must precede their becoming a table
            steps.sort(key=lambda step: not step.method.suits(shape) or bool(step.method.gives))
        yield Stage(kind, offered, steps)
        for step in steps:
            shape = step.method.after(shape)


def _columns_in(field: str, value: Any) -> list[str]:
    """The columns that a field of the recipe names."""
    if field not in ("force", "reference", "subgroup", "validate_by", "validate_from") or not value:
        return []
    texts = [value] if isinstance(value, str) else value
    return [text.rpartition("=")[0] if field in ("reference", "validate_from") else text for text in texts]


def options(cohort: Cohort) -> dict[str, Any]:
    """The recipe's other fields, less any that names a column which this cohort lacks."""
    names, chosen = set(cohort.column_names), state.work().options
    return {field: value for field, value in chosen.items() if names.issuperset(_columns_in(field, value))}


def recipe(cohort: Cohort) -> Recipe:
    """Raises `InputError` where the choices make none."""
    texts = {}
    for kind, _, steps in stages(cohort):
        for step in steps:
            if step.method.members and not step.value(step.method.members):
                raise InputError(f"{step.method.label} has no members. Choose some among its settings, or remove it.")
        texts[field_of(kind)] = tuple(step.text for step in steps)
    chosen = options(cohort)
    if chosen.get("validate_by") == "":
        raise InputError("Under Validation, choose the column of sites or batches.")
    if "validate_from" in chosen and not chosen["validate_from"].rpartition("=")[2]:
        raise InputError("Under Validation, choose the column of dates, and type the first one to test on.")
    return Recipe(**texts, **chosen)


def say_what_is_left_out(cohort: Cohort) -> None:
    work, used = state.work(), options(cohort)
    steps = [
        step.method.label
        for kind, offered, _ in stages(cohort)
        for step in work.steps.get(kind, ())
        if step.method.name not in offered
    ]
    unused = (_columns_in(field, value) for field, value in work.options.items() if field not in used)
    columns = list(dict.fromkeys(name for names in unused for name in names))
    if steps:
        st.info(plain(f"You chose {listing(steps)}, which this data cannot use."), icon=":material/info:")
    if columns:
        said = f"You chose {quoted(columns)} on Train, but that does not suit this data's columns, so it is set aside."
        st.info(plain(said), icon=":material/info:")


def summary(cohort: Cohort) -> None:
    """For the Data screen: which methods its Train button would use, where they are not the defaults."""
    if not (state.work().steps or state.work().options):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        labels = [step.label for stage in stages(cohort) for step in stage.steps]
        labels += [f"{field.replace('_', ' ')} {_shown(value)}" for field, value in options(cohort).items() if value]
        st.caption(plain(f"With the methods chosen on Train: {listing(labels, most=12)}."), width="content")
        if st.button("Use the defaults", type="tertiary", icon=":material/undo:"):
            state.start_from(Recipe())
            st.rerun()
    say_what_is_left_out(cohort)


def _shown(value: Any) -> str:
    return " + ".join(value) if isinstance(value, tuple) else str(value)
