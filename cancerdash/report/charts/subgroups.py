"""Forest plots of scores and calibration, by site or by subgroup."""

from collections.abc import Iterator, Mapping

import numpy as np
import plotly.graph_objects as go

from cancerdash.metrics.score import Score
from cancerdash.outcomes.base import Outcome
from cancerdash.report.charts.style import ACCENT, PALETTE, Chart, figure, guide, named_axis
from cancerdash.report.charts.survival import whiskers
from cancerdash.report.text.subgroups import INTERCEPT, SLOPE
from cancerdash.study.subgroups import Heterogeneity, Subgroup

ROW_HEIGHT = 28


def forests(
    outcome: Outcome, parts: Mapping[str, Subgroup], column: str, spread: Heterogeneity | None = None
) -> Iterator[Chart]:
    """The ranking metric, then the calibration slope and intercept, wherever some part has them."""
    ranking, label = outcome.ranking_metric, outcome.metrics[outcome.ranking_metric].label
    names = [f"{name} (n = {part.rows:,})" for name, part in parts.items()]
    summary = {}
    note = "Lines are 95% intervals, and the dotted line is guessing."
    if spread:
        summary = {"Pooled": spread.pooled} | ({"A new site": spread.new_site} if spread.new_site else {})
        note += (
            " The diamonds pool the scores within sites. The headline ranks all rows together, so it can differ: it "
            "also suffers where the predictions for a whole site are too high or too low."
        )
    plots = [
        (label, [part.scores.get(ranking) for part in parts.values()], summary, 0.5, note),
        ("Calibration slope", [part.slope for part in parts.values()], {}, 1, SLOPE),
        ("Calibration intercept", [part.intercept for part in parts.values()], {}, 0, INTERCEPT),
    ]
    for quantity, scores, together, reference, about in plots:
        if any(score and np.isfinite(score.value) for score in scores):
            yield Chart(_forest(quantity, names, scores, together, reference), f"{quantity} by {column}", about)


def _forest(
    quantity: str, names: list[str], scores: list[Score | None], summary: Mapping[str, Score], reference: float
) -> go.Figure:
    own = {place: score for place, score in enumerate(scores) if score}
    pooled = dict(enumerate(summary.values(), len(names)))
    lines = len(names) + len(summary)
    traces = [guide([reference] * 2, [-0.5, lines - 0.5], f"{reference:g}"), _points(own, ACCENT, "square")]
    if pooled:
        traces.append(_points(pooled, PALETTE[1], "diamond"))
    yaxis = named_axis([*names, *summary], range=[lines - 0.5, -0.5], showgrid=False, zeroline=False)
    xaxis = {"showgrid": True, "zeroline": False}
    return figure(traces, quantity, height=100 + ROW_HEIGHT * lines, xaxis=xaxis, yaxis=yaxis, showlegend=False)


def _points(scores: Mapping[int, Score], colour: str, symbol: str) -> go.Scatter:
    """Each score with its interval, at its place down the plot."""
    value, low, high = np.array([(score.value, score.low, score.high) for score in scores.values()]).T
    return go.Scatter(
        x=value,
        y=list(scores),
        mode="markers",
        marker={"color": colour, "size": 9, "symbol": symbol},
        error_x=whiskers(value, low, high),
        customdata=np.c_[low, high],
        hovertemplate="%{x:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra></extra>",
    )
