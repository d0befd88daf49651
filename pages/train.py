import streamlit as st

from cancerdash.report.text.sentences import about_cohort
from cancerdash.ui import state
from cancerdash.ui.data import images
from cancerdash.ui.train import consent, forms, presets
from cancerdash.ui.widgets import elements, live, studies

st.title("Train", anchor=False)
if (current := state.folder()) and (job := state.job(current)) and job.active and not current.finished:
    with st.container(border=True):
        live.unfinished(current)

if not (cohort := state.cohort()):
    studies.nothing_yet("There is no data to train on yet.")
    st.stop()

st.markdown(f"**{elements.plain(cohort.name)}**: {elements.plain(about_cohort(cohort))}")
with elements.telling_errors():
    cohort.outcome.check(cohort.groups)
    presets.presets(cohort)
    recipe = forms.recipe_form(cohort)
    presets.warn_if_slow(cohort, recipe)
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
        st.caption(f"Every step is fitted on training rows only, in {recipe.validation}.")
    if pressed:
        consent.train(cohort, recipe)
    if cohort.input.kind == "images":
        images.prepared_gallery(cohort, recipe)
