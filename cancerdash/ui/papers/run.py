"""Giving a paper its data, starting its check, and taking its recipe to Train."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from cancerdash.data.downloads import Download
from cancerdash.data.source import Source
from cancerdash.papers.datasets import DATASETS, cohorts_for, missing
from cancerdash.papers.paper import Paper
from cancerdash.server import access, visitors
from cancerdash.ui import draft, state
from cancerdash.ui.opened import open_sample
from cancerdash.ui.widgets import elements, fields, live, upload
from cancerdash.workspace.jobs import shared_runner
from cancerdash.workspace.papers import PaperFolder, check

STAND_INS = {"table": "khan", "images": "drawn-chests"}  # samples to try a recipe on, without the paper's own data


class Uploads(defaultdict[str, upload.Files]):
    """For each paper, the files that are waiting to be checked."""

    def __init__(self) -> None:
        super().__init__(upload.Files)


def controls(paper: Paper, stored: PaperFolder, checked: bool) -> None:
    job = shared_runner().job(str(stored.path))
    if job and job.active:
        st.caption(
            "Running the paper's protocol, ours, and every position of the switches. You can leave and come back."
        )
        live.watch(str(stored.path), draw=live.progress_charts)
        return
    if job and job.state == "cancelled":
        stored.tidy()
    if job and job.error:
        kept = " The result below is the earlier one." if checked else ""
        st.error(elements.plain(job.error + kept), icon=":material/error:")
    needed = None if stored.given() else missing(paper)
    if needed:
        st.info(elements.plain(_how_to_get(needed)), icon=":material/database:")
    with st.container(horizontal=True, vertical_alignment="center"), elements.telling_errors():
        label = "Download and check" if needed else "Run again" if checked else "Check this paper"
        if not needed or access.is_personal():
            pressed = st.button(label, key=f"check {paper.name}", type="secondary" if checked else "primary")
            if pressed:
                _start(stored, stored.given(), may_download=bool(needed))
        _own_data(stored)
        _open_in_train(paper, stored, bool(needed))
        if paper.clusters:
            st.page_link("pages/recurrence.py", label="Its cascade", icon=":material/timeline:")
        if stored.given() and st.button(
            "Forget my data", f"forget {paper.name}", type="tertiary", icon=":material/delete:"
        ):
            stored.delete()
            st.rerun()


def _how_to_get(download: Download) -> str:
    fetched = "You can download it once from its public home; no data of yours is sent."
    how = fetched if access.is_personal() else f"It is at {download.page}."
    return f"The data, {download.label}, is too large to ship. {how} If you have a copy, press “Use my data”."


def _start(stored: PaperFolder, given: Sequence[Path], may_download: bool = False) -> None:
    shared_runner().submit(str(stored.path), check, str(stored.path), list(map(str, given)), may_download)
    st.rerun()


def _own_data(stored: PaperFolder) -> None:
    name = stored.path.name
    files, typed = draft.part(Uploads)[name], ""
    with st.popover("Use my data", icon=":material/upload:"):
        files.box("The data, with its file of labels if it has one", name)
        if access.is_personal():
            label = "Or the path of a file or folder on this computer"
            typed = fields.kept(st.text_input, label, "", key=f"path for {name}").strip().strip('"')
        st.caption("An upload is kept with its result, until you press “Forget my data”.")
        pressed = st.button("Check with this data", key=f"check own {name}", type="primary")
    sources = files.sources
    if typed and not sources:
        sources = [Source(typed, Path(os.path.expanduser(typed)).absolute())]  # noqa: PTH111 (it raises on no text)
    if pressed and sources:
        shared_runner().check_free()
        visitors.check_disk()
        files.take([])
        _start(stored, stored.receive(sources))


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
