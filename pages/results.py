import streamlit as st

from cancerdash.ui import results, state
from cancerdash.ui.widgets import live, studies

st.title("Results", anchor=False)
if not (stored := studies.shown(state.addressed())):
    studies.choose("results", "There is no study to show yet.")
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    studies.picker(stored)
    studies.actions(stored)
if stored.finished:
    results.show(state.study(stored), stored)
else:
    live.unfinished(stored)
