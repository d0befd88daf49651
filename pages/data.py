import streamlit as st

from cancerdash.ui.data import opening, screen
from cancerdash.ui.opened import opened

st.title("Data", anchor=False)
opening.chooser()
if data := opened():
    screen.show(data)
