import streamlit as st

from cancerdash.report.text.sentences import about_cohort
from cancerdash.ui import state
from cancerdash.ui.data import images, opening, roles
from cancerdash.ui.data.overview import explore
from cancerdash.ui.train import design, methods, start
from cancerdash.ui.widgets import elements

st.title("Data", anchor=False)
opening.chooser()
if not (opened := state.opened()):
    st.stop()

st.subheader(
    elements.plain(" + ".join(source.name for source in opened.sources[:3]) or opened.table.name), anchor=False
)
if not opened.sources:
    st.caption("This is a study's own copy. For the rows and columns that the study left out, upload the file again.")
summary, controls, actions = st.container(), st.container(), st.container(horizontal=True, vertical_alignment="center")
cohort = None
with summary, elements.telling_errors(), st.spinner("Reading…"):
    cohort = opened.result[0]
    st.markdown(elements.plain(about_cohort(cohort)))
if opened.is_read:
    with controls:
        (images if opened.album else roles).main_roles(opened)

if cohort and not cohort.outcome.name and not opened.album:
    with controls:
        opening.labels_chooser(opened)
if cohort:
    with actions:
        start.button(cohort, disabled=not cohort.outcome.name)
        st.page_link("pages/train.py", label="Choose the methods first", icon=":material/tune:")
        st.caption("A study keeps a copy of its data where cancerdash runs, until you delete it.")
    with st.container():
        design.offer_batches(cohort)
        methods.summary(cohort)
    opening.findings(cohort.findings)

if opened.is_read and opened.album:
    images.overview(opened, opened.album)
else:
    with st.expander("Change columns, classes or how the file is read", expanded=not cohort):
        if opened.is_read:
            roles.more_roles(opened)
        if opened.sources:
            roles.reading_options(opened)

if cohort and len(cohort.columns):
    explore(opened)
if opened.credit:
    st.caption(elements.plain(f"Source: {opened.credit}"))
