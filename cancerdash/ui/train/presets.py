"""What surrounds the recipe form: the papers' pipelines before it, and a word on slow searches after it."""

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.papers.presets import ABOUT, PRESETS
from cancerdash.study.folds import search_time
from cancerdash.study.recipe import Recipe
from cancerdash.ui.state import start_from
from cancerdash.ui.widgets.elements import plain


def presets(cohort: Cohort) -> None:
    suited = {name: filled for name, recipe in PRESETS.items() if (filled := _filled(recipe, cohort))}
    if not suited:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Start from:", width="content")
        if st.button("Defaults"):
            start_from(Recipe())
        for name, recipe in suited.items():
            label, about = ABOUT[name]
            if st.button(label, help=about):
                start_from(recipe)


def _filled(recipe: Recipe, cohort: Cohort) -> Recipe | None:
    try:
        return recipe.for_cohort(cohort)
    except InputError:  # it does not suit this cohort
        return None


def warn_if_slow(cohort: Cohort, recipe: Recipe) -> None:
    if not (warning := _warning(cohort, cohort.fingerprint, recipe.to_toml())):
        return
    st.warning(plain(f"{warning} {search_time.remedy(cohort, recipe)}"), icon=":material/schedule:")
    if filtered := search_time.with_filter(cohort, recipe):
        label = f"Filter to {search_time.FILTER_KEEPS} features first"
        if st.button(label, icon=":material/filter_alt:"):
            start_from(filtered)
            st.rerun()


@st.cache_data(scope="session", max_entries=50, show_spinner="Timing a few trials…")
def _warning(_cohort: Cohort, fingerprint: str, recipe: str) -> str:
    return search_time.warning(_cohort, Recipe.from_toml(recipe))
