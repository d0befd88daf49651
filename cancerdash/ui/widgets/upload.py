"""Upload boxes."""

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from cancerdash import internals
from cancerdash.data.source import Source
from cancerdash.ui import draft
from cancerdash.ui.widgets.elements import plain
from cancerdash.words import listing


class Turns(Counter[str]):
    """How often each box has been emptied."""


class Refusals(dict[str, str]):
    """Why a box's last upload was not taken."""


def handing_over(label: str, name: str, take: Callable[[list[Source]], object], **options: Any) -> None:
    """A box that gives its files to `take` and empties, so that the next upload replaces them and is not added."""
    turns, refusals = draft.tab_part(Turns), draft.tab_part(Refusals)
    options.setdefault("accept_multiple_files", True)
    if given := st.file_uploader(label, key=f"{name} upload {turns[name]}", **options):
        files = given if isinstance(given, list) else [given]
        turns[name] += 1
        refusals[name] = _too_large(files)
        for file in files:
            internals.forget_upload(file.file_id)
        if not refusals[name]:
            take([Source(file.name, file.getvalue()) for file in files])
        st.rerun()
    if refusals.get(name):
        st.error(refusals[name], icon=":material/error:")


def _too_large(files: Sequence[UploadedFile]) -> str:
    """Streamlit holds only each file to its limit."""
    megabytes, most = sum(file.size for file in files) / 2**20, st.get_option("server.maxUploadSize")
    if megabytes <= most:
        return ""
    return f"These files come to {megabytes:,.0f} MB, and this server takes {most:,} MB at a time. None was opened."


@dataclass
class Files:
    """What was last uploaded to a box. Each upload replaces the one before."""

    sources: list[Source] = field(default_factory=list)
    key: str = ""  # changes with them

    def take(self, sources: list[Source]) -> None:
        self.sources, self.key = sources, secrets.token_hex(4)

    def box(self, label: str, name: str) -> None:
        handing_over(label, name, self.take)
        if self.sources:
            with st.container(horizontal=True, vertical_alignment="center"):
                names = listing((f"“{source.name}”" for source in self.sources), most=3)
                st.caption(plain(f"Using {names}. Another upload takes its place."), width="content")
                if st.button("Remove", key=f"remove {self.key}", type="tertiary", icon=":material/close:"):
                    self.take([])
                    st.rerun()
