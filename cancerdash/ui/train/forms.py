"""The recipe form, drawn from the catalogue."""

import math
from typing import Any

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.methods.catalogue import Step, methods_of
from cancerdash.methods.catalogue.method import Kind, Method, Setting, Shape, Value
from cancerdash.study.recipe import Recipe, default_folds, default_steps, field_of, shape_after, shape_of

HEADINGS: dict[Kind, tuple[str, str]] = {
    "prepare": ("Preparation", "Puts the columns on a better scale. Steps run in the order you add them."),
    "select": ("Feature selection", "Keeps the features that seem to matter, judged on training rows alone."),
    "model": ("Models", "Each is trained and scored on the same folds."),
    "tune": ("Tuning", "Adds a tuned copy of each model beside the plain one."),
}
FOLDS, HOLD_OUT = "Cross-validation", "Hold-out"
MEMBERS_SUIT = Shape("table", "classes", 0, 0)


def recipe_form(cohort: Cohort) -> Recipe:
    start: Recipe = st.session_state.get("form_start", Recipe())
    # Other data or another starting point gets new widgets; the same keeps its choices from page to page.
    scope = f"{cohort.fingerprint} {st.session_state.get('form_number', 0)}"
    shape, fields = shape_of(cohort), {}
    for kind in HEADINGS:
        given = getattr(start, field_of(kind))
        fields[field_of(kind)] = _steps(kind, default_steps(kind, shape) if given is None else given, shape, scope)
        shape = shape_after(kind, fields[field_of(kind)], shape)
    return Recipe(**fields, **_validation(start, cohort, scope))


def _kept(key: str) -> dict[str, Any]:
    return {"key": key, "persist_state": "session"}


def _steps(kind: Kind, start: tuple[str, ...], shape: Shape, scope: str) -> tuple[str, ...]:
    offered = methods_of(kind, shape)
    given = {step.method.name: step for step in (Step.parse(kind, text) for text in start)}
    if any(method.gives for method in offered.values()):  # steps that suit what such a step hands on may follow it
        offered = {name: method for name, method in methods_of(kind).items() if shape.outcome in method.outcomes}
    title, about = HEADINGS[kind]
    scope = f"{scope} {shape.input} {kind}"
    names = st.multiselect(
        title,
        offered,
        [name for name in given if name in offered] or ([] if kind != "model" else _default_names(shape)),
        format_func=lambda name: offered[name].label,
        help=about,
        placeholder="None",
        select_all=False,
        **_kept(scope),
    )
    if not names:
        return ()
    if kind == "prepare" and shape.input == "images":
        # A step on pictures, however late it was added, must precede their becoming a table
        names = sorted(names, key=lambda name: "images" not in offered[name].inputs or bool(offered[name].gives))
    with st.expander("What these do, and their settings", type="compact"):
        return tuple(_step(offered[name], given.get(name), f"{scope} {name}") for name in names)


def _default_names(shape: Shape) -> list[str]:
    return [Step.parse("model", text).method.name for text in default_steps("model", shape)]


def _step(method: Method, start: Step | None, scope: str) -> str:
    st.markdown(f"**{method.label}.** {method.help}")
    start = start or Step(method, {})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        settings = {
            s.name: (_members if s.name == method.members else _setting)(s, start.value(s.name), f"{scope} {s.name}")
            for s in method.settings
        }
    return str(Step(method, {name: value for name, value in settings.items() if value is not None}))


def _members(setting: Setting, value: Any, key: str) -> Value:
    given = value.split("+")
    alone = [name for name, method in methods_of("model", MEMBERS_SUIT).items() if not method.members]
    chosen = st.multiselect(
        setting.name,
        dict.fromkeys([*given, *alone]),
        given,
        format_func=lambda text: Step.parse("model", text).label,
        select_all=False,
        **_kept(key),
    )
    return "+".join(chosen) or None


def _setting(setting: Setting, value: Any, key: str) -> Value:
    common = {"label": setting.name, "help": setting.help, **_kept(key)}
    if setting.type is bool:
        return st.toggle(value=value, **common)
    if setting.choices:
        return st.selectbox(options=setting.choices, index=setting.choices.index(value), width=170, **common)
    if setting.type is str:
        return st.text_input(value=value, width=360, **common)
    low, high = (setting.type(bound) if math.isfinite(bound) else None for bound in (setting.low, setting.high))
    number: dict[str, Any] = {"step": 1} if setting.type is int else {"step": 0.01, "format": "%g"}
    start = None if value is None else setting.type(value)
    return st.number_input(
        min_value=low, max_value=high, value=start, placeholder="Auto", width=170, **number, **common
    )


def _validation(start: Recipe, cohort: Cohort, scope: str) -> dict[str, Any]:
    with st.expander("Validation"), st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox(
            "Method",
            [FOLDS, HOLD_OUT],
            index=int(bool(start.holdout)),
            help="Either way, classes keep their shares and a patient's rows stay on one side.",
            **_kept(f"{scope} validation"),
        )
        if kind == FOLDS:
            folds = start.folds or default_folds(cohort)
            size = {"folds": st.number_input("Folds", 2, 1000, folds, **_kept(f"{scope} folds"))}
        else:
            share = st.number_input("Share held out", 0.05, 0.95, start.holdout or 0.3, 0.05, **_kept(f"{scope} share"))
            size = {"holdout": round(share, 4)}
        return size | {
            "repeats": st.number_input("Repeats", 1, 100, start.repeats, **_kept(f"{scope} repeats")),
            "seed": st.number_input("Seed", 0, None, start.seed, **_kept(f"{scope} seed")),
        }
