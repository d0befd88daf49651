"""Choosing a model: one of a stored study, or an uploaded file."""

import streamlit as st

from cancerdash.data.source import Source
from cancerdash.model.rows import NO_FEATURES
from cancerdash.ui import state
from cancerdash.ui.widgets import elements, studies
from cancerdash.ui.widgets.models import Chosen as Chosen
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.ui.widgets.models import of_study as of_study
from cancerdash.ui.widgets.models import offer as offer
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.model_file import read_model


@st.cache_resource(scope="session", max_entries=1, show_spinner="Opening the model…")
def _uploaded(file_id: str, _source: Source) -> Chosen:
    return Chosen(read_model(_source))


def chooser() -> Chosen | None:
    finished = {each.path.name: each for each in state.workspace().studies()[: studies.MOST_LISTED] if each.finished}
    row = st.container(horizontal=True, vertical_alignment="bottom")
    choices, popover = row.container(horizontal=True), row.popover("Model file", icon=":material/folder_zip:")
    file = popover.file_uploader("Use a model that was saved earlier", key="model file")
    chosen = None
    with elements.telling_errors():
        if file:
            choices.markdown(
                f"Using **{elements.plain(file.name)}**. Remove it under Model file to go back to a study."
            )
            chosen = _uploaded(file.file_id, Source(file.name, file.getvalue()))
        elif (current := state.folder()) and current.path.name in finished:
            with choices:
                chosen = _among(finished, current)
        elif finished:
            with choices:
                chosen = _among(finished, next(iter(finished.values())))
        else:
            with choices.container():
                studies.nothing_yet("There is no model yet. Train one, or upload a model file.")
    if chosen and not (chosen.model.takes_columns or chosen.model.takes_images):
        st.info(NO_FEATURES)
        return None
    if chosen:
        with popover:
            offer(chosen.model)
    return chosen


def _among(finished: dict[str, StudyFolder], current: StudyFolder) -> Chosen:
    def remember() -> None:
        st.query_params.study = st.session_state.study = st.session_state.predicting_with

    st.session_state.predicting_with = current.path.name
    st.selectbox(
        "Study",
        finished,
        format_func=lambda name: studies.title(finished[name]),
        key="predicting_with",
        on_change=remember,
    )
    return of_study(current, chosen_model(state.study(current), current))
