"""Choosing among the models of one study."""

import streamlit as st

from cancerdash.study.study import Study
from cancerdash.workspace.folder import StudyFolder


def chosen_model(study: Study, stored: StudyFolder) -> str:
    """A choice of model that is the same in every tab."""
    if len(study.ranked) == 1:
        return study.best
    key = f"model {stored.path.name}"
    return st.selectbox(
        "Model", study.ranked, format_func=study.labels.__getitem__, key=key, persist_state="session", width=280
    )
