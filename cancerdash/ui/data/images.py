"""Images on the Data and Train screens: their roles, and galleries."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import cast

import numpy as np
import streamlit as st

from cancerdash.arrays import Array
from cancerdash.data.cohort import Cohort
from cancerdash.data.contents import ImageContents
from cancerdash.report.charts.images import alike_groups, inline, png, spread_over
from cancerdash.study.recipe import Recipe
from cancerdash.ui.data import roles
from cancerdash.ui.opened import Opened
from cancerdash.ui.widgets.elements import plain
from cancerdash.words import count

WIDTH, IN_A_ROW, MOST_ROWS = 104, 6, 6
PAPER = Recipe(prepare=("grey", "equalize", "bin-smooth"))


def gallery(pictures: Iterable[tuple[bytes, str]], width: int = WIDTH) -> None:
    """PNGs side by side, each above its caption."""
    with st.container(horizontal=True, gap="xsmall"):
        for picture, caption in pictures:
            st.image(inline(picture), plain(caption) or None, width=width, alt=caption or "One of the images")


def controls(opened: Opened) -> None:
    if not (columns := opened.table.columns.names):
        return
    with st.container(horizontal=True):
        classes = [name for name in columns if name != opened.table.hints.patient]
        roles.outcome(opened, "Class", classes, "From the folders, or from a column of your table.")
        roles.patient(opened, columns, "Not known")
        roles.positive_class(opened)
        roles.omitted_classes(opened)
    roles.split_copies(opened)


def details(opened: Opened) -> None:
    if not (cohort := opened.cohort):
        return
    views: dict[str, Callable[[], None]] = {"Classes": lambda: _by_class(cohort)}
    if alike_groups(cohort):
        views["Look-alikes"] = lambda: look_alikes(cohort)
    views["Preparation"] = lambda: _before_and_after(cohort, PAPER)
    if skipped := cast(ImageContents, opened.contents).album.pictures.skipped:
        views["Skipped"] = lambda: _skipped(skipped)
    for tab, draw in zip(st.tabs(list(views), key="image views", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def _skipped(skipped: dict[str, str]) -> None:
    st.dataframe({"File": list(skipped), "Why": list(skipped.values())}, alt="The files that were skipped")


def _by_class(cohort: Cohort) -> None:
    for number, label in enumerate(cohort.outcome.labels or ("No class",)):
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
    first = recipe.steps("prepare")[0].method if recipe.prepare else None
    if first and cohort.input.kind in first.learns_nothing_from and not first.gives:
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
