import streamlit as st

from cancerdash.report.text.answer import about_model
from cancerdash.ui.predict import answer, models, patients, validate
from cancerdash.ui.widgets import elements, fields

st.title("Predict", anchor=False)
if not (chosen := models.chooser()):
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.container().caption(elements.plain(about_model(chosen.model)))
    settings = answer.settings(chosen.model)
views = {"One patient": patients.one, "A file": patients.many} if chosen.model.needs else {"Images": patients.many}
with fields.open_tab([*views, "Validate"], "predict") as title, elements.telling_errors():
    if title in views:
        views[title](chosen, settings)
    else:
        validate.outside_cohort(chosen)
