"""How well a time to an event was predicted."""

import streamlit as st

from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts.survival.held_out import outcome_of
from cancerdash.report.text import tables
from cancerdash.study.study import Study
from cancerdash.ui.recurrence import observed
from cancerdash.ui.recurrence.study import calibration, over_time
from cancerdash.ui.results import View
from cancerdash.ui.widgets import blocks
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace.folder import StudyFolder


def overview(study: Study, stored: StudyFolder) -> None:
    over_time(study)
    blocks.table(tables.leaderboard_table(study))
    label = "See when the events came, and one patient's outlook"
    st.page_link(
        "pages/recurrence.py", label=label, icon=":material/timeline:", query_params={"study": stored.path.name}
    )


def risk_groups(study: Study, stored: StudyFolder) -> None:
    observed.risk_groups(outcome_of(study), study, chosen_model(study, stored))


VIEWS = [
    View(10, "Overview", overview, outcome=TimeToEvent),
    View(20, "Risk groups", risk_groups, outcome=TimeToEvent),
    View(30, "Calibration", calibration, outcome=TimeToEvent),
]
