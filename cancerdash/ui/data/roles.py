"""The controls for what a table's columns are for."""

from collections.abc import Sequence
from typing import Any, get_args

import streamlit as st

from cancerdash.data.infer.labels import MOST_CLASSES
from cancerdash.data.roles import Roles, Unit
from cancerdash.data.table import Table
from cancerdash.ui.opened import Opened, change_roles
from cancerdash.ui.widgets import fields

MOST_OFFERED = 300  # columns in a list; any other can be typed in
NONE, ALL_CLASSES, FROM_DATES = "None", "All classes apart", "From dates"
NO_FOLLOW_UP: dict[str, Any] = dict.fromkeys(("time", "start", "event", "competing", "unit", "endpoint")) | {"end": ()}
WHOLE_CLASSES: dict[str, Any] = {"positive": None, "merge": {}, "omit": ()}


def offered(names: Sequence[str], *first: str) -> dict[str, Any]:
    """The options of a list of columns. Of thousands, the first are listed and the rest can be typed."""
    return {"options": [*first, *names[:MOST_OFFERED]], "accept_new_options": len(names) > MOST_OFFERED}


def several(label: str, role: str, value: Sequence[str], names: Sequence[str], **more: Any) -> None:
    """A list for a role that takes several columns."""

    def apply(chosen: list[str]) -> None:
        change_roles(**{role: tuple(chosen)})

    fields.bound(st.multiselect, label, value, apply, select_all=False, **offered(names), **more)


def main_roles(opened: Opened) -> None:
    roles, fit = opened.used_roles, opened.candidates
    column = roles.target or roles.event

    def set_time(name: str) -> None:
        if name == NONE:
            change_roles(**NO_FOLLOW_UP | {"target": column, "positive": None})
        elif name != FROM_DATES:
            change_roles(time=name, start=None, end=(), unit=None, target=None, event=column)

    with st.container(horizontal=True):
        outcome(opened, "Outcome", fit.outcomes, "The column to predict: a class, or whether an event happened.")
        positive_class(opened)
        patient(opened, fit.patients, "One a row")
        fields.bound(
            st.selectbox,
            "Time to the outcome",
            FROM_DATES if roles.start else roles.time or NONE,
            set_time,
            help="For recurrence or survival: the time until the event, or until the last visit without it.",
            disabled=not column,
            **offered(fit.times, NONE),
        )
        if roles.time:
            unit = roles.unit or opened.inferred("unit")
            units = get_args(Unit)
            fields.bound(
                st.selectbox, "Unit", unit, lambda new: change_roles(unit=new), options=units, placeholder="Not known"
            )


def outcome(opened: Opened, label: str, names: Sequence[str], about: str) -> None:
    roles = opened.used_roles

    def apply(name: str) -> None:
        change_roles(target=name, **NO_FOLLOW_UP, **WHOLE_CLASSES)

    options: dict[str, Any] = offered(names) | {"accept_new_options": len(opened.table.columns) > MOST_OFFERED}
    fields.bound(st.selectbox, label, roles.target or roles.event, apply, help=about, **options)


def patient(opened: Opened, names: Sequence[str], nobody: str) -> None:
    fields.bound(
        st.selectbox,
        "Patient",
        opened.used_roles.patient or nobody,
        lambda name: change_roles(patient="" if name == nobody else name),
        key="patient column",
        help="All of one patient stays on one side of every split.",
        **offered(names, nobody),
    )


def positive_class(opened: Opened) -> None:
    roles = opened.used_roles
    merged = (roles.merge.get(label, label) for label in labels_of(opened.table, roles) if label not in roles.omit)
    if not (labels := list(dict.fromkeys(merged))):
        return
    can_stay_apart = len(labels) > 2 and not roles.event
    fields.bound(
        st.selectbox,
        "Positive class",
        roles.positive or (ALL_CLASSES if can_stay_apart else opened.inferred("positive")),
        lambda label: change_roles(positive=None if label == ALL_CLASSES else label),
        options=[ALL_CLASSES, *labels] if can_stay_apart else labels,
        help="The disease or event. Among many classes, choosing one sets it against the rest.",
    )


def labels_of(table: Table, roles: Roles) -> list[str]:
    """The values of the outcome's column, unless they are too many to be classes."""
    name = roles.target or roles.event
    labels = table.categories(name)[1] if name and name in table.columns.position else []
    return labels if len(labels) <= MOST_CLASSES else []


def more_roles(opened: Opened) -> None:
    table, roles = opened.table, opened.used_roles
    undos = [finding.undo.options for finding in (opened.cohort.findings if opened.cohort else ()) if finding.undo]
    left_out = [*(name for options in undos for name in options.get("keep", ())), *table.hints.drop]
    left, right = st.columns(2)
    with left:
        several("Leave out these columns", "drop", roles.drop, opened.candidates.features)
    with right:
        several("Keep these after all", "keep", roles.keep, left_out, help="Undoes a finding. The study will say so.")
    if roles.target and len(labels := labels_of(table, roles)) > 2:
        with left:
            fields.bound(
                st.multiselect,
                "Merge these classes",
                list(roles.merge),
                lambda own: change_roles(merge=dict.fromkeys(own, " or ".join(own)), positive=None),
                options=labels,
                select_all=False,
            )
        with right:
            omitted_classes(opened)
    if roles.event:
        with left:
            fields.bound(
                st.selectbox,
                "Competing event",
                roles.competing or NONE,
                lambda name: change_roles(competing="" if name == NONE else name),
                help="An event that rules the other out, such as death before recurrence.",
                **offered(opened.candidates.outcomes, NONE),
            )
    split_copies(opened)


def omitted_classes(opened: Opened) -> None:
    fields.bound(
        st.multiselect,
        "Leave out these classes",
        opened.roles.omit,
        lambda own: change_roles(omit=tuple(own), positive=None),
        options=labels_of(opened.table, opened.used_roles),
        placeholder="No class",
        select_all=False,
    )


def split_copies(opened: Opened) -> None:
    """The way back from a finding's undo."""
    if opened.roles.split_copies:
        label = "Copies may fall on both sides of a split"
        fields.bound(st.toggle, label, True, lambda on: change_roles(split_copies=on))
