"""What a study of a time to an event shows."""

from collections import Counter
from typing import Any

import streamlit as st

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.model.predict import NOTICE
from cancerdash.report.charts.style import pens
from cancerdash.report.charts.survival import held_out as charts
from cancerdash.report.text import sentences, tables
from cancerdash.study.study import Study
from cancerdash.ui.recurrence.patient import patient_outlook
from cancerdash.ui.widgets import blocks, elements, fields
from cancerdash.ui.widgets.effects import show as show_effects
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace.folder import StudyFolder


def over_time(study: Study) -> None:
    for place, metric in zip(st.columns(2, gap="large"), charts.OVER_TIME, strict=True):
        with place:
            elements.chart(*charts.over_time(study, metric), key=metric)


def calibration(study: Study, stored: StudyFolder) -> None:
    outcome = charts.outcome_of(study).take(study.once_each(study.best).rows)
    usual = outcome.estimand.position
    look: dict[str, Any] = {
        "options": sorted({usual, *(outcome.reported().values() or outcome.checkpoints)}),
        "width": 220,
    }
    with st.container(horizontal=True):
        name = chosen_model(study, stored)
        position = fields.kept(
            st.selectbox, "By", usual, key=f"by {stored.path.name}", format_func=outcome.span, **look
        )
    chart = charts.calibration(
        outcome, study.once_each(name).predictions, position, pens(study.recipe.contenders)[name]
    )
    with st.columns(2, gap="large")[0]:
        elements.chart(*chart, key="calibration")


def scores(study: Study, stored: StudyFolder) -> None:
    st.markdown(elements.plain(sentences.answer(study)))
    st.caption(elements.plain(sentences.how_measured(study)))
    over_time(study)
    blocks.table(tables.leaderboard_table(study))
    calibration(study, stored)


def effects(study: Study, stored: StudyFolder) -> None:
    show_effects(study, stored)


def one_patient(study: Study, stored: StudyFolder) -> None:
    cohort, outcome = study.cohort, charts.outcome_of(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows, predictions = study.once_each(chosen_model(study, stored))
        names = _names(cohort, rows)
        look: dict[str, Any] = {"options": range(len(rows)), "format_func": names.__getitem__, "width": 220}
        hint = "Those who were held out. Type to search."
        number = fields.kept(st.selectbox, "Patient", 0, key=f"patient {stored.path.name}", help=hint, **look)
        link = {"icon": ":material/person_search:", "query_params": {"study": stored.path.name}}
        st.page_link("pages/predict.py", label="Enter a new patient", **link)  # type: ignore[arg-type]
    time, event, competing = outcome.y[rows[number]]
    ending = outcome.endpoint if event else outcome.competing if competing else "a last visit without the event"
    ended = outcome.timescale.span(time)
    said = f"The model never saw patient {names[number]}, whose follow-up ended at {ended} with {ending}."
    st.caption(elements.plain(said))
    patient_outlook(outcome, predictions[number])
    st.caption(elements.plain(" ".join([*outcome.cautions(), NOTICE])))


def _names(cohort: Cohort, rows: Array) -> list[str]:
    """Each row's id, with its place in the cohort where the id is missing or shared."""
    if not cohort.ids:
        return [f"no. {row + 1}" for row in rows]
    times = Counter(cohort.ids)
    return [cohort.ids[row] if times[cohort.ids[row]] == 1 else f"{cohort.ids[row]} (no. {row + 1})" for row in rows]
