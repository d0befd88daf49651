"""A study's odds or hazard ratios, with the choice of reference levels and of a spline."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from cancerdash.report.charts import effects as charts
from cancerdash.report.text import effects as text
from cancerdash.study.effects import Effects
from cancerdash.study.study import Study
from cancerdash.ui import draft
from cancerdash.ui.widgets import blocks, elements, fields
from cancerdash.workspace.folder import StudyFolder


class References(dict[str, dict[str, str]]):
    """The reference levels that a visitor has chosen, by study and column."""


def with_references(study: Study, stored: StudyFolder) -> Study:
    """The study, with the reference levels that are chosen on screen in its recipe."""
    if not (chosen := draft.part(References).get(stored.path.name)):
        return study
    references = tuple(f"{name}={level}" for name, level in (study.effects.references | chosen).items())
    return _with(study, str(stored.path), references)


@st.cache_resource(scope="session", max_entries=2, show_spinner=False)
def _with(_study: Study, path: str, references: tuple[str, ...]) -> Study:
    return replace(_study, recipe=_study.recipe.changed(reference=references))


def show(study: Study, stored: StudyFolder) -> None:
    effects = with_references(study, stored).effects
    if not effects.contrasts:
        st.info(elements.plain(" ".join(effects.notes) or "No column varies, so there are no ratios."))
        return
    _choose_references(effects, stored)
    with st.spinner("Fitting the regressions…"):
        ratios, *checks = text.tables(effects)
        forest = charts.forest(effects)
    blocks.show([*filter(None, [forest]), ratios])
    if effects.bendable:
        look: dict[str, Any] = {"options": effects.bendable, "key": f"spline {stored.path.name}", "width": 280}
        column = fields.kept(st.selectbox, "Does a number's effect bend?", effects.bendable[0], **look)
        if curve := effects.spline(column):
            with st.columns(2, gap="large")[0]:
                elements.chart(*charts.spline(effects, curve))
        else:
            st.caption("No spline can be fitted to it: the events are too few, or it separates the outcome.")
    blocks.show(checks)


def _choose_references(effects: Effects, stored: StudyFolder) -> None:
    chosen = draft.part(References).setdefault(stored.path.name, {})
    if not (categories := {name: own for name, own in effects.contrasts.items() if own[0].levels}):
        return
    with st.expander("Reference levels"), st.container(horizontal=True):
        for name, own in categories.items():
            levels, reference = own[0].levels, int(own[0].reference)
            present = sorted([reference, *(int(contrast.value) for contrast in own)])
            fields.bound(
                st.selectbox,
                elements.plain(name),
                levels[reference],
                partial(chosen.__setitem__, name),
                options=[levels[each] for each in present],
                key=f"reference {name}",
                width=200,
            )
