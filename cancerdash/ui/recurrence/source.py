"""Which follow-up the screen shows, and how to get some."""

from typing import Literal, NamedTuple

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.data.samples import samples
from cancerdash.errors import InputError
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.study.recipe import Recipe
from cancerdash.ui import state
from cancerdash.ui.opened import open_sample
from cancerdash.workspace.folder import StudyFolder

MOST_LOOKED_AT = 50


class Source(NamedTuple):
    cohort: Cohort
    stored: StudyFolder | None


def current() -> Source | None:
    """The study in the URL; else the follow-up open on the Data screen, with its study; else the latest such study."""
    opened = None if "study" in st.query_params else state.cohort()
    opened = opened if opened and isinstance(opened.outcome, TimeToEvent) else None
    for stored in filter(None, (state.folder(), *state.workspace().studies()[:MOST_LOOKED_AT])):
        if (fingerprint := _followed_cohort(stored)) and (not opened or fingerprint == opened.fingerprint):
            return Source(opened or _cohort(stored, fingerprint), stored)
    return Source(opened, None) if opened else None


def _followed_cohort(stored: StudyFolder) -> str:
    """The fingerprint of a study's cohort if its outcome is a time to an event, told from its models."""
    try:
        record = stored.record()
        model = Recipe(**record.recipe).steps("model")[0]
    except InputError:
        return ""
    return record.cohort if TimeToEvent.kind in model.method.outcomes else ""


@st.cache_resource(scope="session", max_entries=1, show_spinner=False, hash_funcs={StudyFolder: str})
def _cohort(stored: StudyFolder, fingerprint: str) -> Cohort:
    return stored.artifacts.cohort(fingerprint)


def train(cohort: Cohort) -> None:
    """Start a study with the default methods, and stay here to watch it."""
    stored = state.workspace().begin(cohort, Recipe())
    state.resume(stored)
    st.query_params["study"] = stored.path.name


def _train_on(sample: str) -> None:
    train(open_sample(sample).result[0])


def choices(at_start: bool) -> None:
    own = "Use your own data" if at_start else "Use other data, flip the event or change the unit"
    with st.container(horizontal=True, vertical_alignment="center"):
        offered = {name: sample for name, sample in samples().items() if sample.kind == "recurrence"}
        for number, (name, sample) in enumerate(offered.items()):
            kind: Literal["primary", "secondary"] = "primary" if at_start and not number else "secondary"
            st.button(sample.label, help=sample.about, type=kind, on_click=_train_on, args=(name,))
        st.page_link("pages/data.py", label=own, icon=":material/upload:")
