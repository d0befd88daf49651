"""Choosing a model: one of a stored study, or an uploaded file."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from cancerdash.data.source import Source
from cancerdash.model.model import Model
from cancerdash.model.rows import NO_FEATURES
from cancerdash.ui import state
from cancerdash.ui.results import chosen_model
from cancerdash.ui.widgets import download, elements, studies
from cancerdash.workspace.allowlist import keeps_rows
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.model_file import model_bytes, read_model


@dataclass(frozen=True, eq=False)
class Chosen:
    model: Model
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # of its widgets, and of what is cached for it


def of_study(stored: StudyFolder, name: str) -> Chosen:
    return _of_study(str(stored.path), name)


@st.cache_resource(scope="session", max_entries=4, show_spinner="Opening the model…")
def _of_study(path: str, name: str) -> Chosen:
    stored = StudyFolder(Path(path))
    study = state.study(stored)
    return Chosen(stored.model() if name == study.best else Model.of(study, name))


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


def offer(model: Model) -> None:
    if keeps_rows(model.estimator):
        st.warning(
            "This model keeps the values of training rows, as neighbours or support vectors. "
            "It holds no ids, but share it only as you would share the data.",
            icon=":material/shield_person:",
        )
    else:
        st.caption("The file holds no ids and no rows of patients' values: only the fitted steps and summaries.")
    download.button("Download the model", "model.zip", lambda: model_bytes(model))
