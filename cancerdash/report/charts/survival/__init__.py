"""Charts of a time to an event. They show years wherever the file's unit is known, and each names the endpoint."""

from typing import Any

import plotly.graph_objects as go

from cancerdash.arrays import Array
from cancerdash.report.charts.style import PALETTE, see_through

EVENT, PREDICTED = PALETTE[1], PALETTE[0]
PERCENT = {"tickformat": ".0%", "rangemode": "tozero"}


def band(x: Array, low: Array, high: Array, hex_colour: str, **more: Any) -> go.Scatter:
    look = {"fill": "toself", "fillcolor": see_through(hex_colour, 0.15), "mode": "none", "hoverinfo": "skip"}
    return go.Scatter(x=[*x, *x[::-1]], y=[*low, *high[::-1]], showlegend=False, **look, **more)


def whiskers(value: Array, low: Array, high: Array) -> dict[str, Any]:
    return {"array": high - value, "arrayminus": value - low, "thickness": 1.2, "width": 0}
