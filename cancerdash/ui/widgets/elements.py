"""Small pieces of every screen. Streamlit reads most text as Markdown, so users' text goes through `plain`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from cancerdash.errors import InputError, logged
from cancerdash.ui.widgets import download

PLOTLY = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
}


# Only what Markdown could act on is escaped, since a screen reader is given a label with its backslashes.
_MARKUP = re.compile(
    r"[\\`*\[\]<~$|{}]|&(?=#?\w+;)|:(?=\S)|@"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word it is no emphasis
    r"|^[-+>#=]|!$"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def plain(text: object) -> str:
    """Text that Markdown shows as it is. The word joiner keeps addresses and `:codes:` from being recognised."""
    escaped = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split())))
    return re.sub(r"(?i)(\\:|\\@|www(?=\.))", "\\1\u2060", escaped)


def warnings(messages: Iterable[str]) -> None:
    if said := "\n\n".join(map(plain, messages)):
        st.warning(said, icon=":material/warning:")


def chart(drawn: Any, title: str, note: str = "", key: str | None = None) -> None:
    """A figure under its title, with a line on how to read it."""
    st.markdown(f"**{plain(title)}**")
    figure(drawn, title, key or f"chart {title}")
    if note:
        st.caption(plain(note))


def figure(drawn: Any, title: str, key: str) -> None:
    """A Plotly figure, whose toolbar saves it as SVG."""
    saved_as = {"toImageButtonOptions": {"format": "svg", "filename": download.file_name(title)}}
    st.plotly_chart(drawn, config=PLOTLY | saved_as, alt=title, key=key)


def table(rows: Sequence[Mapping[str, object]], name: str) -> None:
    """A table, above a button that saves it as CSV."""
    shown = [{plain(column): plain(cell) for column, cell in row.items()} for row in rows]
    with st.container(gap=None):
        st.table(shown, border="horizontal", hide_index=True, alt=name)
        download.table(rows, name)


def two_columns() -> Iterator[Any]:
    """An endless supply of places, two to a row."""
    while True:
        yield from st.columns(2, gap="large")


@contextmanager
def telling_errors() -> Iterator[None]:
    """Show an `InputError` in place of the rest of the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


def on_error(error: Exception) -> bool:
    st.error(plain(error if isinstance(error, InputError) else logged(error)), icon=":material/error:")
    return True
