"""Drawing what a fitted method shows of itself."""

from collections.abc import Sequence

import streamlit as st

from cancerdash.methods.diagnostics import Curves, Diagnostic, Grid, Ranking, Tree
from cancerdash.report.charts.diagnostics import chart_of
from cancerdash.ui.widgets import elements

MOST_WRAPPED_COLUMNS = 4


def draw(shapes: Sequence[Diagnostic], key: str) -> None:
    """Charts go two to a row; a tree or a table takes the whole width."""
    several = sum(isinstance(shown, Curves | Ranking) for shown in shapes) > 1
    places = elements.two_columns() if several else iter(st.container, None)
    for shown in shapes:
        if isinstance(shown, Curves | Ranking):
            with next(places):
                elements.chart(*chart_of(shown), key=f"{key} {shown.title}")
        elif isinstance(shown, Tree):
            elements.chart(*chart_of(shown), key=f"{key} {shown.title}")
        else:
            st.markdown(f"**{elements.plain(shown.title)}**")
            if isinstance(shown, Grid):
                _grid(shown)
            st.caption(elements.plain(shown.note))


def _grid(shown: Grid) -> None:
    """A few columns wrap their text; many scroll."""
    rows = [dict(zip(shown.header, row, strict=True)) for row in shown.rows]
    if len(shown.header) > MOST_WRAPPED_COLUMNS:
        st.dataframe(rows, alt=shown.title)
    else:
        with st.container(height=420 if len(rows) > 12 else "content", border=False):
            elements.table(rows, shown.title)
