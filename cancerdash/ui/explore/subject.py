"""The data that Explore works on, and what has been worked out from it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import streamlit as st

from cancerdash.data.cohort import Cohort
from cancerdash.data.read import read
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.samples import samples
from cancerdash.report.text.sentences import about_cohort
from cancerdash.ui import draft, state
from cancerdash.ui.widgets import elements, fields

OWN, FIRST_SAMPLE = "own", "wdbc"
MOST_REMEMBERED = 12
Result = TypeVar("Result")


@dataclass
class Exploring:
    """Its part of the draft."""

    sample: str = ""  # "" for the data that is open on the Data screen
    chosen_beside: str = ""  # the fingerprint of that data when the sample was chosen
    view: str = ""
    sweeps: dict[str, str] = field(default_factory=dict)  # the name of the latest study, by cohort fingerprint
    remembered: dict[Hashable, Any] = field(default_factory=dict)

    def choose(self, name: str) -> None:
        own = state.cohort()
        self.sample, self.chosen_beside = "" if name == OWN else name, own.fingerprint if own else ""


def exploring() -> Exploring:
    return draft.part(Exploring)


def remembered(key: Hashable, work: Callable[[], Result]) -> Result:
    results = exploring().remembered
    results[key] = results.pop(key) if key in results else work()
    if len(results) > MOST_REMEMBERED:
        del results[next(iter(results))]
    return results[key]


@cache
def sample(name: str) -> Cohort:
    return read([name], Roles(), Layout())[0]


def chooser() -> Cohort:
    """The visitor's own data, unless they have chosen a sample since they opened it."""
    now, own = exploring(), state.cohort()
    labels = {name: each.label for name, each in samples().items() if each.kind != "images"}
    name = now.sample or FIRST_SAMPLE
    if own:
        labels = {OWN: f"Your data: {own.name}"} | labels
        name = name if now.sample and now.chosen_beside == own.fingerprint else OWN
    with st.container(horizontal=True, vertical_alignment="bottom"):
        look: dict[str, Any] = {"format_func": labels.__getitem__, "width": 300}
        fields.bound(st.selectbox, "Data to explore", name, now.choose, options=labels, **look)
        cohort = own if own and name == OWN else sample(name)
        st.caption(elements.plain(about_cohort(cohort)))
    return cohort


def has_classes_and_numbers(cohort: Cohort) -> bool:
    """Says so on the page where it has not."""
    if len(cohort.outcome.labels) > 1 and (~cohort.columns.categorical).sum() > 1:
        return True
    st.info("This needs a table of classes with at least two numeric columns. Choose a sample above, or try a sweep.")
    return False
