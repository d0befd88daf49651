"""Building a cohort from an extract: which rows, which columns, and how follow-up is measured."""

import streamlit as st

from cancerdash.data.dates import holds_dates
from cancerdash.data.infer.conditions import meeting
from cancerdash.data.infer.labels import MOST_CLASSES, labels_among
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.ui.data import roles
from cancerdash.ui.opened import Opened, change_roles
from cancerdash.ui.widgets import elements, fields
from cancerdash.words import count

SIGNS = {"is": "=", "is not": "!=", "is at least": ">=", "is at most": "<=", "is above": ">", "is below": "<"}


def builder(opened: Opened) -> None:
    _rows(opened)
    roles.several(
        "Learn from only these columns",
        "features",
        opened.roles.features,
        opened.candidates.features,
        placeholder="All",
    )
    if opened.used_roles.target or opened.used_roles.event:
        _follow_up(opened)
    if opened.cohort:
        for step in opened.cohort.flow:
            st.caption(elements.plain(f"{count(step.patients, 'patient')} ({count(step.rows, 'row')}) {step.reason}."))


def _rows(opened: Opened) -> None:
    table, where = opened.table, opened.roles.where
    names = sorted(table.columns.names, key=lambda name: name not in table.columns.clinical)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = fields.kept(
            st.selectbox,
            "Keep the rows where",
            None,
            placeholder="Choose a column",
            options=names[: roles.MOST_OFFERED],
        )
        condition = _condition(table, name) if name else ""
        added = st.button("Add the condition", disabled=not name)
    if added and condition:
        with elements.telling_errors():
            if not meeting(table, [*where, condition], opened.used_roles.date_order).any():
                raise InputError(f"With “{condition}”, no row would be left.")
            change_roles(where=tuple(dict.fromkeys([*where, condition])))
            st.rerun()
    if where:
        fields.bound(st.multiselect, "Conditions", where, lambda kept: change_roles(where=tuple(kept)), options=[])


def _condition(table: Table, name: str) -> str:
    """The rest of a condition on a column, as the command would take it. "" until it is whole."""
    labels = table.columns.levels.get(name, ())
    is_category = bool(labels) and not holds_dates(table, name)
    signs = list(SIGNS)[:2] if is_category else list(SIGNS)
    sign = SIGNS[fields.kept(st.selectbox, "Test", signs[0], key="condition sign", options=signs)]
    if is_category and len(labels) <= MOST_CLASSES:
        value = ",".join(
            fields.kept(st.multiselect, "One of", [], key="condition values", options=labels, select_all=False)
        )
    else:
        value = fields.kept(st.text_input, "Value", "", key="condition value").strip()
    return f"{name}{sign}{value}" if value else ""


def _follow_up(opened: Opened) -> None:
    used, dates = opened.used_roles, opened.candidates.dates
    event = used.target or used.event

    def set_dates(start: str | None, end: tuple[str, ...]) -> None:
        if start:
            end = tuple(name for name in end if name != start) or tuple(name for name in dates if name != start)[-1:]
            change_roles(start=start, end=end, time=None, unit=None, target=None, event=event)
        else:
            change_roles(start=None, end=())

    with st.container(horizontal=True):
        if len(dates) > 1:
            fields.bound(
                st.selectbox,
                "Follow-up starts on",
                used.start,
                lambda name: set_dates(name, used.end),
                options=dates,
                optional=True,
            )
            fields.bound(
                st.multiselect,
                "And ends on the earliest of",
                used.end,
                lambda names: set_dates(used.start if names else None, tuple(names)),
                options=[name for name in dates if name != used.start],
                disabled=not used.start,
                select_all=False,
            )
        if used.date_order:
            orders = ["day-first", "month-first"]
            fields.bound(
                st.selectbox, "Dates are", used.date_order, lambda order: change_roles(date_order=order), options=orders
            )
    if used.event:
        _event(opened)


def _event(opened: Opened) -> None:
    used = opened.used_roles
    labels = roles.labels_of(opened.table, used)
    with st.container(horizontal=True):
        if len(labels) > 2:
            fields.bound(
                st.multiselect,
                "These values count as the event",
                labels_among(used.positive, labels, used.event or "") if used.positive else [],
                lambda chosen: change_roles(positive=",".join(chosen) or None),
                options=labels,
                select_all=False,
            )
        fields.bound(
            st.text_input,
            "The event in words",
            used.endpoint or "",
            lambda words: change_roles(endpoint=words.strip() or None),
            placeholder="relapse or death",
            help="It follows “the chance of” in every sentence.",
        )
