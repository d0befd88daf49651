"""How well a study's predictions of a time to an event came true."""

import numpy as np
import plotly.graph_objects as go

from cancerdash.arrays import Array
from cancerdash.metrics.survival import follow_up
from cancerdash.metrics.survival.curves import chance_by
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts.style import GREY, Pen, figure, guide, pens, text
from cancerdash.report.charts.survival import PERCENT, band, whiskers
from cancerdash.study.study import Study

EVENTS_A_GROUP = 25


def outcome_of(study: Study) -> TimeToEvent:
    assert isinstance(study.cohort.outcome, TimeToEvent)
    return study.cohort.outcome


def over_time(study: Study, metric: str) -> go.Figure:
    """`time_auc` or `brier` of every model at each checkpoint, with its interval, beside the baseline."""
    outcome = outcome_of(study)
    times = outcome.timescale.on_axis(np.array(outcome.times)[list(outcome.checkpoints)])

    def scores(name: str, key: str) -> Array:
        each = (study.summary.models[name][f"{key}@{number}"] for number in range(len(times)))
        return np.array([(score.value, score.low, score.high) for score in each]).T

    baseline = scores(study.best, "brier_baseline")[0] if metric == "brier" else np.full(len(times), 0.5)
    dotted = {"mode": "lines", "line": {"color": GREY, "dash": "dot"}, "hovertemplate": "%{y:.3f}"}
    traces = []
    for name in study.ranked:
        pen, (value, low, high) = pens(study.recipe.contenders)[name], scores(name, metric)
        known = np.isfinite(low)
        line = {"mode": "lines+markers", "line": pen._asdict(), "hovertemplate": "%{y:.3f}", "legendgroup": name}
        traces += [
            band(times[known], low[known], high[known], pen.color, legendgroup=name),
            go.Scatter(x=times, y=value, name=text(study.labels[name]), **line),
        ]
    traces.append(go.Scatter(x=times, y=baseline, name="Kaplan-Meier", **dotted))
    return figure(traces, outcome.timescale.title, "Brier score" if metric == "brier" else "AUC")


def calibration(outcome: TimeToEvent, predictions: Array, position: int, pen: Pen) -> go.Figure:
    """Predicted against observed chance by one of the outcome's times, in groups of similar prediction."""
    y = follow_up(outcome.y["time"], outcome.y["event"])  # predictions ignore a competing event, so this does too
    time, chance = outcome.times[position], 1 - predictions["survival"][:, position]
    groups = np.array_split(np.argsort(chance), np.clip(outcome.events // EVENTS_A_GROUP, 3, 10))
    groups = [group for group in groups if len(group)]
    predicted = np.array([chance[group].mean() for group in groups])
    observed, low, high = np.array([chance_by(y[group], time) for group in groups]).T
    top = min(1.0, 1.05 * max(high.max(), predicted.max()))
    points = go.Scatter(
        x=predicted,
        y=observed,
        mode="lines+markers",
        line=pen._asdict(),
        error_y=whiskers(observed, low, high),
        hovertemplate="Predicted %{x:.0%}, observed %{y:.0%}<extra></extra>",
    )
    axis, by = PERCENT | {"range": [0, top]}, outcome.span(position)
    traces = [guide([0, top], [0, top], "Perfect"), points]
    return figure(traces, f"Predicted by {by}", "Observed (Kaplan-Meier)", xaxis=axis, yaxis=axis, showlegend=False)
