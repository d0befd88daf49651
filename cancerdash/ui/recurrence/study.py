"""What a study of a time to an event shows."""

import streamlit as st

from cancerdash.model.predict import NOTICE
from cancerdash.report.charts.style import pens
from cancerdash.report.charts.survival import held_out as charts
from cancerdash.report.text import sentences, tables
from cancerdash.study.study import Study
from cancerdash.ui.recurrence.patient import patient_outlook
from cancerdash.ui.results import chosen_model, diagnostics
from cancerdash.ui.widgets import elements
from cancerdash.workspace.folder import StudyFolder


def over_time(study: Study) -> None:
    endpoint = charts.outcome_of(study).endpoint
    left, right = st.columns(2, gap="large")
    with left:
        note = "How well the risk parts those who have had it by then from those who have not. Higher is better."
        elements.chart(charts.over_time(study, "time_auc"), f"AUC over time for {endpoint}", note, key="auc")
    with right:
        note = "The error of the predicted chances. Below the dotted line beats giving everyone the cohort's curve."
        elements.chart(charts.over_time(study, "brier"), f"Brier score over time for {endpoint}", note, key="brier")


def calibration(study: Study, stored: StudyFolder) -> None:
    outcome = charts.outcome_of(study)
    spans = {at: outcome.span(at) for at in outcome.reported().values() or outcome.checkpoints}
    with st.container(horizontal=True):
        name = chosen_model(study, stored)
        at_five = min(4, len(spans) - 1)
        position = st.selectbox("By", spans, at_five, format_func=spans.__getitem__, width=160)
    note = "Patients are grouped by their held-out prediction. On the dotted line, it came true as often as it said."
    rows, predictions = study.once_each(name)
    figure = charts.calibration(outcome.take(rows), predictions, position, pens(study.recipe.contenders)[name])
    with st.columns(2, gap="large")[0]:
        elements.chart(figure, f"Calibration for {outcome.endpoint}", note, "calibration")


def scores(study: Study, stored: StudyFolder) -> None:
    st.markdown(elements.plain(sentences.answer(study)))
    st.caption(elements.plain(sentences.how_measured(study)))
    over_time(study)
    elements.table(tables.leaderboard(study), "Leaderboard")
    calibration(study, stored)


def effects(study: Study, stored: StudyFolder) -> None:
    endpoint = charts.outcome_of(study).endpoint
    st.caption("From the fits on all rows. They show what the models rely on, not how well they do.")
    for name in study.summary.models:
        if (stage := study.final.models[name]).diagnostics:
            st.subheader(elements.plain(study.labels[name]), anchor=False)
            named = (each.model_copy(update={"title": f"{each.title} for {endpoint}"}) for each in stage.diagnostics)
            diagnostics.draw(list(named), name)


def one_patient(study: Study, stored: StudyFolder) -> None:
    cohort, outcome = study.cohort, charts.outcome_of(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows, predictions = study.once_each(chosen_model(study, stored))
        number = st.number_input("Patient", 1, len(rows), help="Counted among those who were held out.", width=160)
        link = {"icon": ":material/person_search:", "query_params": {"study": stored.path.name}}
        st.page_link("pages/predict.py", label="Enter a new patient", **link)  # type: ignore[arg-type]
    row = rows[number - 1]
    time, event, competing = outcome.y[row]
    ending = outcome.endpoint if event else outcome.competing if competing else "a last visit without the event"
    who = f"patient {cohort.ids[row]}" if cohort.ids else "this patient"
    said = f"The model never saw {who}, whose follow-up ended at {outcome.timescale.span(time)} with {ending}."
    st.caption(elements.plain(said))
    patient_outlook(outcome, predictions[number - 1])
    st.caption(elements.plain(" ".join([*outcome.cautions(), NOTICE])))
