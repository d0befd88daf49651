"""The steps of the recipe form, drawn from the catalogue."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.methods.catalogue import Step, methods_of
from cancerdash.methods.catalogue.method import Kind, Setting, Shape
from cancerdash.ui import state
from cancerdash.ui.train.methods import Stage, stages
from cancerdash.ui.widgets import fields

HEADINGS: dict[Kind, tuple[str, str]] = {
    "prepare": ("Preparation", "Puts the columns on a better scale. Steps run in the order you add them."),
    "select": ("Feature selection", "Keeps the features that seem to matter, judged on training rows alone."),
    "model": ("Models", "Each is trained and scored on the same folds."),
    "tune": ("Tuning", "Adds a tuned copy of each model beside the plain one."),
}
MEMBERS_SUIT = Shape("table", "classes", 0, 0)
Apply = Callable[[Any], None]


def steps_form(cohort: Cohort) -> None:
    for stage in stages(cohort):
        with st.container():  # so that what follows keeps its place, and stays unfolded
            _stage(stage)


def _stage(stage: Stage) -> None:
    kind, offered, shown = stage
    steps = list(shown)  # as changed since they were drawn

    def choose(names: list[str]) -> None:
        had = {name: [step for step in steps if step.method.name == name] for name in names}
        steps[:] = [step for name in names for step in had[name] or [Step(offered[name], {})]]
        state.work().steps[kind] = steps

    def set_value(position: int, name: str, value: Any) -> None:
        if position < len(steps) and (method := steps[position].method) is shown[position].method:
            settings = {**steps[position].settings, name: value}
            steps[position] = Step(method, {key: each for key, each in settings.items() if each is not None})
            state.work().steps[kind] = steps

    title, about = HEADINGS[kind]
    fields.bound(
        st.multiselect,
        title,
        list(dict.fromkeys(step.method.name for step in shown)),
        choose,
        options=offered,
        format_func=lambda name: methods_of(kind)[name].label,
        help=about,
        placeholder="None",
        select_all=False,
    )
    if not shown:
        return
    with st.expander("What these do, and their settings", type="compact", key=f"settings of {kind}"):
        for position, step in enumerate(shown):
            st.markdown(f"**{step.method.label}.** {step.method.help}")
            with st.container(horizontal=True, vertical_alignment="bottom"):
                for setting in step.method.settings:
                    draw = _members if setting.name == step.method.members else _setting
                    key = f"{kind} {position} {step.method.name} {setting.name}"
                    draw(setting, step.value(setting.name), partial(set_value, position, setting.name), key)


def _members(setting: Setting, value: Any, apply: Apply, key: str) -> None:
    fields.bound(
        st.multiselect,
        setting.name,
        value.split("+") if value else [],
        lambda texts: apply("+".join(texts)),
        key=key,
        options=[name for name, method in methods_of("model", MEMBERS_SUIT).items() if not method.members],
        format_func=lambda text: Step.parse("model", text).label,
        select_all=False,
    )


def _setting(setting: Setting, value: Any, apply: Apply, key: str) -> None:
    look: dict[str, Any]
    widget: Callable[..., Any]
    if setting.type is bool:
        widget, look = st.toggle, {}
    elif setting.choices:
        widget, look = st.selectbox, {"options": setting.choices, "width": 170}
    elif setting.type is str:
        widget, look = st.text_input, {"width": 360}
    else:
        low, high = (setting.type(bound) if math.isfinite(bound) else None for bound in (setting.low, setting.high))
        widget, value = st.number_input, None if value is None else setting.type(value)
        look = {"min_value": low, "max_value": high, "optional": setting.default is None, "placeholder": "Auto"}
        look |= {"width": 170, "step": 1} if setting.type is int else {"width": 170, "step": 0.01, "format": "%g"}
    fields.bound(widget, setting.name, value, apply, key=key, help=setting.help, **look)
