import streamlit as st

from cancerdash.ui.explore import decide, subject, sweeps, tried, wolves
from cancerdash.ui.widgets import elements, fields

VIEWS = {
    "See a model decide": decide.view,
    sweeps.TITLE: sweeps.view,
    "Everything I have tried": tried.view,
    "Watch the wolves": wolves.view,
}

st.title("Explore", anchor=False)
with st.container():
    sweeps.questions()
cohort, now = subject.chooser(), subject.exploring()
title = fields.bound(
    st.segmented_control,
    "View",
    now.view or next(iter(VIEWS)),
    lambda title: setattr(now, "view", title),
    options=VIEWS,
    required=True,
    label_visibility="collapsed",
)
with st.container(key=f"view {title}"), elements.telling_errors():
    cohort.check()
    VIEWS[title](cohort)
