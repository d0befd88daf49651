"""The tabs of the Results screen. Each module here lists its own in `VIEWS`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import streamlit as st

from cancerdash.study.study import Study
from cancerdash.ui.widgets import elements
from cancerdash.workspace.folder import StudyFolder


@dataclass(frozen=True)
class View:
    position: int
    title: str
    draw: Callable[[Study, StudyFolder], None]
    suits: Callable[[Study], bool] = lambda study: True


def views() -> list[View]:
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return sorted((view for module in modules for view in module.VIEWS), key=lambda view: view.position)


@st.fragment
def tabs(study: Study, stored: StudyFolder) -> None:
    """Only the open tab is worked out."""
    if not stored.finished:  # deleted in another tab
        st.rerun()
    shown = [view for view in views() if view.suits(study)]
    for tab, view in zip(st.tabs([view.title for view in shown], key="results", on_change="rerun"), shown, strict=True):
        if tab.open:
            with tab, elements.telling_errors():
                view.draw(study, stored)


def chosen_model(study: Study, stored: StudyFolder) -> str:
    """A choice of model that is the same in every tab."""
    if len(study.ranked) == 1:
        return study.best
    key = f"model {stored.path.name}"
    return st.selectbox(
        "Model", study.ranked, format_func=study.labels.__getitem__, key=key, persist_state="session", width=280
    )
