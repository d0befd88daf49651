"""Watching a classifier's surface follow its settings."""

from typing import Any

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.methods.catalogue import Step, methods_of
from cancerdash.methods.catalogue.method import Method, Shape, Value
from cancerdash.report.charts.explore.surface import surface
from cancerdash.study.defaults import shape_of
from cancerdash.study.explore.curve import suggested_values
from cancerdash.study.explore.surface import Plane
from cancerdash.ui.explore.subject import has_classes_and_numbers, remembered
from cancerdash.ui.widgets import elements, fields

FEATURES, COMPONENTS = "Two features", "Two components"
MOST_OFFERED, STOPS = 300, 15


@st.fragment
def view(cohort: Cohort) -> None:
    if not has_classes_and_numbers(cohort):
        return
    controls, picture = st.columns([1, 2], gap="large")
    with controls:
        shape = shape_of(cohort)
        models = {name: method for name, method in methods_of("model", shape).items() if not method.members}
        look: dict[str, Any] = {"options": models, "format_func": lambda name: models[name].label}
        method = models[fields.kept(st.selectbox, "Classifier", "knn", **look)]
        st.caption(elements.plain(method.help))
        step = Step(method, _settings(method, shape))
        plane = _plane(cohort)
    with picture, elements.telling_errors():
        if plane:
            fitted = plane.surface(step.text)
            st.markdown(
                f"Its likeliest class is right for **{fitted.held_out:.0%}** of {len(plane.split.test):,} held-out "
                f"rows, and for {fitted.training:.0%} of the {len(plane.split.train):,} that it learned from."
            )
            elements.chart(*surface(plane, fitted), key="surface")


def _settings(method: Method, shape: Shape) -> dict[str, Value]:
    """A slider for each setting that a search would change, and a list for each choice."""
    chosen = {}
    for setting in method.settings:
        common: dict[str, Any] = {"key": f"surface {method.name} {setting.name}", "help": setting.help}
        if setting.choices:
            value = fields.kept(st.selectbox, setting.name, setting.default, options=setting.choices, **common)
        elif setting.search and setting.type is not bool:
            start = "auto" if setting.default is None else setting.default
            numbers = {*suggested_values(setting, shape, STOPS), setting.default} - {None}
            stops = list(dict.fromkeys([*sorted(numbers, key=lambda number: float(number or 0)), start]))
            value = fields.kept(st.select_slider, setting.name, start, options=stops, **common)
        else:
            continue
        if value != "auto":
            chosen[setting.name] = value
    return chosen


def _plane(cohort: Cohort) -> Plane | None:
    key = cohort.fingerprint
    whole = remembered(("plane", key), lambda: Plane.of(cohort))
    if fields.kept(st.segmented_control, "Axes", FEATURES, options=(FEATURES, COMPONENTS), required=True) == COMPONENTS:
        return remembered(("components", key), whole.on_components)
    ranked = remembered(("features", key), whole.ranked_features)[:MOST_OFFERED]
    names = [
        fields.kept(st.selectbox, label, start, key=f"{label} {key}", options=ranked)
        for label, start in zip(("Across", "Up"), ranked, strict=False)
    ]
    if names[0] == names[1]:
        st.info("Choose two different features.")
        return None
    return whole.on_features(names)
