"""The Train button, with what may stand in its way: a server's limit, or weights that are not yet downloaded."""

from dataclasses import replace

import numpy as np
import streamlit as st

from cancerdash.data.cohort import Cohort, Exclusion
from cancerdash.findings import Finding
from cancerdash.methods.vision import weights
from cancerdash.study.recipe import Recipe
from cancerdash.ui import state
from cancerdash.ui.train import methods
from cancerdash.ui.widgets import elements
from cancerdash.words import count


def button(cohort: Cohort, disabled: bool = False) -> None:
    """Train on the cohort with the draft's methods. Draw it in a horizontal container, for what it says beside it."""
    most, noun = state.most_rows(cohort), cohort.input.noun
    label = "Train" if most == len(cohort) else f"Train on a sample of up to {count(most, noun)}"
    # The key names the data, so that a click is never taken for what another tab has opened since.
    pressed = st.button(
        label, key=f"train {cohort.name}", type="primary", icon=":material/play_arrow:", disabled=disabled
    )
    if most < len(cohort):
        st.warning(f"This server cannot take all {count(len(cohort), noun)} in one study.", icon=":material/cut:")
    if pressed:
        with elements.telling_errors():
            _train(sample_of(cohort, most), methods.recipe(cohort))


def sample_of(cohort: Cohort, most: int) -> Cohort:
    """At most so many rows, as whole patients drawn at random."""
    if len(cohort) <= most:
        return cohort
    groups, sizes = np.unique(cohort.groups, return_counts=True)
    order = np.random.default_rng(0).permutation(len(groups))
    drawn = groups[order[sizes[order].cumsum() <= most]]
    sample = cohort.take(np.flatnonzero(np.isin(cohort.groups, drawn)))
    message = f"To fit the server, this is a random {len(sample):,} of the {count(len(cohort), cohort.input.noun)}."
    left = Exclusion(reason="were not drawn", rows=len(cohort) - len(sample), patients=len(groups) - len(drawn))
    found = Finding(kind="sampled", message=message, caution=True)
    return replace(sample, findings=(*cohort.findings, found), flow=(*cohort.flow, left))


def _train(cohort: Cohort, recipe: Recipe) -> None:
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
