"""Scoring the chosen model on an outside cohort."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from cancerdash.data.read import table_of
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.model.external_cohort import read_external
from cancerdash.model.external_validation import MOST_SUBGROUPS, ExternalValidation
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts import performance
from cancerdash.report.text import comparisons
from cancerdash.study.intervals import HeldOut
from cancerdash.ui.predict.models import Chosen
from cancerdash.ui.widgets import download, elements, upload

MOST_OFFERED = 300  # columns in a list


@st.cache_resource(scope="session", max_entries=1, show_spinner="Reading…")
def _table(files: str, _sources: Sequence[Source]) -> Table:
    return table_of(_sources)


@st.cache_resource(scope="session", max_entries=1, show_spinner="Scoring…")
def _validation(key: str, _chosen: Chosen, _data: Sequence[Source | Table], _roles: Roles) -> ExternalValidation:
    return ExternalValidation.of(_chosen.model, read_external(_chosen.model, _data, _roles, Layout()))


def outside_cohort(chosen: Chosen) -> None:
    files, sources = upload.holding("Upload patients from elsewhere, with their true outcomes", "outside")
    if not sources:
        st.caption("A model is proven only on patients from another place or time than those that it learned from.")
        return
    key = f"{chosen.key} {files}"
    table = None if chosen.model.takes_images else _table(files, sources)
    roles = _roles(chosen, table, key) if table else Roles()
    validation = _validation(key + roles.model_dump_json(), chosen, [table] if table else sources, roles)

    st.subheader(elements.plain(comparisons.about_validation(validation)), anchor=False)
    if validation.warnings:
        st.warning("\n\n".join(map(elements.plain, validation.warnings)), icon=":material/warning:")
    st.caption(elements.plain(" ".join(validation.external.notes)))
    held_out = HeldOut(np.arange(len(validation.scored)), validation.predictions)
    charts = performance.usual_charts(validation.outcome, held_out, chosen.model.label)
    for chart, place in zip(charts, elements.two_columns(), strict=False):
        with place:
            elements.chart(*chart)
    _section("Calibration slope and intercept", comparisons.calibration(validation), comparisons.CALIBRATION)
    _section("Scores", comparisons.validation_scores(validation))
    if table:
        st.markdown("**Scores by subgroup**")
        offered = [name for name in _offered(table) if len(table.columns.levels.get(name, ())) <= MOST_SUBGROUPS]
        if column := st.selectbox("Split by", offered, None, key=f"subgroup {key}", width=360):
            elements.table(rows := comparisons.subgroups(validation, column), "Scores by subgroup")
            download.table(rows, "Subgroups")
    shifts = comparisons.shifts(validation)
    _section("Features that shifted", shifts, "Means here, less those in training." if shifts else "None did by much.")


def _section(title: str, rows: list[dict[str, str]], note: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{title}**", width="content")
        if rows:
            download.table(rows, title)
    if rows:
        elements.table(rows, title)
    if note:
        st.caption(note)


def _offered(table: Table) -> list[str]:
    """Of a matrix's thousands of columns, those at its ends, where labels stand."""
    names = table.columns.names
    return list(dict.fromkeys(names[: MOST_OFFERED // 2] + names[-MOST_OFFERED // 2 :]))


def _roles(chosen: Chosen, table: Table, key: str) -> Roles:
    def ask(label: str, options: Sequence[str]) -> str | None:
        return st.selectbox(label, options, None, placeholder="As in training", key=f"{label} {key}")

    with st.expander("Say which columns hold the outcome"), st.container(horizontal=True):
        if isinstance(chosen.model.outcome, TimeToEvent):
            given = {"time": ask("Time", _offered(table)), "unit": ask("Unit", ("days", "months", "years"))}
            given["event"] = column = ask("Event", _offered(table))
        else:
            given = {"target": (column := ask("True class", _offered(table)))}
        if column and len(chosen.model.estimand.labels) == 2:
            given["positive"] = ask("The disease or event", table.categories(column)[1][:MOST_OFFERED])
    return Roles.model_validate(given)
