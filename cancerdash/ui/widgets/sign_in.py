"""The door of a shared server."""

import streamlit as st

from cancerdash.server import access
from cancerdash.server.visitors import DEMO_SECONDS, check_demo_has_room, is_admitted
from cancerdash.ui.widgets.elements import plain


def admit() -> None:
    """Stop the script here unless the visitor may see the screens."""
    if access.mode() == "demo":
        check_demo_has_room()
        st.warning(
            "This is a public demo: do not upload patient data. "
            f"Your studies are deleted {DEMO_SECONDS / 60:.0f} minutes after your last visit.",
            icon=":material/public:",
        )
    elif access.mode() == "sign-in":
        if not is_admitted():
            st.title("Sign in to cancerdash", anchor=False)
        if not st.user.is_logged_in:
            st.button("Sign in", type="primary", on_click=st.login)
            st.stop()
        with st.container(horizontal=True, horizontal_alignment="right" if is_admitted() else "left"):
            st.button(f"Sign out {plain(st.user.get('email', ''))}", type="tertiary", on_click=st.logout)
        if not is_admitted():
            st.error("You are not on this server's list. Ask its administrator to add your address.")
            st.stop()
