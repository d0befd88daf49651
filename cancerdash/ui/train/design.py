"""The folded part of the recipe form: how the study is validated, and what it is compared with."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from cancerdash.data.checks.confounding import batch_columns
from cancerdash.data.cohort import Cohort
from cancerdash.study.defaults import default_folds
from cancerdash.ui import state
from cancerdash.ui.train import methods
from cancerdash.ui.widgets import fields
from cancerdash.ui.widgets.elements import plain

MOST_OFFERED = 300  # columns in a list; any other can be typed in
MOST_SITES = 50
# Each way to validate, under the recipe's field that sizes it.
WAYS = {
    "folds": "Cross-validation",
    "holdout": "Hold-out",
    "validate_by": "Leave out each site or batch",
    "validate_from": "Train on early, test on late",
}
REPEATABLE = ("folds", "holdout")
STARTS: dict[str, Any] = {"folds": None, "holdout": 0.3, "validate_by": "", "validate_from": ""}


def set_way(field: str, value: Any) -> None:
    options = state.work().options
    for other in WAYS:
        options.pop(other, None)
    if field not in REPEATABLE:
        options.pop("repeats", None)
    if value is not None:
        options[field] = value


def _setter(field: str) -> Callable[[Any], None]:
    return lambda value: state.work().options.update({field: value})


def validation(cohort: Cohort) -> None:
    chosen = methods.options(cohort)
    way = next((field for field in WAYS if chosen.get(field) is not None), "folds")
    with st.expander("Validation", key="validation"), st.container(horizontal=True, vertical_alignment="bottom"):
        fields.bound(
            st.selectbox,
            "Method",
            way,
            lambda field: set_way(field, STARTS[field]),
            options=WAYS,
            format_func=WAYS.get,
            help="In every one, a patient's rows stay on one side.",
        )
        CONTROLS[way](cohort, chosen.get(way), lambda value: set_way(way, value))
        if way in REPEATABLE:
            repeats = chosen.get("repeats", 1)
            fields.bound(st.number_input, "Repeats", repeats, _setter("repeats"), min_value=1, max_value=100)
        fields.bound(st.number_input, "Seed", chosen.get("seed", 0), _setter("seed"), min_value=0)


def _folds(cohort: Cohort, folds: int | None, apply: Callable[[Any], None]) -> None:
    fields.bound(st.number_input, "Folds", folds or default_folds(cohort), apply, min_value=2, max_value=1000)


def _holdout(cohort: Cohort, share: float, apply: Callable[[Any], None]) -> None:
    look: dict[str, Any] = {"min_value": min(0.05, share), "max_value": max(0.95, share), "step": 0.05}
    fields.bound(st.number_input, "Share held out", share, lambda typed: apply(round(typed, 4)), **look)


def _site(cohort: Cohort, column: str, apply: Callable[[Any], None]) -> None:
    about = "Each value is held out in turn, and the column is not used as a feature."
    _column("Site or batch", column or None, lambda name: apply(name or ""), _groupings(cohort), help=about)


def _cut(cohort: Cohort, cut: str, apply: Callable[[Any], None]) -> None:
    column, _, value = cut.rpartition("=")
    names = _offered(cohort)
    ordered = [name for name in names if not cohort.column(name).columns.levels]

    def change(new_column: str | None, new_value: str) -> None:
        apply(f"{new_column}={new_value.strip()}" if new_column else "")

    _column("Date or year", column or None, lambda name: change(name, ""), ordered)
    look: dict[str, Any] = {
        "placeholder": "2010 or 2010-07-01",
        "disabled": not column,
        "help": "Earlier rows are for training.",
    }
    fields.bound(st.text_input, "Test from", value, lambda typed: change(column, typed), **look)


CONTROLS: dict[str, Callable[[Cohort, Any, Callable[[Any], None]], None]] = {
    "folds": _folds,
    "holdout": _holdout,
    "validate_by": _site,
    "validate_from": _cut,
}


def _offered(cohort: Cohort) -> list[str]:
    """Every column, or of a wide table those that are not its genes."""
    columns = cohort.columns
    if len(columns) <= MOST_OFFERED:
        return list(cohort.column_names)
    described = columns.clinical | columns.levels.keys()
    return [name for name in cohort.column_names if name in described or name not in columns.position][:MOST_OFFERED]


def _groupings(cohort: Cohort) -> list[str]:
    """The columns with few enough values to be sites."""
    sizes = {name: len(np.unique(cohort.column(name).values)) for name in _offered(cohort)}
    return [name for name, size in sizes.items() if 1 < size <= MOST_SITES]


def _column(label: str, value: str | None, apply: Callable[[Any], None], names: Sequence[str], **look: Any) -> None:
    fields.bound(st.selectbox, label, value, apply, options=names, optional=True, placeholder="Choose a column", **look)


def comparisons(cohort: Cohort) -> None:
    if not cohort.column_names:
        return
    chosen, columns = methods.options(cohort), cohort.columns
    clinical_first = sorted(columns.names, key=lambda name: name not in columns.clinical)[:MOST_OFFERED]
    with st.expander("Forced columns and subgroups", key="comparisons"), st.container(horizontal=True):
        fields.bound(
            st.multiselect,
            "Keep in every model",
            chosen.get("force", ()),
            lambda names: _setter("force")(tuple(names)),
            options=clinical_first,
            accept_new_options=len(columns) > MOST_OFFERED,
            select_all=False,
            placeholder="None",
            help="They are never selected away or shrunk, and the result says what the other columns add to them.",
        )
        about = "Held-out scores are also given for each of its values."
        _column(
            "Scores by subgroup",
            chosen.get("subgroup"),
            _setter("subgroup"),
            _offered(cohort),
            help=about,
        )


def sweep(cohort: Cohort) -> None:
    """Explore makes sweeps. One that came here with its study can be changed or cleared."""
    if vary := methods.options(cohort).get("vary"):
        fields.bound(st.text_input, "Sweep", vary, lambda typed: _setter("vary")(typed or None))


def offer_batches(cohort: Cohort) -> None:
    """Where the classes span batches, a model can be tested on a batch that it never saw."""
    if methods.options(cohort).get("validate_by"):
        return
    for name in batch_columns(cohort):
        if st.button(plain(f"Validate by “{name}”"), icon=":material/stacks:", help="Hold out each batch in turn."):
            set_way("validate_by", name)
            st.rerun()
