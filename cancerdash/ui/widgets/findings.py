"""What was found in the data, and what is asked about it."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any

import streamlit as st

from cancerdash.findings import Answer, Finding, Question
from cancerdash.ui.widgets.elements import plain

Apply = Callable[[Answer], object]


def findings(found: Sequence[Finding], undo: Apply | None = None) -> None:
    """Cautions first. With `undo`, a finding that can be reversed has a button for that."""
    for finding in sorted(found, key=lambda finding: not finding.caution):
        icon = ":orange[:material/warning:]" if finding.caution else ":gray[:material/check_circle:]"
        text = f"{icon} **{finding.kind.replace('-', ' ').capitalize()}.** {plain(finding.message)}"
        if undo and finding.undo:
            left, right = st.columns([4, 1], gap="xsmall", vertical_alignment="center")
            left.markdown(text)
            with right:
                _button(finding.undo, undo, finding.message, type="tertiary", icon=":material/undo:")
        else:
            st.markdown(text)


def questions(asked: Sequence[Question], answer: Apply) -> None:
    """Each with a button for every reading, beside the evidence for it."""
    for question in asked:
        with st.container(border=True):
            icon = ":orange[:material/help:]" if question.blocking else ":gray[:material/help:]"
            st.markdown(f"{icon} **{plain(question.message)}**")
            for reading in question.answers:
                with st.container(horizontal=True, vertical_alignment="center"):
                    _button(reading, answer, question.message)
                    if reading.evidence:
                        st.caption(plain(reading.evidence), width="stretch")
            if not question.blocking:
                st.caption("You can train without answering.")


def _button(answer: Answer, apply: Apply, about: str, **look: Any) -> None:
    # The key is of this very answer, so a second click never reaches the one that takes its place.
    key = sha256(f"{about} {answer.label} {answer.options}".encode()).hexdigest()[:16]
    if st.button(plain(answer.label), key=f"answer {key}", **look):
        apply(answer)
        st.rerun()
