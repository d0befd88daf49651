from importlib import import_module

import streamlit as st

from cancerdash.scan.spot import NOT_A_DEVICE
from cancerdash.ui.scan import assessment, opening
from cancerdash.ui.scan.risk import risk_form
from cancerdash.ui.scan.viewer import viewer
from cancerdash.ui.scan.visit import current
from cancerdash.ui.widgets.elements import plain

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Scan", anchor=False)
    another = st.container(width="content")
with st.container():
    opening.open_uploaded()
if not (visit := current()):
    st.markdown("Open a CT, and the spots worth a look are marked and assessed. Click any other to add it.")
    opening.chooser()
    st.caption(NOT_A_DEVICE)
    import_module("cancerdash.scan.assess")  # while the visitor looks for a file
    st.stop()

with another, st.popover("Open another scan", icon=":material/upload:", key=f"another {visit.key}"):
    opening.chooser()
with st.container():
    if visit.volume.cautions:
        st.warning(plain(" ".join(visit.volume.cautions)), icon=":material/warning:")

picture, words = st.columns([6, 5], gap="medium")
with picture:
    viewer(visit)
    st.caption("Click a nodule to assess it. Wheel or ↑ ↓ scrolls, Ctrl + wheel zooms, and dragging moves.")
    opening.settings(visit)
with words:
    if not visit.is_swept:
        with st.spinner("Looking for spots…"):
            visit.sweep()
        st.rerun()
    mark = visit.selected
    if mark:
        with st.container(border=True, key="assessment"):
            actions = assessment.assessment(visit, mark)
    assessment.spots(visit)

if mark and mark.spot.diameter_mm:
    if not mark.spot.is_mass:
        risk_form(visit, mark)
    with actions:  # last, since the page holds the form's answers
        assessment.print_button(visit, mark)
st.caption(NOT_A_DEVICE)
