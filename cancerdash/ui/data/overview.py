"""Looking at a table before training."""

import streamlit as st

from cancerdash.report.charts.cohort import MOST_ROWS
from cancerdash.ui.data import roles
from cancerdash.ui.data.clusters import clusters
from cancerdash.ui.data.opening import Opened
from cancerdash.ui.widgets import elements

MOST_OFFERED = 300


@st.fragment
def explore(opened: Opened) -> None:
    """Only the open tab is worked out."""
    views = {
        "Overview": _overview,
        "Rows and roles": roles.preview,
        "Features": _features,
        "Correlations": _correlations,
        "Heat map": _heat_map,
        "Clusters": clusters,
        "Gaps": _gaps,
    }
    for tab, view in zip(st.tabs(list(views), key="explore", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, elements.telling_errors():
                view(opened)
    if len(opened.result[0]) > MOST_ROWS:
        st.caption(f"The map, features, correlations, heat map and clusters show a random {MOST_ROWS:,} rows.")


def _overview(opened: Opened) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(opened.exploration.balance(), "Class balance")
    with right:
        elements.chart(opened.exploration.pca_map(), "PCA map", "Rows that lie close have similar features.")


def _features(opened: Opened) -> None:
    features = opened.exploration.features
    feature = st.selectbox(
        "Feature",
        features[:MOST_OFFERED],
        accept_new_options=len(features) > MOST_OFFERED,
        help="Those that differ most by class come first. You can type any other.",
    )
    if (name := opened.table.find(str(feature))) in opened.result[0].columns.position:
        elements.chart(opened.exploration.by_class(name), f"{name} by class")
    else:
        st.info("That column is not a feature.")


def _correlations(opened: Opened) -> None:
    note = "Strongly correlated features say much the same thing."
    elements.chart(opened.exploration.correlations(), "Correlations of the features that differ most by class", note)


def _heat_map(opened: Opened) -> None:
    note = "They were picked on these same rows, so among thousands of features even noise would show a pattern here."
    elements.chart(opened.exploration.heat_map(), "The features that differ most by class", note)


def _gaps(opened: Opened) -> None:
    if figure := opened.exploration.gaps():
        elements.chart(figure, "The columns with most gaps")
    else:
        st.markdown("No value is missing.")
