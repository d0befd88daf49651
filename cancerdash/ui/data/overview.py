"""Looking at a table before training."""

import numpy as np
import streamlit as st

from cancerdash.data.checks.codes import with_codes
from cancerdash.report.charts.cohort import MOST_ROWS
from cancerdash.ui.data.clusters import clusters
from cancerdash.ui.data.roles import MOST_OFFERED
from cancerdash.ui.opened import Opened
from cancerdash.ui.widgets import elements, fields
from cancerdash.words import count

WINDOW = (50, 40)  # rows and columns of the preview


def explore(opened: Opened) -> None:
    """Only the open tab is worked out."""
    views = {
        "Overview": _overview,
        "Rows and roles": _preview,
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
    exploration = opened.exploration
    places = elements.two_columns()
    if len(exploration.labels) > 1:
        with next(places):
            elements.chart(exploration.balance(), "Class balance")
    with next(places):
        chart = st.container()
        name = usual = "The classes" if len(exploration.labels) > 1 else "Nothing"
        if exploration.colourings:
            name = fields.kept(st.selectbox, "Colour the map by", usual, options=[usual, *exploration.colourings])
        with chart:
            figure = exploration.pca_map() if name == usual else exploration.pca_map_by(name)
            elements.chart(figure, "PCA map", "Rows that lie close have similar features.")


def _preview(opened: Opened) -> None:
    """A window on the file, with each column's role and type above it."""
    table, cohort = with_codes(opened.table), opened.result[0]
    role = {name: summary.role for name, summary in cohort.other_columns.items()}
    names = sorted(table.columns.names, key=lambda name: name not in role and name not in table.columns.clinical)
    names = sorted(names[: WINDOW[1]], key=table.columns.position.__getitem__)
    top = table.take(np.arange(min(len(table), WINDOW[0])))
    shown = {
        f"{name} · {role.get(name, 'feature')}, {'category' if name in table.columns.levels else 'number'}": top.texts(
            name
        )
        for name in names
    }
    st.dataframe(shown, height=320, alt="The first rows of the file")
    st.caption(f"{len(top)} of {count(len(table), 'row')} and {len(names)} of {count(len(table.columns), 'column')}.")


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
