"""One patient's outlook."""

import streamlit as st

from cancerdash.arrays import Array
from cancerdash.outcomes.survival import FEWEST_AT_RISK, TimeToEvent
from cancerdash.report.charts.survival import patient as charts
from cancerdash.ui.widgets import elements


def patient_outlook(outcome: TimeToEvent, prediction: Array, key: str = "patient") -> None:
    """Arrays of 100 figures, her curve and her chance in each year, from one record of the outcome's predictions."""
    if not outcome.reach:
        st.info(f"Fewer than {FEWEST_AT_RISK} patients were followed for long, so no outlook can be given.")
        return
    with st.container(horizontal=True, gap="large"):
        for by, chance in charts.landmarks(outcome, prediction).items():
            said = f"{outcome.endpoint} in about {charts.in_a_hundred(chance)} of 100 patients like this one"
            with st.container(width=200):
                st.markdown(f"**By {by},** {elements.plain(said)}.")
                st.image(charts.hundred_figures(chance), alt=f"By {by}, {said}.")
    if why := charts.out_of_reach(outcome):
        st.caption(why)
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(*charts.curve(outcome, prediction), key=f"{key} curve")
    if outcome.horizons():
        with right:
            title, note = f"Chance of {outcome.endpoint} in each year", "As seen from the start, so the bars add up."
            elements.chart(charts.by_year(outcome, prediction), title, note, key=f"{key} years")
