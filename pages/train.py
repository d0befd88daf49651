import streamlit as st

from cancerdash.report.text.sentences import about_cohort
from cancerdash.ui import state
from cancerdash.ui.data import images
from cancerdash.ui.opened import opened
from cancerdash.ui.train import design, forms, methods, presets, start
from cancerdash.ui.widgets import elements, live, studies

st.title("Train", anchor=False)
with st.container():
    last = state.workspace().study(state.last_viewed())
    if last and (job := state.job(last)) and job.active and not last.finished:
        with st.container(border=True):
            live.unfinished(last)

if not (data := opened()):
    studies.nothing_yet("There is no data to train on yet.")
    st.stop()

cohort = None
with elements.telling_errors():
    st.markdown(f"**{elements.plain(data.result[0].name)}**: {elements.plain(about_cohort(data.result[0]))}")
    data.result[0].check()
    cohort = data.result[0]
if not cohort:
    st.page_link("pages/data.py", label="Put it right on Data", icon=":material/table:")
    st.stop()

presets.presets(cohort)
with st.container():
    methods.say_what_is_left_out(cohort)
forms.steps_form(cohort)
design.sweep(cohort)
design.validation(cohort)
design.comparisons(cohort)
recipe, notices, actions = None, st.container(), st.container(horizontal=True, vertical_alignment="center")
with notices, elements.telling_errors():
    design.offer_batches(cohort)
    recipe = methods.recipe(cohort).for_cohort(cohort)
    presets.warn_if_slow(cohort, recipe)
with actions:
    start.button(cohort)  # never disabled: a value that is still being typed may complete the recipe
    if recipe:
        st.caption(elements.plain(f"Scored by {recipe.validation}, with every step fitted on training rows only."))
if recipe:
    images.prepared_gallery(cohort, recipe)
