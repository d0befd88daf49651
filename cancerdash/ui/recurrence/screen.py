"""The Recurrence screen's tabs."""

import streamlit as st

from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.ui import state
from cancerdash.ui.recurrence import observed, study
from cancerdash.ui.recurrence.cascade import cascade
from cancerdash.ui.recurrence.source import Source
from cancerdash.ui.widgets import elements

OF_A_STUDY = {"Hazard ratios": study.effects, "Held-out scores": study.scores, "One patient": study.one_patient}


@st.fragment
def tabs(source: Source) -> None:
    """Only the open tab is worked out."""
    cohort, stored = source
    outcome = cohort.outcome
    assert isinstance(outcome, TimeToEvent)
    finished = state.study(stored) if stored and stored.finished else None
    titles = ["When", "Curves", *OF_A_STUDY, "The paper's cascade"]
    shown = dict(zip(titles, st.tabs(titles, key="recurrence", on_change="rerun"), strict=True))
    title = next(title for title, tab in shown.items() if tab.open)
    with shown[title], elements.telling_errors():
        if title == "When":
            observed.when(outcome, finished)
        elif title == "Curves":
            observed.curves(cohort, outcome, finished)
        elif title not in OF_A_STUDY:
            cascade()
        elif stored and finished:
            OF_A_STUDY[title](finished, stored)
        else:
            st.markdown("This appears once the models are trained.")
