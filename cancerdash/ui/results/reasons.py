"""What the final model bases its answers on."""

import streamlit as st

from cancerdash.model.explain import Effects
from cancerdash.report.charts import reasons as charts
from cancerdash.study.study import Study
from cancerdash.ui.results import View
from cancerdash.ui.widgets import elements, fields
from cancerdash.ui.widgets.models import Chosen, chosen_model, of_study
from cancerdash.workspace.folder import StudyFolder


@st.cache_resource(scope="session", max_entries=4, show_spinner="Working out the SHAP values…")
def _effects(key: str, _chosen: Chosen, _study: Study) -> list[Effects]:
    return _chosen.model.intake.cohort_effects(_study.cohort.values)


def reasons(study: Study, stored: StudyFolder) -> None:
    with st.container(horizontal=True):
        chosen = of_study(stored, chosen_model(study, stored))
        labels = chosen.model.estimand.labels
        label, own = labels[-1], stored.path.name
        if len(labels) > 2:
            label = fields.kept(st.selectbox, "Class", labels[0], key=f"class {own}", options=labels, width=240)
    effects = _effects(chosen.key, chosen, study)[labels.index(label)]
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(*charts.beeswarm(effects))
    with right:
        name = fields.kept(st.selectbox, "Feature", effects.names[0], key=f"feature {own}", options=effects.names)
        elements.chart(*charts.dependence_plot(effects, name))


VIEWS = [View(55, "Reasons", reasons, lambda study: study.cohort.columns)]
