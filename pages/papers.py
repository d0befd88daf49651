import streamlit as st

from cancerdash.ui import state
from cancerdash.ui.papers import run, screen
from cancerdash.workspace.papers import PaperFolder

st.title("Papers", anchor=False)
paper = screen.picker()
screen.about(paper)

stored = PaperFolder.of(state.workspace(), paper)
result = stored.result()
with st.container():
    run.controls(paper, stored, checked=bool(result))
if result:
    screen.findings(paper, result, on_own_data=bool(stored.given()))
else:
    screen.unchecked(paper)
