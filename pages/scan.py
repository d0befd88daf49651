from importlib import import_module

import streamlit as st

from cancerdash.scan.spot import NOT_A_DEVICE
from cancerdash.ui.scan import assessment, decision, opening
from cancerdash.ui.scan.viewer import viewer
from cancerdash.ui.scan.visit import Visit, desk
from cancerdash.ui.widgets import elements


def show(visit: Visit) -> None:
    case = visit.case
    with st.container():
        elements.warnings(case.cautions)
        opening.questions(visit)
    picture, words = st.columns([7, 4] if case.comparison else [6, 5], gap="medium")
    with picture:
        viewer(visit)
        st.caption("Click a nodule to assess it. Wheel or ↑ ↓ scrolls, Ctrl + wheel zooms, and dragging moves.")
        opening.settings(visit)
    with words:
        with st.container():
            opening.finish_work(visit)
        if visit.selected:
            with st.container(border=True, key="assessment"):
                assessment.assessment(visit, visit.selected)
        assessment.marks(visit)
    decision.decision(visit)
    decision.report(case)


def page() -> None:
    """In a function, since Streamlit keeps a script's globals, and with them a scan that has been closed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Scan", anchor=False)
        others = st.container(horizontal=True, width="content")
    with st.container():
        opening.refusals()
    if visit := desk().visit:
        turn = f"{visit.key} {desk().uploads}"
        with others.popover("Earlier scan", icon=":material/history:", key=f"earlier {turn}"):
            opening.earlier_chooser(visit)
        with others.popover("Open another scan", icon=":material/upload:", key=f"another {turn}"):
            opening.chooser()
        show(visit)
        with others:  # at the top, where nothing that is typed can move it from under the pointer
            decision.print_button(visit.case)
    else:
        st.markdown("Open a CT, and the spots worth a look are marked and assessed. Click any other to add it.")
        opening.chooser()
    st.caption(NOT_A_DEVICE)


page()
import_module("cancerdash.scan.assess")  # while the visitor looks for a file
