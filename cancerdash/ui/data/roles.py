"""Showing and changing how a table was read, and what its columns are for."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from cancerdash.data.infer.target import MOST_CLASSES, with_outcome
from cancerdash.data.roles import Roles
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.ui.data.opening import Opened, change_layout, change_roles
from cancerdash.words import count

MOST_OFFERED = 300  # columns in a list; any other can be typed in
WINDOW = (50, 40)  # rows and columns of the preview
NOBODY = "One a row"
NEW_OUTCOME: dict[str, Any] = {"positive": None, "merge": {}, "omit": (), "competing": None, "unit": None}


def _widget(opened: Opened, name: str, apply: Callable[[Any], None]) -> dict[str, Any]:
    key = f"{opened.key} {name}"
    return {"key": key, "on_change": lambda: apply(st.session_state[key])}


def _choice(label: str, options: Sequence[Any], value: Any, **more: Any) -> None:
    options = list(options) if value is None or value in options else [value, *options]
    st.selectbox(label, options, None if value is None else options.index(value), **more)


def _offered(table: Table) -> list[str]:
    names = table.columns.names
    if len(names) <= MOST_OFFERED:
        return list(names)
    return list(dict.fromkeys([*list(table.columns.levels)[:100], *names[:100], *names[-100:]]))


def _used(opened: Opened) -> Roles:
    """The roles as inferred or, where they give no cohort, as far as they are known, so that they can be mended."""
    for attempt in (lambda: opened.result[1], lambda: with_outcome(opened.table, opened.roles)):
        try:
            return attempt()
        except InputError:
            continue
    return opened.roles


def main_roles(opened: Opened) -> None:
    table, roles = opened.table, _used(opened)
    columns, typed = _offered(table), {"accept_new_options": len(table.columns) > MOST_OFFERED}
    outcome, inferred = roles.target or roles.event, opened.cohort.outcome.counts() if opened.cohort else {}

    def set_outcome(name: str | None) -> None:
        change_roles(target=name, event=None, time=None, **NEW_OUTCOME)

    def set_time(name: str | None) -> None:
        change_roles(time=name, target=None if name else outcome, event=outcome if name else None, merge={}, omit=())

    with st.container(horizontal=True):
        about = "The column to predict: a class, or whether an event happened."
        _choice("Outcome", columns, outcome, help=about, **typed, **_widget(opened, "outcome", set_outcome))
        if outcome in table.columns.position and len(labels := _labels(table, roles)) <= MOST_CLASSES:
            _choice(
                "Positive class",
                labels,
                roles.positive or inferred.get("positive"),
                placeholder="All classes apart",
                help="The disease or event. Among many classes, choosing one sets it against the rest.",
                **_widget(opened, "positive", lambda label: change_roles(positive=label)),
            )
        _choice(
            "Patient",
            [NOBODY, *columns],
            roles.patient or NOBODY,
            help="Rows of one patient stay on one side of every split.",
            **typed,
            **_widget(opened, "patient", lambda name: change_roles(patient="" if name == NOBODY else name)),
        )
        _choice(
            "Time to the outcome",
            ["None", *(name for name in columns if name not in table.columns.levels)],
            roles.time or "None",
            help="For recurrence or survival: the time until the event, or until the last visit without it.",
            disabled=not outcome,
            **typed,
            **_widget(opened, "time", lambda name: set_time(None if name == "None" else name)),
        )
        if roles.time:
            unit = _widget(opened, "unit", lambda unit: change_roles(unit=unit))
            _choice("Unit", ["days", "months", "years"], roles.unit or inferred.get("unit"), **unit)


def _labels(table: Table, roles: Roles) -> list[str]:
    labels = table.categories(roles.target or roles.event or "")[1]
    return list(dict.fromkeys(roles.merge.get(label, label) for label in labels if label not in roles.omit))


def more_roles(opened: Opened) -> None:
    table, roles = opened.table, _used(opened)
    found = opened.cohort.findings if opened.cohort else ()
    left_out = [name for f in found if f.kind in ("identifier", "outcome-leak") and not f.caution for name in f.columns]
    left, right = st.columns(2)
    left.multiselect(
        "Leave out these columns",
        list(dict.fromkeys([*roles.drop, *_offered(table)])),
        roles.drop,
        accept_new_options=len(table.columns) > MOST_OFFERED,
        select_all=False,
        **_widget(opened, "drop", lambda names: change_roles(drop=tuple(names))),
    )
    right.multiselect(
        "Keep these after all",
        list(dict.fromkeys([*roles.keep, *left_out, *table.hints.drop])),
        roles.keep,
        help="Undoes a finding. The study will say that you did.",
        select_all=False,
        **_widget(opened, "keep", lambda names: change_roles(keep=tuple(names))),
    )
    if roles.target in table.columns.position and 2 < len(labels := table.categories(roles.target)[1]) <= MOST_CLASSES:
        left.multiselect(
            "Merge these classes",
            labels,
            list(roles.merge),
            select_all=False,
            **_widget(
                opened, "merge", lambda own: change_roles(merge=dict.fromkeys(own, " or ".join(own)), positive=None)
            ),
        )
        right.multiselect(
            "Leave out these classes",
            labels,
            roles.omit,
            select_all=False,
            **_widget(opened, "omit", lambda own: change_roles(omit=tuple(own), positive=None)),
        )
    if roles.event:
        with left:
            _choice(
                "Competing event",
                ["None", *_offered(table)],
                roles.competing or "None",
                help="An event that rules the other out, such as death before recurrence.",
                **_widget(opened, "competing", lambda name: change_roles(competing=None if name == "None" else name)),
            )
    if any(finding.kind == "duplicate-rows" for finding in found):
        split = _widget(opened, "copies", lambda on: change_roles(split_copies=on))
        st.toggle("The equal rows are different patients, and may be split", roles.split_copies, **split)


def reading_options(opened: Opened) -> None:
    layout = opened.layout
    sheets = opened.table.sheets if opened.is_read else ()
    with st.container(horizontal=True):
        if len(sheets) > 1:
            _choice("Sheet", sorted(sheets), sheets[0], **_widget(opened, "sheet", lambda s: change_layout(sheet=s)))
        _choice(
            "Decimal mark",
            [".", ","],
            layout.decimal,
            placeholder="As the file shows",
            format_func={".": "Point (1,234.5)", ",": "Comma (1.234,5)"}.get,
            **_widget(opened, "decimal", lambda mark: change_layout(decimal=mark)),
        )
        _choice(
            "Features are in",
            ["columns", "rows"],
            layout.genes_in,
            placeholder="As the file shows",
            **_widget(opened, "genes", lambda side: change_layout(genes_in=side)),
        )


def preview(opened: Opened) -> None:
    """A window on the file, with each column's role above it."""
    table, (cohort, roles) = opened.table, opened.result
    role = {name: "id" for finding in cohort.findings if finding.kind == "identifier" for name in finding.columns}
    role |= dict.fromkeys(cohort.columns.names, "feature")
    named = {"patient": roles.patient, "outcome": roles.target, "time": roles.time, "event": roles.event}
    role |= {name: what for what, name in named.items() if name}
    special = [name for name in table.columns.names if role.get(name) not in ("feature", None)]
    names = list(dict.fromkeys([*special, *table.columns.names[: WINDOW[1]]]))[: WINDOW[1]]
    top = table.take(np.arange(min(len(table), WINDOW[0])))
    shown = {f"{name} · {role.get(name, 'ignored')}": top.texts(name) for name in names}
    st.dataframe(shown, height=320, alt="The first rows of the file")
    st.caption(f"{len(top)} of {count(len(table), 'row')} and {len(names)} of {count(len(table.columns), 'column')}.")
