"""The list of marks, and the assessment of the selected one."""

from typing import Any

import streamlit as st

from cancerdash.scan.case import summary
from cancerdash.scan.case.nodule import SIZES, Nodule
from cancerdash.scan.case.terms import PART_SOLID
from cancerdash.scan.spot import AN_AID, MEANING, percent
from cancerdash.ui.scan.visit import Visit, acting
from cancerdash.ui.widgets import fields
from cancerdash.ui.widgets.elements import plain

STATUS_COLOURS = {"new": "orange", "grown": "red", "stable": "gray", "smaller": "gray", "unknown": "gray"}
VERDICTS = (("Accept", "accepted", ":material/check:"), ("Dismiss", "dismissed", ":material/close:"))
PAIRINGS = {"new": "It was not there", "unknown": "Cannot tell", None: "Undo my pairing"}


def marks(visit: Visit) -> None:
    case = visit.case
    st.markdown("**Spots, best first**" if case.nodules else "**No spot is marked.** Click anything that you see.")
    with st.container(gap="xsmall"):
        for number, nodule in enumerate(case.nodules, 1):
            change = case.change(nodule)
            notes = [f"**{change.status}**" if change else "", "" if nodule.state == "accepted" else "*unconfirmed*"]
            _row(visit, nodule, f"{number}. {nodule.spot.headline}", *notes)
    for lost in case.lost:
        st.caption(plain(summary.about_lost(case, *lost)))
    dismissed = [mark for mark in case.marks if mark.state == "dismissed" and mark.is_measured]
    for title, folded in {"Doubtful marks": case.doubtful, "Dismissed": dismissed}.items():
        if folded:
            with st.expander(f"{title} ({len(folded)})"), st.container(gap="xsmall"):
                for nodule in folded:
                    _row(visit, nodule, f"{nodule.spot.diameter_mm:.1f} mm")
    st.caption(AN_AID)


def _row(visit: Visit, nodule: Nodule, title: str, *notes: str) -> None:
    parts = [plain(title), summary.whereabouts(visit.case.volume, nodule.spot), *notes]
    st.button(
        " · ".join(filter(None, parts)),
        key=f"select {nodule.key}",
        type="primary" if nodule is visit.selected else "secondary",
        width="stretch",
        on_click=acting(visit, Visit.select, nodule),
    )


def assessment(visit: Visit, nodule: Nodule) -> None:
    spot = nodule.spot
    with st.container(gap=None):
        st.subheader(plain(spot.headline), anchor=False)
        if nodule.state == "suggested":
            st.badge("Unconfirmed suggestion", color="orange")
        else:
            st.badge(nodule.state.capitalize(), color="gray")
    with st.container(horizontal=True, gap="xsmall"):  # neither moves, so a double click does no more than one
        for label, state, icon in VERDICTS:
            decide = acting(visit, lambda _, state: setattr(nodule, "state", state), state)
            st.button(label, f"{label} {nodule.key}", icon=icon, on_click=decide, disabled=nodule.state == state)
    with st.container():  # so that what follows keeps its place, however many lines these are
        _findings(visit, nodule)
    _sizes(visit, nodule)


def _findings(visit: Visit, nodule: Nodule) -> None:
    spot = nodule.spot
    if spot.refused:
        st.info(spot.refused, icon=":material/straighten:")
    if change := visit.case.change(nodule):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f":{STATUS_COLOURS[change.status]}[:material/history:] **{plain(change.sentence)}**")
            _mending(visit, nodule)
    if nodule.is_measured:
        st.markdown(" · ".join(f"{name} **{plain(value)}**" for name, value in summary.facts(nodule).items()))
    notes = [] if spot.suspicion is None else [MEANING]
    if spot.is_doubtful:
        notes.append("It gets a score only if you accept it as a nodule.")
    elif spot.confidence is not None:
        notes.append(f"Confidence that it is a lesion at all: {percent(spot.confidence)}.")
    st.caption(" ".join(notes))
    for caution in summary.own_cautions(visit.case, nodule):
        st.markdown(f":orange[:material/warning:] {plain(caution)}")


def _mending(visit: Visit, nodule: Nodule) -> None:
    with st.popover("Paired by you" if nodule.paired else "Mend", type="tertiary"):
        st.markdown("To pair it with another spot, click that spot in the earlier scan.")
        for word, label in PAIRINGS.items():
            if word or nodule.paired:
                pair = acting(visit, lambda current, word=word: current.case.pair(nodule, word))
                st.button(label, f"{label} {nodule.key}", on_click=pair)


def _sizes(visit: Visit, nodule: Nodule) -> None:
    names = [name for name in SIZES if name != "solid_mm" or nodule.spot.type == PART_SOLID]
    for place, name in zip(st.columns(len(names)), names, strict=True):
        label = "Solid part, mm" if name == "solid_mm" else f"{SIZES[name]} diameter, mm"
        correct = acting(visit, lambda _, name, mm: nodule.correct(name, mm), name)
        look: dict[str, Any] = {"key": f"{name} {nodule.key}", "optional": True, "step": 0.5, "format": "%.1f"}
        with place:
            fields.bound(st.number_input, label, nodule.size(name), correct, **look)
    with st.container(horizontal=True, gap="xsmall"):
        if sizes := nodule.caliper_sizes(visit.case.volume.pixel_mm):
            said = ", ".join(f"{SIZES[name].lower()} {mm:.1f} mm" for name, mm in sizes.items())
            st.button(f"Use the calipers: {said}", f"use {nodule.key}", on_click=nodule.sizes.update, args=(sizes,))
            st.button("Remove the lines", f"remove {nodule.key}", on_click=nodule.calipers.clear)
        if nodule.sizes:
            st.button("Reset the sizes", f"reset {nodule.key}", on_click=nodule.sizes.clear, icon=":material/undo:")
