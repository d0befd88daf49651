"""Clustering, on the Data screen."""

import math

import numpy as np
import streamlit as st

from cancerdash.arrays import Array
from cancerdash.methods import clustering
from cancerdash.report.charts.classes import count_matrix
from cancerdash.report.charts.cohort import NO_CLUSTER, Exploration
from cancerdash.ui.opened import Opened
from cancerdash.ui.widgets import elements
from cancerdash.words import count

METHODS = {
    "k-means": "Puts each row with the nearest of a few centres, and moves the centres until they settle.",
    "DBSCAN": "Grows clusters through crowded places, and leaves lonely rows out as noise.",
    "Spectral": "Links each row to its neighbours, and cuts the web where it is thinnest.",
}
MOST_CLUSTERS = 12


def clusters(opened: Opened) -> None:
    exploration = opened.exploration
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox("Clustering method", METHODS, width=170)
        scaled = st.selectbox("Values", ["Scaled", "Raw"], width=170, help="Raw, large units drown small.") == "Scaled"
        values = exploration.scaled if scaled else exploration.raw
        found = _found(method, values, len(exploration.labels), f"{opened.key} {scaled}")
    result = clustering.Clustering.of(values, found, exploration.classes)
    st.markdown(_answer(result, exploration))
    st.caption(f"{METHODS[method]} It never sees the outcome.")

    shown = min(result.number, MOST_CLUSTERS)
    names = [f"Cluster {number + 1}" for number in range(shown)]
    if result.number > shown:
        names.append("Other clusters")
    groups = np.where(result.clusters == clustering.NOISE, len(names), result.clusters.clip(max=shown))
    if result.noise:
        names.append(NO_CLUSTER)
    left, right = st.columns(2, gap="large")
    with left:
        elements.chart(exploration.pca_map(groups, tuple(names)), "Clusters on the PCA map")
    if len(exploration.labels) > 1:
        counts = np.zeros((len(exploration.labels), len(names)), int)
        np.add.at(counts, (exploration.classes, groups), 1)
        with right:
            elements.chart(count_matrix(counts, exploration.labels, names, "Cluster"), "Clusters against the outcome")
    _scores(result, len(exploration.labels) > 1)


def _found(method: str, values: Array, classes: int, key: str) -> Array:
    if method == "DBSCAN":
        start, about = clustering.default_radius(values), "Rows this close are neighbours. Smaller gives more noise."
        radius = st.number_input("Radius", 1e-6, None, start, start / 10, "%.3g", f"radius {key}", about, width=170)
        return clustering.dbscan(values, radius)
    number = st.number_input("Clusters", 2, MOST_CLUSTERS, min(max(classes, 2), MOST_CLUSTERS), width=170)
    return (clustering.k_means if method == "k-means" else clustering.spectral)(values, number)


def _answer(result: clustering.Clustering, exploration: Exploration) -> str:
    noise = f", and left {count(result.noise, 'row')} out as noise" if result.noise else ""
    found = f"It found {count(result.number, 'cluster')}{noise}."
    if len(exploration.labels) == 1:
        return found
    baseline = np.bincount(exploration.classes).max() / len(exploration.classes)
    return (
        f"{found} At best, clusters and classes agree on **{result.agreement:.1%}** of rows; "
        f"one cluster of all rows would on {baseline:.1%}."
    )


def _scores(result: clustering.Clustering, has_classes: bool) -> None:
    scores = [("Silhouette", result.silhouette, "Near 1 for tight clusters far apart; near 0 where they overlap.")]
    if has_classes:
        scores.append(("Adjusted Rand index", result.rand, "1 where clusters and classes are the same; 0 for chance."))
    rows = [{"Measure": name, "Value": "–" if math.isnan(v) else f"{v:.2f}", "Meaning": why} for name, v, why in scores]
    elements.table(rows, "How good the clusters are")
