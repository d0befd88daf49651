import streamlit as st

from cancerdash.report.text import sentences
from cancerdash.ui import results, state
from cancerdash.ui.data import opening
from cancerdash.ui.widgets import elements, live, studies

st.title("Results", anchor=False)
if state.is_missing():
    studies.nothing_yet("That study is not here. It was deleted, or it is someone else's.")
    studies.recent()
    st.stop()
if not (stored := state.folder()):
    studies.nothing_yet("There is no study to show yet.")
    st.stop()

studies.picker(stored)
if not stored.finished:
    live.unfinished(stored)
    st.stop()

study = state.study(stored)
st.subheader(elements.plain(sentences.answer(study)), anchor=False)
st.caption(elements.plain(sentences.how_measured(study)))
if warnings := [*sentences.cautions(study), *sentences.problems(study)]:
    st.warning("\n\n".join(map(elements.plain, warnings)), icon=":material/warning:")
results.tabs(study, stored)

with st.expander("The data and the methods"):
    st.markdown(elements.plain(sentences.about_cohort(study.cohort)))
    st.markdown(elements.plain(sentences.pipeline(study)))
    opening.findings(study.cohort.findings)
