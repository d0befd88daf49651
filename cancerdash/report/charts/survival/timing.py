"""When the events came, in bins of time."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from cancerdash.arrays import Array
from cancerdash.metrics.survival import at_risk
from cancerdash.metrics.survival.curves import chance_between, cumulative_incidence
from cancerdash.outcomes.survival import FEWEST_AT_RISK, TimeToEvent
from cancerdash.report.charts.style import GREY, PALETTE, Chart, figure, see_through, text
from cancerdash.report.charts.survival import EVENT, PERCENT, PREDICTED, whiskers


def _edges(outcome: TimeToEvent, width: float) -> tuple[Array, Array]:
    """The edges of bins of a `width` in the outcome's unit, and those at which enough are still at risk."""
    edges = np.arange(max(1, np.ceil(outcome.y["time"].max() / width)) + 1) * width
    return edges, edges[: max(1, (at_risk(outcome.y, edges) >= FEWEST_AT_RISK).sum())]


def histogram(outcome: TimeToEvent, width: float, survival: Array | None = None, model: str = "") -> Chart:
    """Events in each bin and, apart, those who left without one. `survival` is held-out, as (rows, times)."""
    y, (edges, trusted) = outcome.y, _edges(outcome, width)
    bins = (np.searchsorted(edges, y["time"]) - 1).clip(0, len(edges) - 2)
    seen, rivals, lost = (
        np.bincount(bins, kind, len(edges) - 1) for kind in (y["event"], y["competing"], ~y["event"] & ~y["competing"])
    )
    estimated = len(y) * np.diff(np.r_[0, cumulative_incidence(outcome.scored_y).at(trusted[1:]).chance])
    x = outcome.timescale.on_axis(edges[1:] - width / 2)

    def bars(sizes: Array, name: str, fill: str, **more: Any) -> go.Bar:
        return go.Bar(x=x, y=sizes, name=text(name), marker={"color": fill}, hovertemplate="%{y:,.0f}", **more)

    traces = [
        bars(seen, "Observed", EVENT),
        bars((estimated - seen[: len(estimated)]).clip(0), "Likely unseen", see_through(EVENT, 0.3)),
        bars(lost, "Censored", GREY, yaxis="y2"),
        *([bars(rivals, f"Competing: {outcome.competing}", PALETTE[7], yaxis="y2")] if outcome.competing else []),
    ]
    note = (
        "A censored patient was free of it at the last visit, and may have had it the next day: "
        "“likely unseen” is an estimate of those."
    )
    if survival is not None:
        note += f" “Predicted” adds up each patient's held-out chances from {model}."
        free = np.interp(trusted, [0, *outcome.times], [1, *survival.mean(axis=0, dtype=float)])
        look = {"mode": "lines+markers", "line": {"color": PREDICTED}, "hovertemplate": "%{y:,.1f}"}
        traces.append(go.Scatter(x=x, y=-len(y) * np.diff(free), name="Predicted", **look))
    drawn = figure(
        traces,
        outcome.timescale.title,
        "Patients with the event",
        440,
        barmode="stack",
        bargap=0.08,
        legend={"traceorder": "normal"},
        xaxis={"anchor": "y2"},
        yaxis={"domain": [0.36, 1]},
        yaxis2={"domain": [0, 0.28], "title": {"text": "Left without it"}},
    )
    return Chart(drawn, f"When {outcome.endpoint} came", " ".join([note, *outcome.cautions()]))


def chance_by_bin(outcome: TimeToEvent, width: float) -> Chart | None:
    """The chance of the event in each bin for those still free of it, while enough are at risk."""
    _, trusted = _edges(outcome, width)
    if len(trusted) < 2:
        return None
    scale = outcome.timescale
    _, chance, low, high = chance_between(outcome.y, trusted)
    bars = go.Bar(
        x=scale.on_axis(trusted[1:] - width / 2),
        y=chance,
        marker={"color": EVENT},
        error_y=whiskers(chance, low, high) | {"color": GREY},
        customdata=at_risk(outcome.y, trusted[:-1]),
        hovertemplate="%{y:.1%} of %{customdata:,} at risk<extra></extra>",
    )
    drawn = figure([bars], scale.title, f"Chance within {scale.span(width)}", 440, yaxis=PERCENT, bargap=0.08)
    note = f"With 95% intervals, for as long as {FEWEST_AT_RISK} patients remain at risk."
    return Chart(drawn, f"Chance of {outcome.endpoint} among those still at risk", note)
