"""Everything that a visitor has tried on a cohort."""

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.study.explore.tries import Tries
from cancerdash.ui import state
from cancerdash.workspace.folder import StudyFolder
from cancerdash.workspace.tries import studies_of, tries_of


def on(cohort: Cohort, fewest_studies: int = 1) -> Tries | None:
    studies = studies_of(state.workspace(), cohort)
    if len(studies) < fewest_studies:
        return None
    return _tries([(str(stored.path), stored.title) for stored in studies], studies, cohort)


@st.cache_resource(scope="session", max_entries=2, show_spinner="Correcting for all the tries…")
def _tries(key: list[tuple[str, str]], _studies: list[StudyFolder], _cohort: Cohort) -> Tries | None:
    return tries_of(_studies, _cohort)
