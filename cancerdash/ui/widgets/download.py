"""Buttons that save a file."""

import hashlib
import mimetypes
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from cancerdash.report.documents.sheets import csv_bytes
from cancerdash.report.text.tables import Rows


def button(label: str, file: str, content: bytes | str | Callable[[], bytes | str], **look: Any) -> None:
    """A function is called only on a click.

    Streamlit hashes only part of a large download and its name, so the name must change whenever the content may.
    """
    if callable(content):
        mark = secrets.token_hex(4)
    else:
        mark = hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:8]
    stem, _, suffix = file.rpartition(".")
    kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
    look = {"icon": ":material/download:", "key": f"download {file}"} | look
    st.download_button(label, content, f"{stem}-{mark}.{suffix}", kind, on_click="ignore", **look)


def table(rows: Rows, name: str, label: str = "CSV") -> None:
    from pandas import DataFrame

    button(label, f"{name.lower().replace(' ', '-')}.csv", csv_bytes(DataFrame(rows)), type="tertiary")
