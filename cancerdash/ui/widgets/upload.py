"""Upload boxes."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cancerdash.data.source import Source


def handing_over(label: str, name: str, take: Callable[[list[Source]], object], **options: Any) -> None:
    """A box that gives its files to `take` and empties, so that the next upload replaces them and is not added."""
    turn = st.session_state.get(f"{name} uploads", 0)

    def uploaded() -> None:
        if files := st.session_state[f"{name} upload {turn}"]:
            take([Source(file.name, file.getvalue()) for file in files])
            st.session_state[f"{name} uploads"] = turn + 1
            session: Any = get_script_run_ctx()
            for file in files:  # Streamlit would hold every upload until the visitor leaves
                session.uploaded_file_mgr.remove_file(session.session_id, file.file_id)

    options.setdefault("accept_multiple_files", True)
    st.file_uploader(label, key=f"{name} upload {turn}", on_change=uploaded, **options)


def holding(label: str, key: str) -> tuple[str, list[Source]]:
    """The files in a box, after a name that changes with them."""
    files = st.file_uploader(label, accept_multiple_files=True, key=key)
    return " ".join(file.file_id for file in files), [Source(file.name, file.getvalue()) for file in files]
