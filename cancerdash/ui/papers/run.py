"""Giving a paper its data, starting its check, and taking its recipe to Train."""

import os
from pathlib import Path

import streamlit as st

from cancerdash.data.downloads import Download
from cancerdash.data.source import Source
from cancerdash.papers.datasets import DATASETS, cohorts_for, missing
from cancerdash.papers.paper import Paper
from cancerdash.server import access
from cancerdash.ui import state
from cancerdash.ui.opened import open_sample
from cancerdash.ui.widgets import elements, live, upload
from cancerdash.workspace.jobs import shared_runner
from cancerdash.workspace.papers import PaperFolder, check

STAND_INS = {"table": "khan", "images": "drawn-chests"}  # samples to try a recipe on, without the paper's own data


def controls(paper: Paper, stored: PaperFolder, checked: bool) -> None:
    job = shared_runner().job(str(stored.path))
    if job and job.active:
        st.caption(
            "Running the paper's protocol, ours, and every position of the switches. You can leave and come back."
        )
        live.watch(str(stored.path))
        return
    if job and job.error and (stored.given() or not checked):
        st.error(elements.plain(job.error), icon=":material/error:")
    needed = None if stored.given() else missing(paper)
    if needed:
        st.info(elements.plain(_how_to_get(needed)), icon=":material/database:")
    with st.container(horizontal=True, vertical_alignment="center"), elements.telling_errors():
        if not needed:
            label = "Run again" if checked else "Check this paper"
            st.button(label, type="secondary" if checked else "primary", on_click=_start, args=(stored,))
        elif access.is_personal():
            st.button("Download and check", type="primary", on_click=_start, args=(stored, True))
        _own_data(stored)
        _open_in_train(paper, stored, bool(needed))
        if paper.clusters:
            st.page_link("pages/recurrence.py", label="Its cascade", icon=":material/timeline:")
        if stored.given():
            st.button("Forget my data", type="tertiary", icon=":material/delete:", on_click=_forget, args=(stored,))


def _how_to_get(download: Download) -> str:
    fetched = "You can download it once from its public home; no data of yours is sent."
    how = fetched if access.is_personal() else f"It is at {download.page}."
    return f"The data, {download.label}, is too large to ship. {how} If you have a copy, press “Use my data”."


def _start(stored: PaperFolder, may_download: bool = False) -> None:
    shared_runner().submit(str(stored.path), check, str(stored.path), may_download)


def _forget(stored: PaperFolder) -> None:
    stored.delete()
    if job := shared_runner().job(str(stored.path)):
        job.error = ""


def _own_data(stored: PaperFolder) -> None:
    name = stored.path.name
    with st.popover("Use my data", icon=":material/upload:"), st.form(f"data {name}", True, border=False):
        _, sources = upload.holding("The data, with its file of labels if it has one", f"own data {name}")
        typed = st.text_input("Or the path of a file or folder on this computer") if access.is_personal() else ""
        st.caption("An upload is kept with the result, until you press “Forget my data”.")
        pressed = st.form_submit_button("Check with this data", type="primary")
    if not sources and (typed := typed.strip().strip('"')):
        sources = [Source(typed, Path(os.path.expanduser(typed)).absolute())]  # noqa: PTH111 (it raises on no text)
    if pressed and sources:
        shared_runner().check_free()
        stored.give(sources)
        _start(stored)
        st.rerun()


def _open_in_train(paper: Paper, stored: PaperFolder, without_data: bool) -> None:
    on = "a sample" if without_data else "its data"
    if st.button("Open in Train", icon=":material/tune:", help=f"The paper's recipe on {on}, with no switch."):
        name = paper.experiments[paper.main].data
        if without_data:
            cohort = open_sample(STAND_INS[DATASETS[name].input]).result[0]
        else:
            with st.spinner("Reading the data…"):
                cohort = cohorts_for(paper, stored.given())[name]
        state.take_to_train(cohort, paper.recipe(paper.main))
