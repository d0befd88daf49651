"""Choosing one of a study's models, opening it, and offering its file."""

import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path

import streamlit as st

from cancerdash.methods.portable import keeps_rows
from cancerdash.model.model import Model
from cancerdash.study.study import Study
from cancerdash.ui import state
from cancerdash.ui.widgets import download, fields
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.model_file import model_bytes


@dataclass(frozen=True, eq=False)
class Chosen:
    model: Model
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # of what is cached for it


def of_study(stored: StudyFolder, name: str) -> Chosen:
    return _of_study(str(stored.path), name, stored.title)


@st.cache_resource(scope="session", max_entries=4, show_spinner="Opening the model…")
def _of_study(path: str, name: str, title: str) -> Chosen:
    stored = StudyFolder(Path(path))
    study = state.study(stored)
    return Chosen(replace(stored.model() if name == study.best else Model.of(study, name), title=title))


def chosen_model(study: Study, stored: StudyFolder) -> str:
    """A choice among the study's models that is the same on every tab and screen."""
    if len(study.ranked) == 1:
        return study.best
    look = {"options": study.ranked, "format_func": study.labels.__getitem__, "width": 280}
    return fields.kept(st.selectbox, "Model", study.best, key=f"model {stored.path.name}", **look)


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
