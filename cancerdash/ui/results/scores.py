"""Every metric, held out and in training."""

import streamlit as st

from cancerdash.report.charts.scores import grouped_bars
from cancerdash.report.text import tables
from cancerdash.report.text.subgroups import about_calibration
from cancerdash.report.text.tables import TitledTable
from cancerdash.study.study import Study
from cancerdash.ui.results import View
from cancerdash.ui.results.cohort import subgroups
from cancerdash.ui.widgets import blocks, elements, fields
from cancerdash.ui.widgets.models import chosen_model
from cancerdash.workspace.folder import StudyFolder

IN_VIEW = 6


def scores(study: Study, stored: StudyFolder) -> None:
    metrics = study.cohort.outcome.metrics
    shown = fields.kept(
        st.multiselect,
        "Metrics",
        list(metrics)[:IN_VIEW],
        key=f"metrics {stored.path.name}",
        options=list(metrics),
        format_func=lambda name: metrics[name].label,
    )
    elements.chart(*grouped_bars(study, shown))
    name = chosen_model(study, stored)
    rows = tables.all_scores(study, name)
    blocks.table(TitledTable(rows[:IN_VIEW], "Main scores"))
    if calibration := about_calibration(study, name):
        st.caption(elements.plain(calibration))
    if study.cohort.column_names and not study.recipe.subgroup:  # or they have a tab of their own
        with st.expander("By subgroup"), elements.telling_errors():
            subgroups(study, stored, name)
    with st.expander("The other metrics, and the build time"):
        blocks.table(TitledTable(rows[IN_VIEW:], "More scores"))
    if study.by_class(name):
        labels = study.cohort.outcome.estimand.labels
        with st.expander("By class"):
            for title, training in (("Held-out", False), ("Training", True)):
                blocks.table(TitledTable(tables.by_class(study, name, training), f"{title} scores by class"))
        about = (
            f"are those of “{labels[1]}”"
            if len(labels) == 2
            else "and AUC are macro averages: all classes count equally"
        )
        st.caption(elements.plain(f"Recall, precision, F1 and the error rates {about}."))


VIEWS = [View(40, "Scores", scores)]
