"""A sweep's curves, and everything that was tried on a cohort."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cancerdash.methods.catalogue.method import Value
from cancerdash.outcomes.base import Outcome
from cancerdash.progress import Event
from cancerdash.report.charts.style import ACCENT, GREY, Chart, colour, figure, named_axis, see_through, text
from cancerdash.study.explore.curve import lines_of
from cancerdash.study.explore.tries import Tries, pareto_front
from cancerdash.study.recipe import Recipe
from cancerdash.study.study import Study

COSTS = {"features": "Features that reach the model", "seconds": "Seconds a fold"}
LOG_FROM = 20  # values that span more than this factor get a logarithmic axis


class Axis:
    """Where a sweep's values lie: at their numbers, or side by side under their names."""

    def __init__(self, recipe: Recipe) -> None:
        assert recipe.sweep
        self.sweep, self.lines = recipe.sweep, lines_of(recipe)
        values = self.sweep.values
        places = np.array(values, float) if self.sweep.is_ordered else np.arange(len(values))
        self.place: dict[Value, float] = dict(sorted(zip(values, places.tolist(), strict=True), key=lambda p: p[1]))

    def points(self, line: str, known: Iterable[str]) -> tuple[list[float], list[str]]:
        """The places and names of a line's contenders that are `known`. Side by side, lines are set a little apart."""
        names, known = self.lines[line], set(known)
        values = [value for value in self.place if names.get(value) in known]
        nudge = 0 if self.sweep.is_ordered else 0.12 * (list(self.lines).index(line) - (len(self.lines) - 1) / 2)
        return [self.place[value] + nudge for value in values], [names[value] for value in values]

    def look(self, line: str, **more: Any) -> dict[str, Any]:
        pen = colour(list(self.lines).index(line))
        mode = "lines+markers" if self.sweep.is_ordered else "markers"
        return {"name": text(line), "legendgroup": line, "mode": mode, "line": {"color": pen}} | more

    def figure(self, traces: Sequence[Any], y: str, **layout: Any) -> go.Figure:
        places = list(self.place.values())
        if self.sweep.is_ordered:
            is_log = places[0] > 0 and places[-1] > LOG_FROM * places[0]
            ticks = {"tickvals": places, "ticktext": [f"{place:g}" for place in places]}
            xaxis = {"type": "log" if is_log else "linear", **ticks}
        else:
            names = [self.sweep.value_label(value) for value in self.place]
            xaxis = named_axis(names, range=[-0.5, len(names) - 0.5], zeroline=False)
        return figure(traces, self.sweep.label, y, 400, xaxis=xaxis, showlegend=len(self.lines) > 1, **layout)


def scores(study: Study) -> Chart:
    axis, key, traces = Axis(study.recipe), study.cohort.outcome.ranking_metric, []
    for line in axis.lines:
        x, names = axis.points(line, study.summary.models)
        value, low, high = np.array([[end for _, end in study.summary.models[n][key]] for n in names]).reshape(-1, 3).T
        look = axis.look(line, hovertemplate="Held out: %{y:.3f}")
        pen = look["line"]["color"]
        if axis.sweep.is_ordered:
            band = {"fill": "toself", "fillcolor": see_through(pen, 0.13), "mode": "none", "hoverinfo": "skip"}
            traces.append(go.Scatter(x=x + x[::-1], y=[*low, *high[::-1]], legendgroup=line, showlegend=False, **band))
        else:
            look["error_y"] = {"array": high - value, "arrayminus": value - low, "width": 0}
        training = axis.look(line, showlegend=False, hovertemplate="Training: %{y:.3f}", marker_symbol="diamond-open")
        training["line"] |= {"dash": "dot", "width": 1.5}
        traces += [go.Scatter(x=x, y=[study.training(name)[key] for name in names], **training)]
        traces += [go.Scatter(x=x, y=value, **look)]
    note = "Dots are held-out scores, with their 95% intervals. Open diamonds are training scores."
    return Chart(axis.figure(traces, study.cohort.outcome.metrics[key].label), "Held-out and training score", note)


def times(study: Study) -> Chart:
    axis, traces = Axis(study.recipe), []
    for line in axis.lines:
        x, names = axis.points(line, study.summary.models)
        look = axis.look(line, hovertemplate="%{y:.3~r} s")
        traces.append(go.Scatter(x=x, y=[study.seconds(name) for name in names], **look))
    note = "The time to fit the model in one fold, with the steps that vary."
    return Chart(axis.figure(traces, "Seconds", yaxis={"rangemode": "tozero"}), "Time", note)


def so_far(recipe: Recipe, events: Iterable[Event]) -> Chart:
    """While it runs: the mean score of the folds that have finished."""
    by_label, quantity = defaultdict(list), "Held-out score"
    for event in events:
        if event.series.per == "Fold":
            by_label[event.series.line].append(event.value)
            quantity = event.series.quantity
    means = {name: np.mean(by_label[each.label]) for name, each in recipe.contenders.items() if each.label in by_label}
    axis, traces = Axis(recipe), []
    for line in axis.lines:
        x, names = axis.points(line, means)
        traces.append(go.Scatter(x=x, y=[means[name] for name in names], **axis.look(line)))
    return Chart(axis.figure(traces, quantity), "Held-out score so far", "The mean of the folds that have finished.")


def everything_tried(tries: Tries, outcome: Outcome, cost: str) -> Chart:
    """`cost` is a key of `COSTS`."""
    costs, heights = np.array([getattr(each, cost) for each in tries.tries]), np.array([t.score for t in tries.tries])
    names = np.array([f"{text(each.model)}<br>{text(each.study)}" for each in tries.tries])
    front = pareto_front(heights.tolist(), costs.tolist())
    others = np.setdiff1d(np.arange(len(costs)), front)
    hover = {"hovertemplate": "%{text}<br>%{y:.3f}<extra></extra>"}
    beaten = {"name": "Beaten", "mode": "markers", "marker": {"color": GREY, "size": 7, "opacity": 0.7}}
    unbeaten = {
        "name": "Unbeaten",
        "mode": "lines+markers",
        "line": {"color": ACCENT, "shape": "hv"},
        "marker_size": 11,
    }
    traces = [
        go.Scatter(x=costs[rows], y=heights[rows], text=names[rows], **look, **hover)
        for rows, look in ((others, beaten), (front, unbeaten))
    ]
    label = f"Held-out {outcome.metrics[outcome.ranking_metric].label}"
    chart = figure(traces, COSTS[cost], label, 420, xaxis={"type": "log", "tickformat": "~r", "dtick": "D2"})
    chart.add_hline(tries.corrected.value, line={"color": GREY, "dash": "dot"})
    note = (
        "Each dot is one model of one study. Nothing beats the large ones on both axes. "
        "The dotted line is the corrected best."
    )
    return Chart(chart, "Everything tried on these patients", note)
