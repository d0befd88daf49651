"""How the searches went, and whether they were worth it."""

from collections.abc import Sequence

import streamlit as st

from cancerdash.report.charts.diagnostics import searches
from cancerdash.report.text import gains as wording
from cancerdash.study.analyses import gains
from cancerdash.study.study import Study
from cancerdash.ui.results import View
from cancerdash.ui.widgets import elements
from cancerdash.ui.widgets.analysis import on_request
from cancerdash.workspace.folder import StudyFolder


def convergence(study: Study, stored: StudyFolder) -> None:
    if tuned := gains.from_tuning(study):
        _show_gains(study, tuned, "tuning", "the plain models", "Plain", "Tuned")
    if gains.wolves_select(study):
        if (found := on_request("Compare with no wolves", stored, gains.against, "without", at_once=True)) is not None:
            _show_gains(study, found, "grey wolf selection", "the same study without it", "Before", "After")
            _against_random(study, stored)
    elif gains.wolves_tune(study):
        _against_random(study, stored)

    for place, chart in zip(elements.two_columns(), searches(study.trace), strict=False):
        with place:
            elements.chart(*chart)


def _against_random(study: Study, stored: StudyFolder) -> None:
    if found := on_request("Compare with random search", stored, gains.against, "random"):
        _show_gains(study, found, "the grey wolf search", "random search with as many evaluations", "Random", "Wolves")


def _show_gains(study: Study, found: Sequence[gains.Gain], search: str, rival: str, before: str, after: str) -> None:
    st.markdown(f"**{elements.plain(wording.verdict(found, study.cohort.outcome, search, rival))}**")
    elements.table(wording.table(found, study.cohort.outcome, before, after), f"Against {rival}")


VIEWS = [View(70, "Convergence", convergence, lambda study: study.trace)]
