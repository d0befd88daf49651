"""Saying how an outside cohort's columns and values answer to a model's."""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import streamlit as st

from cancerdash.data.roles import Roles, Unit
from cancerdash.data.table import Table
from cancerdash.model.model import Model
from cancerdash.model.names import matching
from cancerdash.model.rows import Recoding
from cancerdash.ui.widgets import fields
from cancerdash.ui.widgets.elements import plain

MOST_OFFERED = 300  # columns in a list
MOST_VALUES = 12  # of a column, for each to get a field
MOST_MAPPED = 10  # columns that get fields unasked
WIDTH = 200


def offered(names: Sequence[str]) -> list[str]:
    """Of a matrix's thousands of columns, those at its ends, where labels stand."""
    return list(dict.fromkeys([*names[: MOST_OFFERED // 2], *names[-MOST_OFFERED // 2 :]]))


def _choice(scope: str, label: str, options: Sequence[str], placeholder: str = "As in training") -> Any:
    look: dict[str, Any] = {"options": options, "placeholder": placeholder, "width": WIDTH}
    return fields.kept(st.selectbox, plain(label), None, key=f"{scope} {label}", **look)


def roles(model: Model, table: Table, key: str) -> Roles:
    """`key` changes with the file."""
    ask, columns, labels = partial(_choice, key), offered(table.columns.names), model.outcome.labels
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if labels:
            given = {"target": (column := ask("True class", columns))}
        else:
            given = {"time": ask("Time", columns), "unit": ask("Unit", get_args(Unit))}
            given["event"] = column = ask("Event", columns)
        values = table.categories(column)[1] if column else []
        if values and len(labels) <= 2:
            given["positive"] = ask("The disease or event", values[:MOST_OFFERED])
        elif len(values) <= MOST_VALUES:
            given["merge"] = {value: new for value in values if (new := ask(f"“{value}” is", labels, "The same"))}
    return Roles.model_validate(given)


def recoding(model: Model, table: Table, key: str, unmatched: Sequence[str]) -> Recoding:
    """Fields for the model's columns that were chosen for mapping: at first, the `unmatched` ones."""
    names = fields.kept(
        st.multiselect,
        "The model's columns to map",
        list(unmatched) if len(unmatched) <= MOST_MAPPED else [],
        key=f"{key} mapped {model.outcome.name}",
        options=list(dict.fromkeys([*unmatched[:MOST_OFFERED], *offered(model.needs.names)])),
        select_all=False,
    )
    columns, factors, values = {}, {}, {}
    for name in names:
        scope, same = f"{key} {name}", matching([name], table.columns.names).get(name)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if chosen := _choice(scope, f"“{name}” is in", offered(table.columns.names), same or "No column"):
                columns[name] = chosen
            if not (column := chosen or same):
                continue
            if not (name in model.needs.levels or column in table.columns.levels):
                look: dict[str, Any] = {
                    "key": f"{scope} factor",
                    "format": "%g",
                    "width": WIDTH,
                    "help": "10 turns cm into mm.",
                }
                if (factor := fields.kept(st.number_input, plain(f"Multiply “{column}” by"), 1.0, **look)) != 1:
                    factors[name] = factor
            if mapped := _values(table, column, model.needs.levels.get(name), f"{scope} {column}"):
                values[name] = mapped
    return Recoding(columns=columns, factors=factors, values=values)


def _values(table: Table, column: str, levels: Sequence[str] | None, scope: str) -> dict[str, str]:
    """A few values are mapped one by one. Many numbers are mapped by the band that each category stands for."""

    def typed(label: str, placeholder: str) -> str:
        look: dict[str, Any] = {"key": f"{scope} {label}", "placeholder": placeholder, "width": WIDTH}
        return fields.kept(st.text_input, plain(label), "", **look).strip()

    given = table.categories(column)[1]
    if len(given) > MOST_VALUES:
        banded = levels[:MOST_VALUES] if levels and column not in table.columns.levels else ()
        return {band: level for level in banded if (band := typed(f"“{level}” stands for", "<=20, 20-50 or >50"))}
    if levels:
        return {old: new for old in given if (new := _choice(scope, f"“{old}” is", levels, "The same"))}
    return {old: new for old in given if (new := typed(f"“{old}” is", "The same number"))}
