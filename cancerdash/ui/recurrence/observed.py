"""What happened to the cohort. These need no model, and add one's predictions when there is one."""

from typing import Any

import numpy as np
import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts.style import ACCENT
from cancerdash.report.charts.survival import observed as charts
from cancerdash.report.charts.survival import timing
from cancerdash.study.study import Study
from cancerdash.ui.widgets import elements, fields

FEWEST_BINS, MOST_BINS = 3, 130
NOTHING, RISK = -2, -1  # what to split by, beside the columns' positions


def when(outcome: TimeToEvent, study: Study | None) -> None:
    st.markdown(elements.plain(charts.headline(outcome)))
    scale, longest = outcome.timescale, outcome.y["time"].max()
    offered = scale.widths(longest)
    widths = [width for width in offered if FEWEST_BINS <= longest / width <= MOST_BINS] or offered[:1]
    usual = min(widths, key=lambda width: abs(width - scale.axis_unit))
    look: dict[str, Any] = {"options": widths, "format_func": scale.span, "required": True}
    width = fields.kept(st.segmented_control, "Bin", usual, key=f"bin {outcome.unit} {longest}", **look)
    survival, model = None, ""
    if study and len((held_out := study.once_each(study.best)).rows) == len(outcome.y):  # or they would not add up
        survival, model = held_out.predictions["survival"], study.labels[study.best]
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(*timing.histogram(outcome, width, survival, model), key="histogram")
    if chances := timing.chance_by_bin(outcome, width):
        with right:
            elements.chart(*chances)


def curves(cohort: Cohort, outcome: TimeToEvent, study: Study | None) -> None:
    names = {NOTHING: "Nothing", RISK: "Held-out predicted risk"} if study else {NOTHING: "Nothing"}
    names |= dict(enumerate(cohort.columns.names))
    look: dict[str, Any] = {"options": list(names), "format_func": names.__getitem__, "width": 360}
    split = fields.kept(st.selectbox, "Split by", RISK if study else NOTHING, key=f"split {cohort.fingerprint}", **look)
    if study and split == RISK:
        risk_groups(outcome, study, study.best)
    elif split == NOTHING:
        elements.chart(*charts.curves(outcome, [charts.Group("At risk", ACCENT, np.arange(len(cohort)))]), key="curves")
    else:
        elements.chart(*charts.curves(outcome, charts.by_column(cohort, names[split]), names[split]), key="curves")


def risk_groups(outcome: TimeToEvent, study: Study, name: str) -> None:
    rows, predictions = study.once_each(name)
    caution = f"Each patient is placed by {study.labels[name]} trained without them."
    if len(study.splits) > 1:
        caution += " Folds share training rows, so this p-value runs a little small."
    groups = charts.by_risk(rows, predictions["risk"])
    elements.chart(*charts.curves(outcome, groups, "predicted risk", caution), key="curves")
