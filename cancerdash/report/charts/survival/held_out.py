"""How well a study's predictions of a time to an event came true."""

from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go

from cancerdash.arrays import Array
from cancerdash.metrics.survival.curves import chance_by
from cancerdash.outcomes.survival import TimeToEvent
from cancerdash.report.charts.style import GREY, Chart, Pen, figure, guide, pens, text
from cancerdash.report.charts.survival import PERCENT, band, observed, whiskers
from cancerdash.study.study import Study

EVENTS_A_GROUP = 25
OVER_TIME = {
    "time_auc": (
        "AUC",
        "How well the risk parts those who have had it by then from those who have not. Higher is better.",
    ),
    "brier": ("Brier score", "The error of the predicted chances. Below the dotted line beats the cohort's own curve."),
}


def outcome_of(study: Study) -> TimeToEvent:
    assert isinstance(study.cohort.outcome, TimeToEvent)
    return study.cohort.outcome


def over_time(study: Study, metric: str) -> Chart:
    """`time_auc` or `brier` of every model at each checkpoint, with its interval, beside the baseline."""
    outcome = outcome_of(study)
    times = outcome.timescale.on_axis(np.array(outcome.times)[list(outcome.checkpoints)])

    def scores(name: str, key: str) -> Array:
        each = (study.summary.models[name][f"{key}@{number}"] for number in range(len(times)))
        return np.array([(score.value, score.low, score.high) for score in each]).T

    flat = scores(study.best, "brier_baseline")[0]  # NaN beyond the follow-up of the held-out rows
    baseline = flat if metric == "brier" else np.where(np.isnan(flat), np.nan, 0.5)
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
    traces.append(go.Scatter(x=times, y=baseline, name="The cohort's curve", **dotted))
    label, note = OVER_TIME[metric]
    ends = {"range": [0, 1.04 * times[np.isfinite(flat)].max(initial=times[0])]}
    drawn = figure(traces, outcome.timescale.title, label, xaxis=ends)
    return Chart(drawn, f"{label} over time for {outcome.endpoint}", note)


def usual_charts(outcome: TimeToEvent, predictions: Array, name: str, pen: Pen) -> Iterator[Chart]:
    """Risk groups and calibration, for predictions of each of the outcome's rows."""
    groups = observed.by_risk(np.arange(len(predictions)), predictions["risk"])
    yield observed.curves(outcome, groups, "thirds of predicted risk")
    yield calibration(outcome, predictions, outcome.estimand.position, pen)


def calibration(outcome: TimeToEvent, predictions: Array, position: int, pen: Pen) -> Chart:
    """Predicted against observed chance by one of the outcome's times, in groups of similar prediction."""
    y = outcome.scored_y
    time, chance = outcome.times[position], 1 - predictions["survival"][:, position]
    groups = np.array_split(np.argsort(chance), np.clip(outcome.events // EVENTS_A_GROUP, 3, 10))
    groups = [group for group in groups if len(group)]
    predicted = np.array([chance[group].mean() for group in groups])
    seen, low, high = np.array([chance_by(y[group], time) for group in groups]).T
    top = min(1.0, 1.05 * max(high.max(), predicted.max()))
    points = go.Scatter(
        x=predicted,
        y=seen,
        mode="lines+markers",
        line=pen._asdict(),
        error_y=whiskers(seen, low, high),
        hovertemplate="Predicted %{x:.0%}, observed %{y:.0%}<extra></extra>",
    )
    axis, by = PERCENT | {"range": [0, top]}, outcome.span(position)
    traces = [guide([0, top], [0, top], "Perfect"), points]
    estimate = "cumulative incidence" if y["competing"].any() else "Kaplan-Meier"
    drawn = figure(traces, f"Predicted by {by}", f"Observed ({estimate})", xaxis=axis, yaxis=axis, showlegend=False)
    note = "Patients are grouped by their prediction. On the dotted line, it came true as often as it said."
    return Chart(drawn, f"Calibration for {outcome.endpoint}", note)
