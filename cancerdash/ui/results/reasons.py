"""What the final model bases its answers on."""

import streamlit as st

from cancerdash.model.explain import Effects
from cancerdash.report.charts import reasons as charts
from cancerdash.study.study import Study
from cancerdash.ui.results import View
from cancerdash.ui.widgets import elements
from cancerdash.ui.widgets.models import Chosen, chosen_model, of_study
from cancerdash.workspace.folder import StudyFolder


@st.cache_resource(scope="session", max_entries=4, show_spinner="Working out the SHAP values…")
def _effects(key: str, _chosen: Chosen, _study: Study) -> list[Effects]:
    return _chosen.model.intake.cohort_effects(_study.cohort.values)


def reasons(study: Study, stored: StudyFolder) -> None:
    with st.container(horizontal=True):
        chosen = of_study(stored, chosen_model(study, stored))
        labels = chosen.model.estimand.labels
        label = labels[1] if len(labels) == 2 else st.selectbox("Class", labels, width=240)
    effects = _effects(chosen.key, chosen, study)[labels.index(label)]
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(charts.summary(effects), f"What moves the probability of “{label}”", charts.how_to_read(effects))
    with right:
        name = st.selectbox("Feature", effects.names)
        note = "Dots above zero raise the probability. Spread at one value comes from the other features."
        elements.chart(charts.dependence(effects, name), f"How the effect depends on {name}", note)


VIEWS = [View(55, "Reasons", reasons, lambda study: study.cohort.columns and not study.caveats)]
