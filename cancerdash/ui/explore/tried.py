"""Everything that was tried on a cohort, in one chart."""

from typing import Any

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.report.charts.explore.sweep import COSTS, everything_tried
from cancerdash.report.text.explore import about_tries
from cancerdash.ui.widgets import elements, fields, tries


def view(cohort: Cohort) -> None:
    if not (found := tries.on(cohort)):
        st.markdown("No study of this data has finished yet. Run a sweep, and each of its models will be here.")
        return
    st.subheader(elements.plain(about_tries(found, cohort.outcome)), anchor=False)
    st.caption(
        "The best of many tries is best partly by luck. Deleted studies are not counted, so it may still flatter."
    )
    look: dict[str, Any] = {"options": COSTS, "format_func": COSTS.__getitem__, "required": True}
    cost = fields.kept(st.segmented_control, "Against", "features", key="cost of a try", **look)
    elements.chart(*everything_tried(found, cohort.outcome, cost), key="tries")
