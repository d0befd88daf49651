"""Widgets that only show and change a value that lives in the draft.

A widget's own state ends with a reload, and Streamlit drops a callback when a click follows it closely. So each run
begins by handing over whatever was changed, and a value that changed elsewhere gets a new widget.
"""

import inspect
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from cancerdash.ui import draft

# Every screen runs these in the browser.
SCRIPTS = {name: Path(__file__).with_name(f"{name}.js").read_text("utf-8") for name in ("recover", "typing", "history")}


@dataclass
class Field:
    key: str  # of its widget
    value: Any  # as the widget last showed it
    apply: Callable[[Any], object]
    options: list[Any] | None = None  # of a choice among fixed ones
    is_sent: bool = False  # for certain: what a run draws is lost if the next one cuts it short


class Fields(dict[str, Field]):
    """Those that a tab has drawn, by name."""


class Choices(dict[str, Any]):
    """The values of the widgets that are `kept`, by name."""


class FirstTabs(dict[str, str | None]):
    """Streamlit starts a row of tabs afresh when its default changes, so that stays what it first was."""


def collect() -> None:
    """Hand every change that the visitor has made to its field's `apply`."""
    for field in list(draft.tab_part(Fields).values()):
        if (value := st.session_state.get(field.key, field.value)) != field.value:
            field.value, field.is_sent = value, True
            if field.options is None or value is None or value in field.options:  # not a label that has changed since
                field.apply(value)


@contextmanager
def page_run() -> Iterator[None]:
    """Surrounds the drawing of a screen."""
    collect()
    for name, script in SCRIPTS.items():
        st.components.v2.component(name, js=script)(key=f"unseen-{name}")
    yield
    for field in draft.tab_part(Fields).values():
        field.is_sent = True


def bound(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    apply: Callable[[Any], object],
    *,
    key: str = "",
    optional: bool = False,
    **more: Any,
) -> Any:
    """Draw `widget` with `value` in it, and return that value. `apply` gets a new one before the next run starts.

    `key` names the field where its label is not unique. An `optional` number or choice can be cleared, to None.
    A value that is not among the `options` is added to them.
    """
    name, fields, start = key or label, draft.tab_part(Fields), _start_parameter(widget)
    shown = list(value) if widget == st.multiselect else value
    if name not in fields or fields[name].value != shown:
        fields[name] = Field(f"{name} {secrets.token_hex(4)}", shown, apply)
    field = fields[name]
    field.apply = apply
    if "options" in more:
        chosen = shown if isinstance(shown, list) else [shown]
        more["options"] = list(dict.fromkeys([*more["options"], *(each for each in chosen if each is not None)]))
        field.options = more["options"] if start == "index" and not more.get("accept_new_options") else None
    if optional or shown is None:  # Streamlit lets a widget be cleared only if its default is None
        more[start] = None
        if shown is not None and not field.is_sent:
            st.session_state[field.key] = shown
    else:
        more[start] = more["options"].index(shown) if start == "index" else shown
    widget(label, key=field.key, on_change=collect, persist_state="session", **more)
    return value


def kept(widget: Callable[..., Any], label: str, default: Any, *, key: str = "", **more: Any) -> Any:
    """A widget whose value the draft keeps under `key`, or else its label. Once no longer offered, it is `default`."""
    name, choices = key or label, draft.part(Choices)
    value = choices.get(name, default)
    if "options" in more and not more.get("accept_new_options"):
        if widget == st.multiselect:
            value = [each for each in value if each in more["options"]]
        elif value is not None and value not in more["options"]:
            value = default
    more.setdefault("optional", default is None)
    return bound(widget, label, value, lambda new: choices.update({name: new}), key=name, **more)


@contextmanager
def open_tab(titles: Sequence[str], key: str) -> Iterator[str]:
    """Draw tabs, and enter the open one, whose title is yielded. It is still open after a reload."""
    choices, name = draft.part(Choices), f"tab {key}"
    first = draft.tab_part(FirstTabs).setdefault(name, choices.get(name))
    tabs = st.tabs(titles, default=first if first in titles else None, key=key, on_change="rerun")
    choices[name], tab = next((title, tab) for title, tab in zip(titles, tabs, strict=True) if tab.open)
    with tab:
        yield choices[name]


@cache
def _start_parameter(widget: Callable[..., Any]) -> str:
    return next(name for name in ("index", "default", "value") if name in inspect.signature(widget).parameters)
