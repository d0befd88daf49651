"""Starting a study, but asking first if it would download pretrained weights."""

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.methods.vision import weights
from cancerdash.study.recipe import Recipe
from cancerdash.ui import state
from cancerdash.ui.widgets import elements


def train(cohort: Cohort, recipe: Recipe) -> None:
    recipe = recipe.for_cohort(cohort)
    if any(step.method.name == "embed" for step in recipe.shared_steps) and not weights.on_disk():
        _ask(cohort, recipe)
    else:
        state.train(cohort, recipe)


@st.dialog("Download a pretrained network?")
def _ask(cohort: Cohort, recipe: Recipe) -> None:
    st.markdown(
        f"Pretrained features usually score best on images. They need {elements.plain(weights.ABOUT)}, "
        "downloaded once. No data of yours is sent."
    )
    with st.container(horizontal=True):
        download = st.button("Download and train", type="primary", icon=":material/download:")
        instead = st.button("Train a CNN instead", help="It learns from your images alone, and needs no download.")
    with elements.telling_errors():
        if instead:
            state.train(cohort, recipe.changed(models="cnn", select=()))
        if download and weights.hub_answers():
            state.train(cohort, recipe)
        if download:
            st.error("Hugging Face cannot be reached from here. A CNN needs no network.")
