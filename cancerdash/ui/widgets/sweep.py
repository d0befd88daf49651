"""A sweep, on Explore and on Results."""

from collections.abc import Iterable

import streamlit as st

from cancerdash.progress import Event
from cancerdash.report.charts.explore import sweep as charts
from cancerdash.report.text import explore
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study
from cancerdash.ui import state
from cancerdash.ui.widgets import elements, growing
from cancerdash.workspace.folder import StudyFolder


def live(recipe: Recipe, events: Iterable[Event]) -> None:
    growing.chart(*charts.so_far(recipe, events))


def finished(study: Study, stored: StudyFolder) -> None:
    sweep = study.recipe.sweep
    assert sweep
    st.markdown(f"**{elements.plain(_about(str(stored.path), study))}**")
    left, right = st.columns([3, 2], gap="large")
    with left:
        elements.chart(*charts.scores(study), key="sweep")
    with right:
        elements.chart(*charts.times(study), key="sweep times")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Take a point to Train:", width="content")
        for value, variant in study.recipe.variants.items():
            if st.button(elements.plain(sweep.value_label(value)), key=f"take {value}"):
                state.take_to_train(stored.artifacts.cohort(stored.record().cohort), variant)
    with st.expander("The numbers"):
        table = explore.sweep_table(study)
        elements.table(table.rows, table.title)


@st.cache_data(scope="session", max_entries=8, show_spinner=False)
def _about(path: str, _study: Study) -> str:
    return explore.about_sweep(_study)
