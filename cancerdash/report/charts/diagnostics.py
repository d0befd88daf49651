"""One chart for each shape of diagnostic, and for progress. Nothing here names a method."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cancerdash.methods.diagnostics import Curves, Node, Ranking, Tree
from cancerdash.progress import Event
from cancerdash.report.charts.style import ACCENT, GREY, Chart, Pen, colour, figure, named_axis, see_through, text
from cancerdash.words import count

ROW_HEIGHT, LEAF_HEIGHT = 22, 50


def chart_of(shown: Curves | Ranking | Tree) -> Chart:
    match shown:
        case Curves():
            drawn = curves(shown)
        case Ranking():
            drawn = ranking(shown)
        case Tree():
            drawn = tree(shown)
    return Chart(drawn, shown.title, shown.note)


def curves(shown: Curves) -> go.Figure:
    mode = "markers" if shown.style == "points" else "lines+markers" if len(shown.x) <= 20 else "lines"
    traces = [
        go.Bar(x=shown.x, y=y, name=text(name))
        if shown.style == "bars"
        else go.Scatter(x=shown.x, y=y, name=text(name), mode=mode)
        for name, y in shown.lines.items()
    ]
    scale = {"type": "log", "dtick": "D2", "minorloglabels": "complete"} if shown.log_y else {}
    return figure(traces, shown.x_label, shown.y_label, 320, yaxis=scale, barmode="stack", showlegend=len(traces) > 1)


def ranking(shown: Ranking, number_format: str = ",.3~r") -> go.Figure:
    values = np.array(shown.values)
    common = {"x": values, "y": list(range(len(values))), "hovertemplate": f"%{{x:{number_format}}}<extra></extra>"}
    if shown.low and shown.high:
        bars = {"array": shown.high - values, "arrayminus": values - shown.low, "width": 0}
        trace = go.Scatter(mode="markers", marker={"color": ACCENT, "size": 8}, error_x=bars, **common)
    else:
        trace = go.Bar(orientation="h", marker={"color": ACCENT}, **common)
    chart = figure(
        [trace],
        shown.x_label,
        height=90 + ROW_HEIGHT * len(values),
        xaxis={"type": "log" if shown.log_x else "linear", "tickformat": number_format, "showgrid": True},
        yaxis=named_axis(shown.names, range=[len(values) - 0.5, -0.5], showgrid=False, zeroline=False),
    )
    return chart if shown.reference is None else chart.add_vline(shown.reference, line={"color": GREY, "dash": "dot"})


def tree(shown: Tree) -> go.Figure:
    """From left to right. A branch has its commonest class's colour, its answer above and its question below."""
    placed = list(_placed(shown.root, 0, itertools.count()))
    traces, notes = [], []
    for node, depth, height, span in placed:
        line = {"color": colour(node.majority), "width": 1.5 + 5 * node.rows / shown.root.rows}
        traces.append(go.Scatter(x=[depth, depth + (1 if node.children else 0.8)], y=[height] * 2, line=line))
        traces[-1].update(hovertext=f"{text(node.branch, 200)} {text(node.text, 200)}", hoverinfo="text")
        traces.append(go.Scatter(x=[depth + 1] * 2, y=span, line={"color": GREY, "width": 1.5}, hoverinfo="skip"))
        above = " · ".join(filter(None, [text(node.branch, 18), count(round(node.rows), "row")]))
        below = f"{text(node.text, 20)}?" if node.children else f"<b>{text(node.text, 26)}</b>"
        place = {"x": depth, "y": height, "xanchor": "left", "xshift": 3, "showarrow": False, "font": {"size": 12}}
        notes += [place | {"text": above, "yshift": 11}, place | {"text": below, "yshift": -11}]
    leaves, levels = sum(not node.children for node, *_ in placed), max(depth for _, depth, *_ in placed) + 1
    axes: dict[str, Any] = {
        "xaxis": {"visible": False, "range": [0, levels]},
        "yaxis": {"visible": False, "range": [leaves - 0.4, -0.6]},
    }
    chart = figure(traces, height=50 + LEAF_HEIGHT * leaves, annotations=notes, showlegend=False, **axes)
    return chart.update_traces(mode="lines")


def _placed(node: Node, depth: int, heights: Iterator[int]) -> Iterator[tuple[Node, int, float, list[float]]]:
    """Each node after its children, with its depth, its height, and the heights of its outermost children."""
    below = [list(_placed(child, depth + 1, heights)) for child in node.children]
    span = [below[0][-1][2], below[-1][-1][2]] if below else []
    yield from itertools.chain(*below)
    yield node, depth, sum(span) / 2 if span else next(heights), span


def progress(events: Iterable[Event], pens: Mapping[str, Pen] | None = None) -> dict[str, go.Figure]:
    """A titled chart for each quantity of each source. A line is the mean of the folds, and its band their range."""
    charts: dict[tuple[str, str, str], dict[str, dict[float, list[float]]]] = defaultdict(dict)
    for (quantity, per, line), step, value, source, _ in events:
        charts[source, quantity, per].setdefault(line, defaultdict(list))[step].append(value)
    return {
        f"{source}: {quantity.lower()}" if source else f"{quantity} by {per.lower()}": _lines(
            lines, quantity, per, pens or {}
        )
        for (source, quantity, per), lines in charts.items()
    }


def searches(events: Iterable[Event]) -> list[Chart]:
    """The progress of a finished study."""
    note = "The line is the mean over the folds, and the band their range. It comes from training rows only."
    return [Chart(drawn, title, note) for title, drawn in progress(events).items()]


def _lines(lines: dict[str, dict[float, list[float]]], quantity: str, per: str, pens: Mapping[str, Pen]) -> go.Figure:
    traces, last = [], 0.0
    for number, (name, points) in enumerate(lines.items()):
        pen, steps = pens.get(name, Pen(colour(number))), sorted(points)
        low, mean, high = ([of(points[step]) for step in steps] for of in (min, np.mean, max))
        last = max(last, steps[-1])
        if number == 0 and low != high:
            band = {"fill": "toself", "fillcolor": see_through(pen.color, 0.15), "mode": "none", "hoverinfo": "skip"}
            traces.append(go.Scatter(x=steps + steps[::-1], y=low + high[::-1], showlegend=False, **band))
        mode = "lines+markers" if len(steps) <= 20 else "lines"
        traces.append(
            go.Scatter(x=steps, y=mean, name=text(name), mode=mode, line=pen._asdict(), showlegend=bool(name))
        )
    return figure(traces, per, quantity, 320, xaxis={"dtick": 1 if last <= 12 else None})
