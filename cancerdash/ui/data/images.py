"""Images on the Data and Train screens: their roles, and galleries."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any

import numpy as np
import streamlit as st

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.images.album import Album
from cancerdash.data.images.checks import with_hints
from cancerdash.data.infer.target import MOST_CLASSES
from cancerdash.report.charts.images import alike_groups, inline, png, spread_over
from cancerdash.study.recipe import Recipe
from cancerdash.ui.data.opening import Opened, change_roles
from cancerdash.ui.widgets.elements import plain
from cancerdash.words import count

WIDTH, IN_A_ROW, MOST_ROWS = 104, 6, 6
NOBODY = "Not known"
PAPER = Recipe(prepare=("grey", "equalize", "bin-smooth"))


def gallery(pictures: Iterable[tuple[bytes, str]], width: int = WIDTH) -> None:
    """PNGs side by side, each above its caption."""
    with st.container(horizontal=True, gap="xsmall"):
        for picture, caption in pictures:
            st.image(inline(picture), plain(caption) or None, width=width, alt=caption or "One of the images")


def _on_change(opened: Opened, name: str, fields: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    key = f"{opened.key} {name}"
    return {"key": key, "on_change": lambda: change_roles(**fields(st.session_state[key]))}


def main_roles(opened: Opened) -> None:
    table, roles = opened.table, with_hints(opened.table, opened.roles)
    if not (columns := list(table.columns.names)):
        return
    with st.container(horizontal=True):
        st.selectbox(
            "Class",
            columns,
            columns.index(roles.target) if roles.target else None,
            help="From the folders, or from a column of your table.",
            **_on_change(opened, "class", lambda name: {"target": name, "positive": None, "omit": ()}),
        )
        patients = [NOBODY, *columns]
        st.selectbox(
            "Patient",
            patients,
            patients.index(roles.patient or NOBODY),
            help="Images of one patient stay on one side of every split.",
            **_on_change(opened, "patient", lambda name: {"patient": "" if name == NOBODY else name}),
        )
        if roles.target and len(labels := table.categories(roles.target)[1]) <= MOST_CLASSES:
            kept = [label for label in labels if label not in roles.omit]
            positive = roles.positive or (opened.cohort.outcome.counts().get("positive") if opened.cohort else None)
            st.selectbox(
                "Positive class",
                kept,
                kept.index(positive) if positive in kept else None,
                placeholder="All classes apart",
                help="The disease. Among many classes, choosing one sets it against the rest.",
                **_on_change(opened, "positive", lambda label: {"positive": label}),
            )
            omit = _on_change(opened, "omit", lambda own: {"omit": tuple(own), "positive": None})
            st.multiselect("Leave out", labels, roles.omit, placeholder="No class", select_all=False, **omit)


def overview(opened: Opened, album: Album) -> None:
    if not (cohort := opened.cohort):
        return
    views: dict[str, Callable[[], None]] = {"Classes": lambda: _by_class(cohort)}
    if alike_groups(cohort):
        views["Look-alikes"] = lambda: look_alikes(cohort)
    views["Preparation"] = lambda: _before_and_after(cohort, PAPER)
    if skipped := album.pictures.skipped:
        views["Skipped"] = lambda: _skipped(skipped)
    for tab, draw in zip(st.tabs(list(views), key="image views", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def _skipped(skipped: dict[str, str]) -> None:
    st.dataframe({"File": list(skipped), "Why": list(skipped.values())}, alt="The files that were skipped")


def _by_class(cohort: Cohort) -> None:
    for number, label in enumerate(getattr(cohort.outcome, "labels", ()) or ("No class",)):
        rows = np.flatnonzero(cohort.outcome.y == number)
        st.markdown(f"**{plain(label)}** · {count(len(rows), 'image')}")
        gallery((png(cohort.values[row]), "") for row in spread_over(rows, IN_A_ROW))


def look_alikes(cohort: Cohort) -> None:
    groups = alike_groups(cohort)
    shown = spread_over(np.arange(len(groups)), MOST_ROWS)
    st.caption(f"{len(shown)} of {count(len(groups), 'group')}. Each stays on one side of every split.")
    with st.container(horizontal=True):
        for rows in (groups[number] for number in shown):
            with st.container(border=True, width="content"):
                st.markdown(count(len(rows), "image"))
                gallery((png(cohort.values[row]), _short_name(cohort, row)) for row in spread_over(rows, 3))


def _short_name(cohort: Cohort, row: int) -> str:
    name = cohort.ids[row].rpartition("/")[2] if cohort.ids else f"Image {row + 1}"
    return name if len(name) <= 26 else f"…{name[-25:]}"


def prepared_gallery(cohort: Cohort, recipe: Recipe) -> None:
    """What the recipe's preparation does to a few of the images."""
    if recipe.prepare and not recipe.steps("prepare")[0].method.gives:
        with st.expander("The images before and after preparation", expanded=True):
            _before_and_after(cohort, recipe)


def _before_and_after(cohort: Cohort, recipe: Recipe) -> None:
    images: Array = cohort.values[spread_over(np.arange(len(cohort)), IN_A_ROW)]
    st.markdown("**As read**")
    gallery((png(image), "") for image in images)
    for step in takewhile(
        lambda step: "images" in step.method.inputs and not step.method.gives, recipe.steps("prepare")
    ):
        images = step.method.build(step.settings, 0).fit(images).transform(images)
        st.markdown(f"**Then {plain(step.label.lower())}**")
        gallery((png(image), "") for image in images)
    if recipe is PAPER:
        st.caption("These are the lung CNN paper's steps. None is applied unless you choose it on the Train screen.")
