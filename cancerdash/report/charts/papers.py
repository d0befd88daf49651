"""A paper's claim beside our runs."""

from collections.abc import Collection

import plotly.graph_objects as go

from cancerdash.metrics.score import Score
from cancerdash.papers.result import Checked
from cancerdash.report.charts.style import ACCENT, GREY, PALETTE, figure, guide, named_axis
from cancerdash.report.text.papers import LEAK_FREE, PUBLISHED, REPORTED, SWITCHED, scores_by_protocol

COLOURS = {REPORTED: GREY, PUBLISHED: PALETTE[4], SWITCHED: PALETTE[7], LEAK_FREE: ACCENT}


def dots(claim: Checked, on: Collection[str]) -> go.Figure:
    """The axis spans every position of the switches, so that only the dot moves."""
    scores = {
        REPORTED: Score(value=claim.reported, low=claim.reported, high=claim.reported),
        **scores_by_protocol(claim, on),
    }
    traces = [guide([claim.baseline] * 2, [-0.6, len(scores) - 0.5], "Always the commonest answer")]
    for place, (name, score) in enumerate(scores.items()):
        reach = {"array": [score.high - score.value], "arrayminus": [score.value - score.low]}
        traces.append(
            go.Scatter(
                x=[score.value],
                y=[place],
                name=name,
                mode="markers",
                marker={"color": COLOURS[name], "size": 13, "symbol": "diamond" if name == REPORTED else "circle"},
                error_x={**reach, "color": COLOURS[name], "width": 0},
                hoverinfo="skip",
                cliponaxis=False,
            )
        )
    lowest = min(score.low for score in (*scores.values(), *claim.switched.values()))
    if 1 - claim.baseline < 2 * (1 - lowest):  # further off, it would squeeze the dots together
        lowest = min(lowest, claim.baseline)
    xaxis = {"tickformat": ".0%", "range": [lowest - (1 - lowest) / 20, 1 + (1 - lowest) / 15]}
    names = [f"{name}: {score.value:.1%}" for name, score in scores.items()]
    yaxis = named_axis(names, range=[len(scores) - 0.5, -0.6], zeroline=False, tickfont={"size": 14})
    return figure(traces, "Accuracy", height=240, xaxis=xaxis, yaxis=yaxis, showlegend=False, margin={"t": 5})
