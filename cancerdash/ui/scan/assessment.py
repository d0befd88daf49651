"""The list of spots, and the assessment of the selected one."""

from hashlib import sha256

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cancerdash.report.documents.scan import facts, printable
from cancerdash.scan.risk import Terms
from cancerdash.scan.spot import AN_AID, MEANING, Spot
from cancerdash.ui.scan.visit import Mark, Visit, on_current
from cancerdash.ui.widgets.elements import plain

LARGEST_MM = 999.0


def spots(visit: Visit) -> None:
    st.markdown("**Spots, best first**" if visit.marks else "**No spot is marked.** Click anything that you see.")
    with st.container(gap="xsmall"):
        for number, mark in enumerate(visit.marks, 1):
            st.button(
                plain(f"{number}. {mark.spot.headline}") + ("" if mark.confirmed else " · *unconfirmed*"),
                key=f"select {mark.key}",
                type="primary" if mark is visit.selected else "secondary",
                width="stretch",
                on_click=on_current(Visit.select),
                args=(mark,),
            )
    st.caption(AN_AID)


def assessment(visit: Visit, mark: Mark) -> DeltaGenerator:
    """Returns its row of buttons."""
    spot = mark.spot
    with st.container(gap=None):
        st.subheader(plain(spot.headline), anchor=False)
        if not mark.confirmed:
            st.badge("Unconfirmed suggestion", color="orange")
    with (actions := st.container(horizontal=True, gap="xsmall")):
        if not mark.confirmed:
            st.button("Accept", f"accept {mark.key}", icon=":material/check:", on_click=mark.accept)
        st.button(
            "Dismiss", f"dismiss {mark.key}", icon=":material/close:", on_click=on_current(Visit.dismiss), args=(mark,)
        )
    with st.container():  # so that what follows keeps its place, however many lines these are
        _findings(spot, visit.volume.cautions)
    _diameters(visit, mark)
    return actions


def _findings(spot: Spot, already_shown: tuple[str, ...]) -> None:
    if spot.refused:
        st.info(spot.refused, icon=":material/straighten:")
    if spot.diameter_mm:
        st.markdown(" · ".join(f"{name} **{plain(value)}**" for name, value in facts(spot).items()))
    if spot.suspicion is not None:
        st.caption(MEANING)
    for caution in spot.cautions:
        if caution not in already_shown:
            st.markdown(f":orange[:material/warning:] {plain(caution)}")


def _diameters(visit: Visit, mark: Mark) -> None:
    long, short = f"long {mark.key}", f"short {mark.key}"

    def typed(key: str) -> None:
        """The other diameter gives way, so that the long one is never the shorter."""
        if mm := st.session_state[key]:
            mark.correct(mm, min(mm, mark.spot.short_mm or mm) if key == long else max(mm, mark.spot.long_mm))

    sizes = [("Long", long, mark.spot.long_mm), ("Short", short, mark.spot.short_mm)]
    for place, (name, key, mm) in zip(st.columns(2), sizes, strict=True):
        st.session_state[key] = mm or None
        label = f"{name} diameter, mm"
        place.number_input(label, 0.1, LARGEST_MM, None, 0.5, "%.1f", key, on_change=typed, args=(key,))
    if lengths := visit.calipers_mm:
        label = f"Use the calipers: {' × '.join(f'{mm:.1f}' for mm in sorted(lengths, reverse=True))} mm"
        st.button(label, icon=":material/straighten:", on_click=mark.correct, args=tuple(lengths))


def print_button(visit: Visit, mark: Mark) -> None:
    spot, terms, confirmed = mark.spot, Terms(**visit.patient, **mark.terms), mark.confirmed
    name = sha256(repr((mark.key, spot.long_mm, spot.short_mm, terms, confirmed)).encode()).hexdigest()[:8]
    st.download_button(
        "Page to print",
        lambda: printable(visit.volume, spot, terms, confirmed),
        f"assessment-{name}.html",
        "text/html",
        icon=":material/print:",
        on_click="ignore",
    )
