import streamlit as st

from cancerdash.report.text.sentences import about_cohort
from cancerdash.ui.recurrence import screen, source
from cancerdash.ui.widgets import elements, live

st.title("Recurrence", anchor=False)
if not (shown := source.current()):
    st.markdown(
        "Whether a cancer comes back, and when. Any table with a follow-up time and an event works, and a patient who "
        "was last seen well is never counted as cured. Start with a sample:"
    )
    source.choices(at_start=True)
    st.stop()

cohort, stored = shown
st.markdown(f"**{elements.plain(cohort.name)}**: {elements.plain(about_cohort(cohort))}")
if cautions := [finding.message for finding in cohort.findings if finding.caution]:
    st.warning("\n\n".join(map(elements.plain, cautions)), icon=":material/warning:")
with st.container():
    if not stored and st.button("Train the models", type="primary", icon=":material/play_arrow:"):
        with elements.telling_errors():
            source.train(cohort)
            st.rerun()
screen.tabs(shown)
if stored and not stored.finished:
    live.unfinished(stored)
source.choices(at_start=False)
