"""Choosing files on the Data screen, and reading the findings."""

import os
from pathlib import Path

import streamlit as st

from cancerdash.data.downloads import DOWNLOADS
from cancerdash.data.samples import samples
from cancerdash.data.source import Source
from cancerdash.server import access
from cancerdash.ui.opened import Opened, change_sources, open_files, open_sample
from cancerdash.ui.widgets import upload
from cancerdash.ui.widgets.elements import plain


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


def labels_chooser(before: Opened) -> None:
    """For a matrix that came without its outcome."""

    label = "If the outcome is in a second file, add it here"
    upload.handing_over(label, "labels", lambda labels: change_sources([*before.sources, *labels]))


def _folder_chooser() -> None:
    with st.popover("Open a folder", icon=":material/folder_open:"), st.form("folder", border=False):
        typed = st.text_input("Its path on this computer").strip().strip('"')
        if st.form_submit_button("Open") and typed:
            if os.path.isdir(path := os.path.expanduser(typed)):  # noqa: PTH111, PTH112 (these raise on no text)
                open_files([Source(Path(path).resolve().name, Path(path))])
            else:
                st.error(plain(f"There is no folder “{typed}”. Check the path."), icon=":material/error:")
