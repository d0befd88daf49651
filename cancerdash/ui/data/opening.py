"""The Data screen's parts: choosing files, confirming roles, and reading the findings."""

import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import streamlit as st

from cancerdash.data.checks.tables import cohort_of
from cancerdash.data.cohort import Cohort
from cancerdash.data.downloads import DOWNLOADS
from cancerdash.data.formats.read import read_table
from cancerdash.data.images import holds_images
from cancerdash.data.images.album import Album, read_album
from cancerdash.data.images.checks import cohort_of_album
from cancerdash.data.roles import Layout, Roles
from cancerdash.data.samples import samples
from cancerdash.data.source import Source
from cancerdash.data.table import Table
from cancerdash.findings import Finding
from cancerdash.report.charts.cohort import Exploration
from cancerdash.server import access
from cancerdash.ui.widgets import upload
from cancerdash.ui.widgets.elements import plain


@dataclass(eq=False)
class Opened:
    """Files, and what the user has said about them. Each change makes a new one, so nothing derived goes stale."""

    sources: Sequence[Source]
    layout: Layout = field(default_factory=Layout)
    roles: Roles = field(default_factory=Roles)
    credit: str = ""
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # of its widgets

    @cached_property
    def album(self) -> Album | None:
        """The images, or None where the files are a table."""
        return read_album(self.sources, self.layout) if holds_images(self.sources) else None

    @cached_property
    def table(self) -> Table:
        return self.album.table if self.album else read_table(self.sources, self.layout)

    @cached_property
    def result(self) -> tuple[Cohort, Roles]:
        table = self.table
        return cohort_of_album(self.album, self.roles) if self.album else cohort_of(table, self.roles)

    @property
    def is_read(self) -> bool:
        return "table" in vars(self)

    @property
    def cohort(self) -> Cohort | None:
        """The cohort, if `result` has given one."""
        return self.result[0] if "result" in vars(self) else None

    @cached_property
    def exploration(self) -> Exploration:
        return Exploration(self.result[0])


def opened() -> Opened | None:
    return st.session_state.get("opened")


def open_files(sources: Sequence[Source], **more: Any) -> Opened:
    st.session_state.opened = Opened(sources, **more)
    st.session_state.pop("cohort", None)
    st.session_state.pop("form_start", None)
    return st.session_state.opened


def open_sample(name: str) -> Opened:
    return open_files([samples()[name].source()], credit=samples()[name].credit)


def change_roles(**fields: Any) -> None:
    before: Opened = st.session_state.opened
    after = open_files(before.sources, layout=before.layout, roles=before.roles.changed(**fields), credit=before.credit)
    if before.is_read:
        after.album, after.table = before.album, before.table


def change_layout(**fields: Any) -> None:
    before: Opened = st.session_state.opened
    open_files(before.sources, layout=before.layout.model_copy(update=fields), credit=before.credit)


def chooser() -> None:
    upload.handing_over(
        "Upload a table, a gene matrix or images, together with their file of labels if they have one",
        "data",
        open_files,
        help="CSV, TSV, Excel, ARFF, Orange, GCT with CLS, GEO series matrix, cBioPortal, SPSS, Stata, Parquet or "
        "MATLAB, plain or compressed. Images: PNG, JPEG, TIFF or DICOM, in a zip with a folder for each class, or "
        "with a table of file, class and patient.",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Or try a sample:", width="content")
        for name, sample in samples().items():
            if st.button(sample.label, help=sample.about):
                open_sample(name)
        for download in DOWNLOADS.values():
            if download.kind != "scan" and download.on_disk() and st.button(download.label, help=download.about):
                open_files([download.source()], credit=download.credit)
        if access.is_personal():
            _folder_chooser()


def labels_chooser() -> None:
    """For a matrix that came without its outcome."""

    def join(labels: list[Source]) -> None:
        before = st.session_state.opened
        open_files([*before.sources, *labels], layout=before.layout)

    upload.handing_over("If the outcome is in a second file, add it here", "labels", join)


def _folder_chooser() -> None:
    with st.popover("Open a folder of images", icon=":material/folder_open:"), st.form("folder", border=False):
        typed = st.text_input("Its path on this computer").strip().strip('"')
        if st.form_submit_button("Open") and typed:
            if os.path.isdir(path := os.path.expanduser(typed)):  # noqa: PTH111, PTH112 (these raise on no text)
                open_files([Source(Path(path).resolve().name, Path(path))])
            else:
                st.error(plain(f"There is no folder “{typed}”. Check the path."), icon=":material/error:")


def findings(found: Sequence[Finding]) -> None:
    for finding in found:
        icon = ":orange[:material/warning:]" if finding.caution else ":gray[:material/check_circle:]"
        st.markdown(f"{icon} **{finding.kind.replace('-', ' ').capitalize()}.** {plain(finding.message)}")
