"""The one look of every chart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import plotly.graph_objects as go

from cancerdash.methods.catalogue import methods_of
from cancerdash.study.recipe import Contender

ACCENT, GREY, FAINT = "#1a7f8e", "#868e96", "rgba(134, 142, 150, 0.22)"
# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol; each shows on white and on near-black.
PALETTE = (
    *("#2b86c5", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999933", "#aa4499"),
    *("#44aa99", "#ee6677", "#7b6fd0", "#a6761d", "#868e96"),
)
SHADES = [[0, "rgba(26, 127, 142, 0.06)"], [1, ACCENT]]
DIVERGING = [[0, PALETTE[0]], [0.5, "rgba(134, 142, 150, 0.08)"], [1, PALETTE[1]]]
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_AXIS = {"gridcolor": FAINT, "zerolinecolor": FAINT, "automargin": True, "title": {"standoff": 8}}
TEMPLATE = go.layout.Template(
    layout={
        "colorway": PALETTE,
        "paper_bgcolor": "rgba(0, 0, 0, 0)",
        "plot_bgcolor": "rgba(0, 0, 0, 0)",
        "xaxis": _AXIS | {"ticklabeloverflow": "allow"},  # or a narrow chart drops its last label
        "yaxis": _AXIS,
    }
)


class Chart(NamedTuple):
    """A figure with its heading and a line on how to read it. Screens and the report draw the same ones."""

    figure: go.Figure
    title: str
    note: str = ""


class Pen(NamedTuple):
    color: str
    dash: str = "solid"


def text(users: object, most: int = 60) -> str:
    """Users' text for a chart, where Plotly would read tags and `%{…}` as instructions."""
    whole = str(users)
    return escape(whole if len(whole) <= most else whole[: most - 1] + "…", quote=False).replace("%{", "%\u200b{")


def colour(number: int) -> str:
    """The colour of a class, or of any other numbered series. Of two classes the positive one is the warm one."""
    return PALETTE[number % len(PALETTE)]


def see_through(hex_colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(part) for part in bytes.fromhex(hex_colour[1:]))}, {opacity})"


def pens(contenders: Mapping[str, Contender]) -> dict[str, Pen]:
    """A method has the same colour in every study, and its variants differ by their dashes."""
    methods = sorted(methods_of("model").values(), key=lambda method: "table" not in method.inputs)
    drawn: Counter[str] = Counter()
    found = {}
    for name, contender in contenders.items():
        method = contender.step.method
        alike = [other for other in methods if other.outcomes[0] == method.outcomes[0]]
        found[name] = Pen(colour(alike.index(method)), DASHES[drawn[method.name] % len(DASHES)])
        drawn[method.name] += 1
    return found


def figure(traces: Sequence[Any], x: str = "", y: str = "", height: int = 360, **layout: Any) -> go.Figure:
    """A chart with titled axes. Its own title is the heading above it."""
    return go.Figure(
        list(traces),
        {
            "template": TEMPLATE,
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            # Underneath, since the toolbar takes the top.
            "legend": {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom"},
            "xaxis": {"title": {"text": text(x)}},
            "yaxis": {"title": {"text": text(y)}},
        },
    ).update_layout(layout)


def guide(x: Sequence[float], y: Sequence[float], name: str) -> go.Scatter:
    """A grey dotted line to compare with."""
    line = {"color": GREY, "dash": "dot", "width": 1.5}
    return go.Scatter(x=x, y=y, mode="lines", name=name, line=line, showlegend=False, hoverinfo="name")


def named_axis(names: Sequence[object], **more: Any) -> dict[str, Any]:
    """An axis whose positions 0, 1, 2… carry names. As categories, names that are numbers or alike would merge."""
    return {"tickvals": list(range(len(names))), "ticktext": [text(name, 36) for name in names], **more}
