"""What happened to the cohort. These need no model, and add one's predictions when there is one."""

import numpy as np
import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.outcomes.survival import FEWEST_AT_RISK, TimeToEvent
from cancerdash.report.charts.style import ACCENT
from cancerdash.report.charts.survival import observed as charts
from cancerdash.study.study import Study
from cancerdash.ui.widgets import elements

FEWEST_BINS, USUAL_BINS, MOST_BINS = 3, 15, 130
NOTHING, RISK = -2, -1  # what to split by, beside the columns' positions


def when(outcome: TimeToEvent, study: Study | None) -> None:
    st.markdown(elements.plain(charts.headline(outcome)))
    scale, longest = outcome.timescale, outcome.y["time"].max()
    offered = scale.widths(longest)
    widths = [width for width in offered if FEWEST_BINS <= longest / width <= MOST_BINS] or offered[:1]
    usual = next((width for width in widths if longest / width <= USUAL_BINS), widths[-1])
    width = st.segmented_control("Bin", widths, default=usual, format_func=scale.span, required=True)
    note = (
        "A censored patient was free of it at the last visit, and may have had it the next day: "
        "“likely unseen” is Kaplan-Meier's estimate of those."
    )
    if study:
        note += f" “Predicted” adds up each patient's held-out chances from {study.labels[study.best]}."
    if outcome.competing:
        note += f" Estimates here ignore {outcome.competing}."
    left, right = st.columns(2, gap="large")
    with left:
        survival = study.once_each(study.best).predictions["survival"] if study else None
        elements.chart(
            charts.histogram(outcome, width, survival), f"When {outcome.endpoint} came", note, key="histogram"
        )
    if chances := charts.chance_by_bin(outcome, width):
        with right:
            note = f"With 95% intervals, for as long as {FEWEST_AT_RISK} patients remain at risk."
            elements.chart(chances, f"Chance of {outcome.endpoint} among those still at risk", note)


def curves(cohort: Cohort, outcome: TimeToEvent, study: Study | None) -> None:
    names = {NOTHING: "Nothing", **({RISK: "Held-out predicted risk"} if study else {})}
    names |= dict(enumerate(cohort.columns.names))
    split = st.selectbox("Split by", names, int(bool(study)), format_func=names.__getitem__, width=360)
    if study and split == RISK:
        risk_groups(outcome, study, study.best)
        return
    everyone = [charts.Group("At risk", ACCENT, np.arange(len(cohort)))]
    groups = everyone if split == NOTHING else charts.by_column(cohort, names[split])
    _draw(outcome, groups, "" if split == NOTHING else f", by {names[split]}")


def risk_groups(outcome: TimeToEvent, study: Study, name: str) -> None:
    rows, predictions = study.once_each(name)
    note = (
        f" Each patient is placed by {study.labels[name]} trained without them. "
        "Folds share training rows, so this p-value runs a little small."
    )
    _draw(outcome, charts.by_risk(rows, predictions["risk"]), ", by predicted risk", note)


def _draw(outcome: TimeToEvent, groups: list[charts.Group], by: str, more: str = "") -> None:
    test = charts.log_rank_sentence(outcome, groups) if len(groups) > 1 else ""
    note = f"{test} Bands are 95% intervals.{more if test else ''}"
    elements.chart(charts.curves(outcome, groups), charts.curves_title(outcome) + by, note, key="curves")
