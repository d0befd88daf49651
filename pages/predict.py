import streamlit as st

from cancerdash.report.text.answer import about_model
from cancerdash.ui.predict import answer, models, patients, validate
from cancerdash.ui.widgets import elements

st.title("Predict", anchor=False)
if not (chosen := models.chooser()):
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.caption(elements.plain(about_model(chosen.model)))
    settings = answer.settings(chosen.model, chosen.key)
# Every tab is drawn on every run, since a form or an upload that is not drawn is forgotten.
*form, file, outside = st.tabs(
    ["Images", "Validate"] if chosen.model.takes_images else ["One patient", "A file", "Validate"]
)
for tab in form:
    with tab, elements.telling_errors():
        patients.one(chosen, settings)
with file, elements.telling_errors():
    patients.many(chosen, settings)
with outside, elements.telling_errors():
    validate.outside_cohort(chosen)
