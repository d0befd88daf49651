"""A grey wolf search as it stands after some rounds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cancerdash.methods.search.tune import Choice
from cancerdash.report.charts.style import ACCENT, GREY, PALETTE, SHADES, Chart, figure, named_axis
from cancerdash.study.explore.hunt import WOLVES, Hunt, Landscape, values_of

HEIGHT = 430
VALLEY = [ACCENT, "#e8f3f4"]  # opaque, since a contour plot paints its bands over one another
PACK = PALETTE[1]
LEADERS = {"α": "Alpha", "β": "Beta", "δ": "Delta"}


def pack(landscape: Landscape, hunt: Hunt, rounds: int) -> Chart:
    now, (across, up) = hunt.wolves[rounds - 1], landscape.settings
    guesses = [choice for moment in hunt.random[:rounds] for choice in moment.pack]
    ground = go.Contour(
        x=landscape.x,
        y=landscape.y,
        z=np.log(landscape.losses.clip(1e-6)),  # or the valley, where the hunt is, would be all one colour
        customdata=landscape.losses,
        colorscale=VALLEY,
        showscale=False,
        line={"width": 0},
        ncontours=14,
        hovertemplate="Loss %{customdata:.3f}<extra></extra>",
    )
    ringed = {"color": PACK, "line": {"color": "white", "width": 1}}
    letters = {"mode": "markers+text", "text": list(LEADERS)[::-1], "textfont": {"color": "white", "size": 14}}
    traces = [
        ground,
        _at(guesses, "Random search", marker={"color": "#30383c", "size": 6, "line": ringed["line"]}),
        _at(now.pack, "The pack", marker=ringed | {"size": 10}),
        _at(now.leaders[::-1], "Alpha, beta and delta", marker=ringed | {"size": 22}, **letters),
    ]
    xaxis, yaxis = (_axis(ends, each.log) for ends, each in ((landscape.x, across), (landscape.y, up)))
    note = "Deeper colour is a lower loss. Each round, every wolf moves towards the three best places found so far."
    return Chart(figure(traces, across.name, up.name, HEIGHT, xaxis=xaxis, yaxis=yaxis), "The pack", note)


def _at(choices: Sequence[Choice], name: str, **look: Any) -> go.Scatter:
    x, y = np.array([values_of(choice) for choice in choices]).T
    return go.Scatter(x=x, y=y, name=name, cliponaxis=False, **({"mode": "markers"} | look))


def _axis(places: list[float], is_log: bool) -> dict[str, Any]:
    ends = [places[0], places[-1]]
    scale = {"type": "log", "range": np.log10(ends), "dtick": 1} if is_log else {"range": ends}
    return scale | {"showgrid": False, "zeroline": False}


def masks(names: Sequence[str], hunt: Hunt, rounds: int) -> Chart:
    kept = np.array([np.frombuffer(moment.leaders[0].mask or b"", bool) for moment in hunt.wolves[:rounds]])
    cells = go.Heatmap(
        x=np.arange(rounds) + 1,
        z=kept.T.astype(int),
        zmin=0,
        zmax=1,
        colorscale=SHADES,
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    xaxis = {"range": [0.5, len(hunt.wolves) + 0.5], "dtick": 1, "showgrid": False}
    yaxis = named_axis(names, autorange="reversed", showgrid=False, zeroline=False, tickfont={"size": 10})
    chart = figure([cells], "Round", "", max(HEIGHT, 80 + 13 * len(names)), xaxis=xaxis, yaxis=yaxis)
    return Chart(chart, "The features of the best set so far", f"It now keeps {kept[-1].sum()} of {len(names)}.")


def convergence(hunt: Hunt, rounds: int) -> Chart:
    tried = WOLVES * np.arange(1, len(hunt.wolves) + 1)
    searches = {"Wolves": (hunt.wolves, ACCENT), "Random search": (hunt.random, GREY)}
    best = {name: [moment.losses[0] for moment in moments] for name, (moments, _) in searches.items()}
    traces = [
        go.Scatter(x=tried[:rounds], y=best[name][:rounds], name=name, mode="lines+markers", line={"color": pen})
        for name, (_, pen) in searches.items()
    ]
    low, high = np.min(list(best.values())), np.max(list(best.values()))
    margin = max(high - low, high / 50) / 10
    axes = {"xaxis": {"range": [0, tried[-1] + WOLVES]}, "yaxis": {"range": [low - margin, high + margin]}}
    note = (
        "Both searches are judged on the rows that they search on, so a lower loss need not mean a better model. "
        "The question “Do the wolves beat chance?” tests that on held-out patients."
    )
    return Chart(figure(traces, "Candidates tried", "Lowest loss so far", HEIGHT, **axes), "Convergence", note)
