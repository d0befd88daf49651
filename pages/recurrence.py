import streamlit as st

from cancerdash.report.text.sentences import about_cohort
from cancerdash.ui.recurrence import screen, source
from cancerdash.ui.train import methods
from cancerdash.ui.widgets import elements, live, studies

st.title("Recurrence", anchor=False)
shown = None
with st.container(), elements.telling_errors():
    shown = source.current()
if not shown:
    st.markdown(
        "Whether a cancer comes back, and when. Any table with a follow-up time and an event works, and a patient who "
        "was last seen well is never counted as cured. Start with a sample:"
    )
    source.choices(at_start=True)
    st.stop()

cohort, _, stored = shown
st.markdown(
    f"**{elements.plain(studies.title(stored) if stored else cohort.name)}**: {elements.plain(about_cohort(cohort))}"
)
if cautions := [finding.message for finding in cohort.findings if finding.caution]:
    st.warning("\n\n".join(map(elements.plain, cautions)), icon=":material/warning:")
with st.container(), elements.telling_errors():
    if not stored:
        if st.button("Train the models", type="primary", icon=":material/play_arrow:"):
            source.watch(cohort, methods.recipe(cohort))
        methods.summary(cohort)
screen.tabs(shown)
if stored and not stored.finished:
    live.unfinished(stored)
source.choices(at_start=False)
