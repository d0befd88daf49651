"""What a visitor is working on. The study's name is in the URL, and the study on disk, so both survive a refresh."""

import math
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.errors import InputError
from cancerdash.server import access, visitors
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study
from cancerdash.ui.opened import Opened, opened, put
from cancerdash.workspace import studies
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.jobs import Job, shared_runner
from cancerdash.workspace.studies import Workspace

MOST_VALUES = {"personal": math.inf, "sign-in": 500_000_000, "demo": 20_000_000}


def workspace() -> Workspace:
    return Workspace(visitors.folder())


def folder() -> StudyFolder | None:
    """The study in the URL, else the one last looked at, else the newest."""
    for name in (st.query_params.get("study"), st.session_state.get("study")):
        if name and (found := workspace().study(name)):
            st.session_state.study = name
            return found
    return next(iter(workspace().studies()), None)


def is_missing() -> bool:
    """Whether the URL names a study that the visitor does not have."""
    return "study" in st.query_params and not workspace().study(st.query_params["study"])


def cohort() -> Cohort | None:
    """The cohort from the Data screen."""
    with suppress(InputError):
        return data.result[0] if (data := opened()) else None
    return None


def take_to_train(data: Cohort, recipe: Recipe) -> NoReturn:
    if not (now := cohort()) or now.fingerprint != data.fingerprint:
        put(Opened([])).result = (data, data.roles)
    start_from(recipe)
    st.switch_page("pages/train.py")


def start_from(recipe: Recipe) -> None:
    """Fill the form on Train with a recipe."""
    st.session_state.form_start = recipe
    st.session_state.form_number = st.session_state.get("form_number", 0) + 1


def study(stored: StudyFolder) -> Study:
    return _loaded(str(stored.path))


@st.cache_resource(scope="session", max_entries=4, show_spinner=False)
def _loaded(path: str) -> Study:
    return StudyFolder(Path(path)).load()


@st.cache_resource(scope="session", max_entries=1, show_spinner=False)
def _stored_cohort(path: str) -> Cohort:
    stored = StudyFolder(Path(path))
    return stored.artifacts.cohort(stored.record().cohort)


def job(stored: StudyFolder) -> Job | None:
    return shared_runner().job(str(stored.path))


def resume(stored: StudyFolder) -> None:
    shared_runner().submit(str(stored.path), studies.train, str(stored.path))


def delete(stored: StudyFolder) -> None:
    shared_runner().cancel_all_on(str(stored.path))  # or one would write in the folder again
    _loaded.clear()
    _stored_cohort.clear()
    stored.delete()
    st.query_params.pop("study", None)


def train(data: Cohort, recipe: Recipe) -> NoReturn:
    """Start a study, and go to watch it."""
    if data.values.size > (most := MOST_VALUES[access.mode()]):
        raise InputError(f"On this server a study is limited to {most:,} values. Use less data, or your own computer.")
    shared_runner().check_free()
    stored = workspace().begin(data, recipe)
    resume(stored)
    show(stored)


def show(stored: StudyFolder) -> NoReturn:
    st.session_state.study = stored.path.name
    st.switch_page("pages/results.py", query_params={"study": stored.path.name})
