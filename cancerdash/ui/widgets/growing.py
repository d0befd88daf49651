"""A chart of lines that are still growing. Streamlit rebuilds a Plotly chart, which blinks, but updates one of Vega."""

import json
from html import unescape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from cancerdash.ui.widgets.elements import plain


def chart(figure: go.Figure, title: str, note: str = "") -> None:
    """Draws the figure's lines and markers, without its bands."""
    traces = [trace for trace in figure.data if not trace.fill]
    names = [unescape(trace.name or "") for trace in traces]
    points = {
        "line": [name for name, trace in zip(names, traces, strict=True) for _ in trace.x],
        "x": [float(x) for trace in traces for x in trace.x],
        "y": [float(y) for trace in traces for y in trace.y],
    }
    colour = {
        "field": "line",
        "type": "nominal",
        "scale": {"domain": names, "range": [trace.line.color for trace in traces]},
        "legend": {"orient": "bottom", "title": None, "columns": 2} if any(names) else None,
    }
    is_joined = any("lines" in trace.mode for trace in traces)
    spec = {
        "mark": {"type": "line", "point": True} if is_joined else {"type": "circle", "size": 70},
        "encoding": {"x": _axis("x", figure.layout.xaxis), "y": _axis("y", figure.layout.yaxis), "color": colour},
    }
    st.markdown(f"**{plain(title)}**")
    st.vega_lite_chart(points, spec, height=420, alt=title)
    if note:
        st.caption(plain(note))


def _axis(field: str, axis: Any) -> dict[str, Any]:
    scale: dict[str, Any] = {"type": "log"} if axis.type == "log" else {"zero": False}
    ticks = {}
    if axis.tickvals:
        places, labels = list(axis.tickvals), list(map(unescape, axis.ticktext))
        scale |= {"domain": list(axis.range or (min(places), max(places))), "nice": False}
        ticks = {"values": places, "labelExpr": f"{json.dumps(labels)}[indexof({json.dumps(places)}, datum.value)]"}
    return {"field": field, "type": "quantitative", "title": unescape(axis.title.text), "scale": scale, "axis": ticks}
