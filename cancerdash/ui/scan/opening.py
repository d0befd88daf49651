"""Choosing a scan, its series and, for a picture, its scale."""

import streamlit as st

from cancerdash.data.downloads import DOWNLOADS
from cancerdash.data.source import Source
from cancerdash.scan.volume import PIXEL_MM
from cancerdash.ui.scan import visit as visits
from cancerdash.ui.scan.visit import Visit
from cancerdash.ui.widgets import elements, upload


def chooser() -> None:
    upload.handing_over(
        "Upload a chest CT: DICOM (a zip, many files or one slice), NIfTI, or a PNG or JPEG",
        "scan",
        _open_next,
        accept_multiple_files="directory" if st.session_state.get("scan_folder") else True,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Open a synthetic phantom", on_click=visits.open_phantom, icon=":material/science:")
        sample = DOWNLOADS["chest-ct"]
        if sample.on_disk():
            st.button(sample.label, help=sample.credit, on_click=_open_next, args=([sample.source()],))
        st.toggle("Upload a folder", key="scan_folder")
        st.caption("A scan stays in memory and is never saved.")


def _open_next(sources: list[Source]) -> None:
    st.session_state.scan_files = sources  # a callback can show neither a spinner nor a refusal in its place


def open_uploaded() -> None:
    if sources := st.session_state.pop("scan_files", None):
        with elements.telling_errors(), st.spinner("Reading…"):
            visits.open_files(sources)


def settings(visit: Visit) -> None:
    chosen, pixel_mm = visit.chosen, None
    if len(visit.series) > 1:
        labels = [series.label for series in visit.series]
        about = "The best for lung comes first."
        chosen = st.selectbox("Series", range(len(labels)), chosen, labels.__getitem__, f"series {visit.key}", about)
    if visit.volume.is_picture:
        shown = round(float(visit.volume.pixel_mm[0]), 3)
        about = "The field of view, often printed on the picture, divided by its width in pixels."
        typed = st.number_input("Scale, mm a pixel", *PIXEL_MM, shown, 0.01, "%.3f", f"scale {visit.key}", about)
        pixel_mm = typed if typed != shown else None
    if chosen != visit.chosen or pixel_mm:
        with elements.telling_errors():
            visits.change_series(visit, chosen, pixel_mm)
            st.rerun()
