"""Scoring the chosen model on an outside cohort."""

from collections.abc import Sequence

import streamlit as st

from cancerdash.data.read import table_of
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.errors import InputError
from cancerdash.model.external_validation import ExternalValidation, validate
from cancerdash.model.rows import Recoding
from cancerdash.report.charts import performance
from cancerdash.report.text import external
from cancerdash.study.subgroups import MOST_SUBGROUPS
from cancerdash.ui import draft
from cancerdash.ui.predict import coding
from cancerdash.ui.widgets import elements, fields, upload
from cancerdash.ui.widgets.models import Chosen


class Outside(upload.Files):
    """The outside cohort's files."""


@st.cache_resource(scope="session", max_entries=1, show_spinner="Reading…")
def _table(files: str, _sources: Sequence[Source]) -> Table:
    return table_of(_sources)


@st.cache_resource(scope="session", max_entries=1, show_spinner="Scoring…")
def _validation(
    key: str, _chosen: Chosen, _data: Sequence[Source | Table], _roles: Roles, _recoding: Recoding
) -> ExternalValidation:
    return validate(_chosen.model, _data, _roles, Layout(), _recoding)


def outside_cohort(chosen: Chosen) -> None:
    model, files = chosen.model, draft.part(Outside)
    files.box("Upload patients from elsewhere, with their true outcomes", "outside")
    if not files.sources:
        st.caption("A model is proven only on patients from another place or time than those that it learned from.")
        return
    score, validation = st.container(), None
    table, roles, recoding = None, Roles(), Recoding()
    if model.needs:
        table = _table(files.key, files.sources)
        with st.expander("Say which columns hold the outcome", key="outside outcome"):
            roles = coding.roles(model, table, files.key)
        with st.expander("Map a column or its values", key="outside coding"):
            recoding = coding.recoding(
                model, table, files.key, _unmatched(f"{chosen.key} {files.key}", chosen, files.sources)
            )
    key = f"{chosen.key} {files.key} {roles.model_dump_json()} {recoding.model_dump_json()}"
    with score, elements.telling_errors():
        validation = _validation(key, chosen, [table] if table else files.sources, roles, recoding)
        st.subheader(elements.plain(external.about_validation(validation)), anchor=False)
        elements.warnings(validation.warnings)
        st.caption(elements.plain(" ".join(validation.external.notes)))
    if validation:
        _details(validation, files.key)


@st.cache_data(scope="session", max_entries=1, show_spinner=False)
def _unmatched(key: str, _chosen: Chosen, _sources: Sequence[Source]) -> list[str]:
    """The model's columns that the file, as it came, lacks or codes otherwise."""
    try:
        return list(_chosen.model.intake.read(_sources).unmatched)
    except InputError:  # it has none of them
        return list(_chosen.model.needs.names)


def _details(validation: ExternalValidation, key: str) -> None:
    charts = performance.usual_charts(validation.outcome, validation.held_out, validation.model.label)
    for chart, place in zip(charts, elements.two_columns(), strict=False):
        with place:
            elements.chart(*chart)
    _section("Calibration slope and intercept", external.calibration(validation), external.CALIBRATION)
    _section("Scores", external.validation_scores(validation), external.about_scores(validation))
    if table := validation.external.table:
        st.markdown("**Scores by subgroup**")
        levels = table.columns.levels
        offered = [name for name in coding.offered(table.columns.names) if len(levels.get(name, ())) <= MOST_SUBGROUPS]
        if column := fields.kept(st.selectbox, "Split by", None, key=f"subgroup {key}", options=offered, width=360):
            elements.table(external.subgroups(validation, column), "Scores by subgroup")
    shifts = external.shifts(validation)
    _section("Features that shifted", shifts, "Means here, less those in training." if shifts else "None did by much.")


def _section(title: str, rows: list[dict[str, str]], note: str = "") -> None:
    st.markdown(f"**{title}**")
    if rows:
        elements.table(rows, title)
    if note:
        st.caption(elements.plain(note))
