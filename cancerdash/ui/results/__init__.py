"""The tabs of the Results screen. Each module here lists its own in `VIEWS`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import streamlit as st

from cancerdash.data.inputs import Input
from cancerdash.outcomes.base import Outcome
from cancerdash.report.text import sentences
from cancerdash.report.text.explore import about_tries
from cancerdash.study.study import Study
from cancerdash.ui.widgets import elements, fields, tries
from cancerdash.ui.widgets.findings import findings
from cancerdash.workspace.folder import StudyFolder


@dataclass(frozen=True)
class View:
    """A tab. It is shown for studies of this kind of outcome and of input (by default any) of which `when` holds."""

    position: int
    title: str
    draw: Callable[[Study, StudyFolder], None]
    when: Callable[[Study], object] = lambda study: True
    outcome: type = Outcome
    input: type = Input

    def suits(self, study: Study) -> bool:
        cohort = study.cohort
        return (
            isinstance(cohort.outcome, self.outcome) and isinstance(cohort.input, self.input) and bool(self.when(study))
        )


def views() -> list[View]:
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return sorted((view for module in modules for view in module.VIEWS), key=lambda view: view.position)


def show(study: Study, stored: StudyFolder) -> None:
    """All of a finished study: the answer, what must be read with it, and the tabs."""
    st.subheader(elements.plain(sentences.answer(study)), anchor=False)
    st.caption(elements.plain(sentences.how_measured(study)))
    elements.warnings([*sentences.cautions(study), *sentences.problems(study)])
    other_tries = st.empty()
    tabs(study, stored)
    with st.expander("The data and the methods"):
        st.markdown(elements.plain(sentences.about_cohort(study.cohort)))
        st.markdown(elements.plain(sentences.pipeline(study)))
        findings(study.cohort.findings)
    if tried := tries.on(study.cohort, fewest_studies=2):  # last, since it opens the other studies
        said = f"Other studies share this cohort. {about_tries(tried, study.cohort.outcome)}"
        other_tries.info(elements.plain(said), icon=":material/history:")


@st.fragment
def tabs(study: Study, stored: StudyFolder) -> None:
    """Only the open tab is worked out."""
    if not stored.finished:  # deleted in another tab
        st.rerun()
    shown = {view.title: view for view in views() if view.suits(study)}
    with fields.open_tab(list(shown), f"results {stored.path.name}") as title, elements.telling_errors():
        shown[title].draw(study, stored)
