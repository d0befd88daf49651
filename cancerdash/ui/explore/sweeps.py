"""Asking for a sweep, by a ready question or by the form, and watching it."""

from typing import Any

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.methods.catalogue import NOUNS, methods_of
from cancerdash.methods.catalogue.method import Shape
from cancerdash.study.defaults import shape_after, shape_of
from cancerdash.study.explore.curve import suggested_values
from cancerdash.study.recipe import Recipe, field_of
from cancerdash.study.sweep import NO_STEP
from cancerdash.ui import state
from cancerdash.ui.explore.subject import exploring, sample
from cancerdash.ui.widgets import elements, fields, live, sweep
from cancerdash.workspace.folder import StudyFolder

TITLE = "Sweep one thing"
QUESTIONS = {
    "How many genes are enough?": ("khan", Recipe(models=("logistic", "knn"), vary="anova:k=1,2,5,10,20,50,200,1000")),
    "When does a tree overfit?": ("wdbc", Recipe(vary="decision-tree:depth=1,2,3,4,6,8,12")),
    "Do the wolves beat chance?": ("wdbc", Recipe(models="knn", vary="select=none,random,gwo")),
    "How many neighbours?": ("wdbc", Recipe(vary="knn:k=1,3,7,15,40,100,400")),
    "Does scaling matter?": ("wdbc", Recipe(models=("knn", "svm"), vary="prepare=none,log,min-max,standardize")),
}


def questions() -> None:
    with st.container(horizontal=True, gap="xsmall"):
        pressed = [question for question in QUESTIONS if st.button(question, icon=":material/help:")]
    if pressed:
        name, recipe = QUESTIONS[pressed[0]]
        with elements.telling_errors():
            _start(sample(name), recipe)
            exploring().choose(name)
            exploring().view = TITLE


def _start(cohort: Cohort, recipe: Recipe) -> None:
    """A sweep that is there already is shown, so a double click makes one study."""
    wanted = (cohort.fingerprint, recipe.for_cohort(cohort).model_dump(mode="json"))
    records = state.workspace().records(most=50)
    same = (stored for stored, record in records.items() if (record.cohort, record.recipe) == wanted)
    stored = next(same, None) or state.begin(cohort, recipe)
    if not stored.finished:
        state.resume(stored)
    exploring().sweeps[cohort.fingerprint] = stored.path.name


def view(cohort: Cohort) -> None:
    name = exploring().sweeps.get(cohort.fingerprint)
    stored = state.workspace().study(name) if name else None
    with st.expander("Choose what to vary", expanded=not stored), elements.telling_errors():
        _form(cohort)
    if stored:
        _show(stored)
    elif name:
        st.info("Your last sweep of this data was deleted.")


def _show(stored: StudyFolder) -> None:
    if stored.finished:
        st.caption(elements.plain(f"{stored.title}, by {(study := state.study(stored)).design}."))
        sweep.finished(study, stored)
        for model, why in study.failed.items():
            st.warning(elements.plain(f"{study.labels[model]} failed. {why}"), icon=":material/warning:")
    else:
        live.unfinished(stored)


def _form(cohort: Cohort) -> None:
    defaults = Recipe().for_cohort(cohort)
    offered = _things_to_vary(defaults, shape_of(cohort))
    scope = f"sweep {cohort.fingerprint}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = f"{cohort.outcome.quick_filter}:k"
        names: dict[str, Any] = {"options": offered, "format_func": lambda head: offered[head][0]}
        head = fields.kept(st.selectbox, "Vary", first if first in offered else next(iter(offered)), key=scope, **names)
        about = "With commas between them. Each is tried on the same folds."
        values = fields.kept(st.text_input, "Values", offered[head][1], key=f"{scope} {head}", help=about)
        recipe = Recipe(vary=f"{head}={values}")
        if recipe.sweep and recipe.sweep.kind != "model":
            suited = methods_of("model", shape_after("prepare", defaults.prepare or (), shape_of(cohort)))
            names = {"options": suited, "format_func": lambda name: suited[name].label, "select_all": False}
            start = [defaults.steps("model")[0].method.name]
            recipe = recipe.changed(models=fields.kept(st.multiselect, "Models", start, key=f"{scope} models", **names))
        if st.button("Sweep", type="primary", icon=":material/play_arrow:"):
            _start(cohort, recipe)
            st.rerun()


def _things_to_vary(defaults: Recipe, shape: Shape) -> dict[str, tuple[str, str]]:
    """For each setting and each whole step that suits the data: its label, and values to start from."""
    offered: dict[str, tuple[str, str]] = {}
    for kind, noun in NOUNS.items():
        suited = methods_of(kind, shape)
        choices = [*suited] if kind == "model" else [NO_STEP, *suited]
        if len(choices) > 1:
            offered[kind] = f"Every {noun}", ", ".join(choices)
        for method in suited.values():
            for setting in method.settings:
                head = f"{method.name}:{setting.name}"
                if head not in offered and len(values := suggested_values(setting, shape)) > 1:
                    offered[head] = f"{method.label}: {setting.name}", ", ".join(map(str, values))
        shape = shape_after(kind, getattr(defaults, field_of(kind)), shape)
    return offered
