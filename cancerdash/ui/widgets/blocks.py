"""Drawing a section of results: its sentences, tables and charts, as the report has them."""

from collections.abc import Iterable

import streamlit as st

from cancerdash.report.charts.style import Chart
from cancerdash.report.text.tables import TitledTable
from cancerdash.ui.widgets import elements


def show(blocks: Iterable[str | TitledTable | Chart]) -> None:
    for block in blocks:
        match block:
            case str():
                st.markdown(elements.plain(block))
            case TitledTable():
                table(block)
            case Chart():
                elements.chart(*block)


def table(shown: TitledTable) -> None:
    st.markdown(f"**{elements.plain(shown.title)}**")
    elements.table(shown.rows, shown.title)
    if shown.note:
        st.caption(elements.plain(shown.note))
