"""Choosing a model: one of the study in the address, or an uploaded file."""

import secrets
from dataclasses import dataclass, replace

import streamlit as st

from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.model.rows import NO_FEATURES
from cancerdash.ui import draft, state
from cancerdash.ui.widgets import download, elements, live, studies, upload
from cancerdash.ui.widgets.models import Chosen, chosen_model, of_study, offer
from cancerdash.workspace.model_file import read_model


@dataclass
class ModelFile:
    """The last one that was uploaded. Its `key` stands for it in the address."""

    name: str = ""
    key: str = ""
    chosen: Chosen | None = None
    error: str = ""
    is_in_use: bool = False  # so that the navigation bar leads back to it


def _take(sources: list[Source]) -> None:
    file = draft.part(ModelFile)
    try:
        model = read_model(sources[0])
    except InputError as error:
        file.error = str(error)
        return
    file.name, file.key, file.error, file.is_in_use = sources[0].name, secrets.token_hex(4), "", True
    file.chosen = Chosen(replace(model, title=model.title or file.name))
    st.query_params.from_dict({"model": file.key})


def chooser() -> Chosen | None:
    file = draft.part(ModelFile)
    row, below = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    choices = row.container(horizontal=True, vertical_alignment="bottom")
    with (popover := row.popover("Model file", icon=":material/folder_zip:", key="model file")):
        upload.handing_over("Use a model that was saved earlier", "model", _take, accept_multiple_files=False)
        if file.error:
            st.error(elements.plain(file.error), icon=":material/error:")
    if file.is_in_use and not {"study", "model"} & st.query_params.keys():
        st.query_params.model = file.key
    chosen = None
    with below, elements.telling_errors():
        if "model" in st.query_params:
            with choices:
                chosen = _uploaded(file)
        elif stored := studies.shown(state.addressed()):
            file.is_in_use = False
            with choices:
                studies.picker(stored)
                chosen = of_study(stored, chosen_model(state.study(stored), stored)) if stored.finished else None
            if not chosen:
                live.unfinished(stored)
        else:
            studies.choose("predict", "There is no model yet. Train one, or upload a model file.")
    if not chosen:
        return None
    with popover:
        offer(chosen.model)
    if not chosen.model.has_features:
        st.info(NO_FEATURES)
        return None
    return chosen


def _uploaded(file: ModelFile) -> Chosen | None:
    chosen = file.chosen if st.query_params.model == file.key else None
    if chosen:
        file.is_in_use = True
        download.name_after(chosen.model.title)
        st.markdown(f"Using **{elements.plain(file.name)}**.", width="content")
    else:
        st.info("That model file is gone. An upload is kept for half an hour. Upload it again under Model file.")
    if st.button("Use a study instead", type="tertiary", icon=":material/undo:"):
        file.is_in_use = False
        del st.query_params["model"]
        st.rerun()
    return chosen
