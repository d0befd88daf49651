"""Which follow-up the screen shows, and how to get some."""

from typing import Literal, NamedTuple

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.data.samples import samples
from cancerdash.outcomes.base import Outcome
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.study.recipe import Recipe
from cancerdash.ui import state
from cancerdash.ui.opened import answer, open_sample, opened
from cancerdash.ui.widgets import elements, findings, studies
from cancerdash.workspace.folder import StudyFolder


class FollowUp(NamedTuple):
    cohort: Cohort
    outcome: TimeToEvent
    stored: StudyFolder | None


def as_time_to_event(outcome: Outcome) -> TimeToEvent | None:
    return outcome if isinstance(outcome, TimeToEvent) else None


def current() -> FollowUp | None:
    """The study in the address, or else the data in the draft. Where that has no follow-up, the page says why."""
    data = None if "study" in st.query_params else opened()
    cohort = data.result[0] if data else None
    stored, last = None, state.workspace().study(state.last_viewed())
    if not cohort or (last and last.record().cohort == cohort.fingerprint):
        if not (stored := studies.shown(state.addressed())):
            return None
        cohort = _cohort(stored, stored.record().cohort)
    if not (outcome := as_time_to_event(cohort.outcome)):
        st.info(elements.plain(f"“{cohort.name}” has no time to an event so far."), icon=":material/help:")
    if data and not stored:
        findings.questions(cohort.questions, answer)
        if not outcome:
            st.page_link("pages/data.py", label="Choose its time and event", icon=":material/table:")
    return FollowUp(cohort, outcome, stored) if outcome else None


@st.cache_resource(scope="session", max_entries=1, show_spinner=False, hash_funcs={StudyFolder: str})
def _cohort(stored: StudyFolder, fingerprint: str) -> Cohort:
    return stored.artifacts.cohort(fingerprint)


def watch(cohort: Cohort, recipe: Recipe) -> None:
    """Start a study, and stay here to watch it."""
    st.query_params.study = state.begin(cohort, recipe).path.name
    st.rerun()


def choices(at_start: bool) -> None:
    own = "Use your own data" if at_start else "Use other data, flip the event or change the unit"
    with st.container(horizontal=True, vertical_alignment="center"), elements.telling_errors():
        offered = {name: sample for name, sample in samples().items() if sample.kind == "recurrence"}
        for number, (name, sample) in enumerate(offered.items()):
            kind: Literal["primary", "secondary"] = "primary" if at_start and not number else "secondary"
            if st.button(sample.label, key=f"follow {name}", help=sample.about, type=kind):
                state.start_from(Recipe())
                watch(open_sample(name).result[0], Recipe())
        st.page_link("pages/data.py", label=own, icon=":material/upload:")
