"""The Data screen, once files are open: questions, the outcome, Train, the findings and a look at the data."""

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.data.contents import ImageContents
from cancerdash.data.roles import Layout, Roles
from cancerdash.report.text.sentences import about_cohort
from cancerdash.ui.data import images, reading, tables
from cancerdash.ui.opened import Opened, answer, start_again
from cancerdash.ui.train import design, methods, start
from cancerdash.ui.widgets import elements
from cancerdash.ui.widgets.findings import findings, questions


def _train(cohort: Cohort) -> None:
    start.button(cohort, disabled=not cohort.outcome.name or any(question.blocking for question in cohort.questions))
    st.page_link("pages/train.py", label="Choose the methods first", icon=":material/tune:")
    st.caption("A study keeps a copy of its data where cancerdash runs, until you delete it.")


def show(opened: Opened) -> None:
    st.subheader(elements.plain(opened.title), anchor=False)
    if not opened.sources:
        st.caption("This is a study's own copy. For the rows and columns that it left out, upload the file again.")
    # Each part has its place whatever it holds, or the folded parts below would be made anew, and close.
    asked, summary, controls, actions, found = (st.container() for _ in range(5))
    with summary, elements.telling_errors(), st.spinner("Reading…"):
        st.markdown(elements.plain(about_cohort(opened.result[0])))
    with actions, st.container(horizontal=True, vertical_alignment="center"):
        if opened.cohort:
            _train(opened.cohort)
        if (opened.roles, opened.layout) != (Roles(), Layout()) and opened.sources:
            st.button("Forget my choices", type="tertiary", icon=":material/restart_alt:", on_click=start_again)
    if not opened.is_read:
        with controls:
            reading.file_options(opened)
        return
    kind = images if isinstance(opened.contents, ImageContents) else tables
    with controls:
        kind.controls(opened)
    if opened.cohort:
        with asked:
            questions(opened.cohort.questions, answer)
        with found:
            design.offer_batches(opened.cohort)
            methods.summary(opened.cohort)
            findings(opened.cohort.findings, answer)
    kind.details(opened)
    if opened.credit:
        st.caption(elements.plain(f"Source: {opened.credit}"))
