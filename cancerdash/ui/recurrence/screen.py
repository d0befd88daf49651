"""The Recurrence screen's tabs."""

import streamlit as st

from cancerdash.ui import state
from cancerdash.ui.recurrence import observed, study
from cancerdash.ui.recurrence.cascade import cascade
from cancerdash.ui.recurrence.source import FollowUp
from cancerdash.ui.widgets import elements, fields

OF_A_STUDY = {"Hazard ratios": study.effects, "Held-out scores": study.scores, "One patient": study.one_patient}


@st.fragment
def tabs(shown: FollowUp) -> None:
    """Only the open tab is worked out."""
    cohort, outcome, stored = shown
    if stored and not stored.path.exists():  # deleted in another tab
        st.rerun()
    finished = state.study(stored) if stored and stored.finished else None
    titles = ["When", "Curves", *OF_A_STUDY, "The paper's cascade"]
    with fields.open_tab(titles, "recurrence") as title, elements.telling_errors():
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
