"""Buttons that save a file.

Streamlit's own button offers the file of the run that drew it, which is out of date once a value has been typed and
not yet entered. Here the click starts a run, and that run makes the file.
"""

import base64
import itertools
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitDuplicateElementKey

LONGEST_NAME = 120
SAVE = """
const saved = new Set();  // a tab that is opened again shows its elements again
export default async function ({ data }) {
  if (saved.has(data.click)) return;
  saved.add(data.click);
  const file = await (await fetch(`data:application/octet-stream;base64,${data.content}`)).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: data.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
"""


def name_after(title: str) -> None:
    """Begin the name of every file that is saved from this page with a study's or a model's title."""
    st.session_state.download_title = title


def file_name(name: str) -> str:
    words = re.findall(r"\w+", f"{st.session_state.get('download_title', '')[:LONGEST_NAME]} {name[:LONGEST_NAME]}")
    return "-".join(words).lower()


def button(label: str, file: str, content: bytes | str | Callable[[], bytes | str], **look: Any) -> None:
    """A function is called only on a click. A `key` must not change with the content, or the click is lost."""
    if not _pressed(label, look.pop("key", file), {"icon": ":material/download:"} | look):
        return
    if callable(content):
        with st.spinner("Making the file…"):
            content = content()
    stem, _, suffix = file.rpartition(".")
    click, packed = secrets.token_hex(8), base64.b64encode(content.encode() if isinstance(content, str) else content)
    data = {"click": click, "name": f"{file_name(stem)}.{suffix}", "content": packed.decode()}
    st.components.v2.component("save_file", js=SAVE)(key=f"unseen-{click}", data=data)


def _pressed(label: str, key: str, look: dict[str, Any]) -> bool:
    for number in itertools.count():  # two tables on a page may have one name
        with suppress(StreamlitDuplicateElementKey):
            return st.button(label, key=f"download {key} {number}", **look)
    return False


def table(rows: Sequence[Mapping[str, object]], name: str, label: str = "CSV") -> None:
    def content() -> bytes:
        from pandas import DataFrame

        from cancerdash.report.documents.sheets import csv_bytes

        return csv_bytes(DataFrame(rows, dtype=object).fillna("").astype(str))

    button(label, f"{name}.csv", content, type="tertiary")
