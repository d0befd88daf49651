"""Choosing a scan, its series and the earlier scan, and giving a scale or sides that the file lacks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from cancerdash import progress
from cancerdash.data.downloads import DOWNLOADS
from cancerdash.data.source import Source
from cancerdash.errors import InputError
from cancerdash.scan.case.compare import checked_days
from cancerdash.scan.case.file import CaseFile
from cancerdash.scan.case.opening import found_in, new_case
from cancerdash.scan.phantom import PHANTOMS
from cancerdash.scan.volume import AS_STATED, Series
from cancerdash.ui.scan.visit import Earlier, Visit, acting, desk
from cancerdash.ui.widgets import fields, upload
from cancerdash.ui.widgets.elements import plain

DAYS = "Days between the scans"


def chooser() -> None:
    label = "Upload a chest CT: DICOM (a zip, many files or one slice), NIfTI, MetaImage, NRRD or a picture"
    about = "To reopen a case, upload its case file with the scan, or after it."
    box, buttons = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with buttons:
        st.button("Open a synthetic phantom", on_click=_open_phantom, icon=":material/science:")
        st.button("Phantom with an earlier scan", on_click=_open_phantom, args=(True,), icon=":material/history:")
        sample = DOWNLOADS["chest-ct"]
        if sample.on_disk() and st.button(sample.label, help=sample.credit):
            _open_files([sample.source()])
            st.rerun()
        files = "directory" if fields.kept(st.toggle, "Upload a folder", False, key="scan is a folder") else True
        st.caption("A scan stays in memory and is never saved.")
    with box:
        upload.handing_over(label, "scan", _open_files, accept_multiple_files=files, help=about)


def earlier_chooser(visit: Visit) -> None:
    files = "directory" if fields.kept(st.toggle, "The earlier scan is a folder", False) else True
    upload.handing_over("Upload an earlier CT of the same patient", "prior", _open_earlier, accept_multiple_files=files)
    if visit.case.comparison:
        st.button("Close the earlier scan", on_click=acting(visit, _close_earlier), icon=":material/close:")


def _open(found: Sequence[Series], saved: CaseFile | None = None) -> Visit:
    number, case = new_case(found, saved)
    visit = desk().visit = Visit(found, number, {number: case})
    visit.select(next(iter(case.nodules), None))
    return visit


def _open_phantom(with_earlier: bool = False) -> None:
    visit, desk().refusal = _open([PHANTOMS["phantom"]]), ""
    if with_earlier:
        visit.earlier = Earlier(PHANTOMS["earlier-phantom"].load(AS_STATED))


def _close_earlier(visit: Visit) -> None:
    visit.earlier = visit.case.comparison = None


def _open_files(sources: list[Source]) -> None:
    """A file that is refused leaves the open scan as it was, and the message says so."""
    visit = desk().visit
    with st.spinner("Reading…"), _keeping_refusal("The scan below is the one you had open." if visit else ""):
        found, saved = found_in(sources)
        _open(found or (visit.series if visit else []), saved)


def _open_earlier(sources: list[Source]) -> None:
    with st.spinner("Reading…"), _keeping_refusal():
        if visit := desk().visit:
            visit.earlier = Earlier(new_case(*found_in(sources))[1].volume)


def refusals() -> None:
    held = desk()
    if held.refusal:
        st.error(plain(held.refusal), icon=":material/error:")
    if held.slip:
        st.toast(plain(held.slip), icon=":material/error:", duration="long")  # seen wherever the page is scrolled to
        held.slip = ""


@contextmanager
def _keeping_refusal(more: str = "") -> Iterator[None]:
    desk().refusal = ""
    desk().uploads += 1
    try:
        yield
    except InputError as error:
        desk().refusal = f"{error} {more}"


def finish_work(visit: Visit) -> None:
    """The search and the comparison, which come after the scan is on the screen."""
    case = visit.case
    if not case.is_searched:
        with _progress_bar("Looking for nodules…"):
            case.search()
            visit.select(visit.selected or next(iter(case.nodules), None))
        st.rerun()
    if earlier := visit.earlier:
        try:
            with _progress_bar("Comparing with the earlier scan…"):
                case.compare(earlier.volume, earlier.days, earlier.same_patient)
                visit.earlier = None
        except InputError as error:
            _not_compared(visit, error)
        else:
            st.rerun()


@contextmanager
def _progress_bar(text: str) -> Iterator[None]:
    bar = st.progress(0, text)

    def show(event: progress.Event) -> None:
        bar.progress(min(1.0, event.step / event.value), f"{text} {event.series.quantity}")

    try:
        with progress.listening(show):
            yield
    except InputError:
        bar.empty()
        raise


def _not_compared(visit: Visit, error: InputError) -> None:
    st.error(plain(error), icon=":material/error:")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if error.option == "same_patient":
            st.button("It is the same patient", on_click=acting(visit, _vouch))
        if error.option == "days":
            fields.bound(st.number_input, DAYS, None, acting(visit, _set_days), key="days asked", step=1, width=200)
        st.button("Do without it", on_click=acting(visit, lambda visit: setattr(visit, "earlier", None)))


def _vouch(visit: Visit) -> None:
    if visit.earlier:
        visit.earlier.same_patient = True


def _set_days(visit: Visit, days: int | None) -> None:
    if pair := visit.earlier or visit.case.comparison:
        pair.days = None
        pair.days = None if days is None else checked_days(days)


def questions(visit: Visit) -> None:
    for question in visit.case.volume.questions:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(plain(question.message))
            if question.about == "scale":
                _scale(visit)
            for answer in question.answers:
                give = acting(visit, partial(Visit.give, **answer.options))
                st.button(answer.label, help=answer.evidence, on_click=give)


def settings(visit: Visit) -> None:
    volume, comparison = visit.case.volume, visit.case.comparison
    if len(visit.series) > 1:
        labels, choose = [series.label for series in visit.series], acting(visit, Visit.choose_series)
        about: dict[str, Any] = {
            "options": range(len(labels)),
            "format_func": labels.__getitem__,
            "help": "The best comes first.",
        }
        fields.bound(st.selectbox, "Series", visit.chosen, choose, key=f"series {visit.key}", **about)
    with st.container(horizontal=True):
        if comparison:
            look: dict[str, Any] = {"key": f"days {visit.key}", "optional": True, "step": 1, "width": 200}
            fields.bound(st.number_input, DAYS, comparison.days, acting(visit, _set_days), **look)
        if volume.is_picture or (volume.scale_known and volume.given.pixel_mm):
            _scale(visit)


def _scale(visit: Visit) -> None:
    volume = visit.case.volume
    shown = round(float(volume.pixel_mm[0]), 3) if volume.is_picture else volume.given.pixel_mm
    about = "The field of view, often printed on the picture, divided by its width in pixels."
    _length(visit, "Scale, mm a pixel", "pixel_mm", shown, about)
    if len(volume.hu) > 1:
        _length(visit, "Step between slices, mm", "slice_mm", volume.given.slice_mm)


def _length(visit: Visit, label: str, name: str, value: float | None, about: str | None = None) -> None:
    def give(current: Visit, mm: float | None) -> None:
        current.give(**{name: mm})

    look: dict[str, Any] = {"step": 0.01, "format": "%.3f", "help": about, "width": 200}
    fields.bound(st.number_input, label, value, acting(visit, give), key=name, optional=True, **look)
