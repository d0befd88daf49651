"""Charts of SHAP values: one patient's, and a cohort's."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from cancerdash.model.explain import Effects, Reason
from cancerdash.report.charts.style import ACCENT, GREY, Chart, colour, figure, named_axis, text
from cancerdash.report.text.answer import points, reason_name

ROW_HEIGHT, MOST_SHOWN = 28, 15
EFFECT = "Effect, in points"


def one_patient(reasons: Sequence[Reason]) -> go.Figure:
    effects = np.array([reason.effect for reason in reasons]) * 100
    bars = go.Bar(
        x=effects,
        y=list(range(len(reasons))),
        orientation="h",
        marker={"color": [colour(int(effect > 0)) for effect in effects]},
        text=[points(reason.effect) for reason in reasons],
        textposition="outside",
        cliponaxis=False,
        hovertext=[text(reason_name(reason), 120) for reason in reasons],
        hoverinfo="text",
    )
    margin = 0.3 * max(np.abs(effects).max(), 0.1)
    xaxis = {"range": [min(effects.min(), 0) - margin, max(effects.max(), 0) + margin], "zerolinecolor": GREY}
    return _by_name([bars], [reason_name(reason) for reason in reasons], xaxis=xaxis)


def beeswarm(effects: Effects) -> Chart:
    """A dot for each row and column, coloured by where its value ranks in the column."""
    shown, rng = effects.names[:MOST_SHOWN], np.random.default_rng(0)
    traces = []
    for place, name in enumerate(shown):
        values = effects.values[:, place]
        ranked = ~np.isnan(values) & (name not in effects.levels)
        ordered = np.sort(values[ranked])
        rank = sum(np.searchsorted(ordered, values[ranked], side) for side in ("left", "right")) / max(
            2 * len(ordered), 1
        )
        for rows, marker in ((ranked, {"color": rank, "coloraxis": "coloraxis"}), (~ranked, {"color": GREY})):
            traces.append(
                go.Scatter(
                    x=effects.effects[rows, place] * 100,
                    y=place + rng.uniform(-0.28, 0.28, rows.sum()),
                    mode="markers",
                    marker={"size": 6, "opacity": 0.85, **marker},
                    hovertemplate="%{x:+.1f} points<extra></extra>",
                )
            )
    bar = {
        "title": {"text": "Value"},
        "tickvals": [0, 1],
        "ticktext": ["Low", "High"],
        "thickness": 10,
        "outlinewidth": 0,
    }
    scale = {"colorscale": [colour(0), colour(1)], "cmin": 0, "cmax": 1, "colorbar": bar}
    drawn = _by_name(traces, shown, coloraxis=scale, xaxis={"zeroline": True, "zerolinecolor": GREY})
    note = (
        f"SHAP values of the final model, with a dot for each of {len(effects.values)} rows drawn at random. "
        "Categories and gaps are grey. They show what the model uses, not what causes the outcome."
    )
    return Chart(drawn, f"What moves the probability of “{effects.label}”", note)


def dependence_plot(effects: Effects, name: str) -> Chart:
    place, levels = effects.names.index(name), effects.levels.get(name)
    values = effects.values[:, place]
    dots = go.Scatter(
        x=values + (np.random.default_rng(0).uniform(-0.15, 0.15, len(values)) if levels else 0),
        y=effects.effects[:, place] * 100,
        mode="markers",
        marker={"color": ACCENT, "size": 7, "opacity": 0.8},
        hovertemplate="%{y:+.1f} points<extra></extra>",
    )
    drawn = figure([dots], name, EFFECT, xaxis=named_axis(levels, zeroline=False) if levels else {})
    return Chart(drawn, "How one column's value moves it", "Dots at one value differ by the rows' other values.")


def _by_name(traces: Sequence[go.Bar | go.Scatter], names: Sequence[str], **layout: object) -> go.Figure:
    yaxis = named_axis(names, range=[len(names) - 0.5, -0.5], showgrid=False, zeroline=False)
    return figure(traces, EFFECT, "", 90 + ROW_HEIGHT * len(names), yaxis=yaxis, showlegend=False, **layout)
