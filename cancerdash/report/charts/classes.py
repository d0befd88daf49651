"""Charts of how well classes were told apart. Each row counts once, by its first held-out prediction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go
from scipy.special import betaincinv

from cancerdash.arrays import Array
from cancerdash.metrics.calibration import reliability
from cancerdash.metrics.classification import confusion, cut_counts
from cancerdash.outcomes.classes import Classes
from cancerdash.report.charts.style import SHADES, Chart, Pen, colour, figure, guide, named_axis, text

MOST_POINTS = 1_000
UNIT = {"range": [-0.01, 1.01], "tickformat": ".0%", "zeroline": False}
INSIDE = {"orientation": "v", "xanchor": "right", "x": 0.99, "yref": "paper", "yanchor": "bottom", "y": 0.02}


class Line(NamedTuple):
    """One model's probabilities of one class, and which rows are truly of it."""

    name: str
    pen: Pen
    positive: Array
    probability: Array


def lines_of(outcome: Classes, predictions: Array, name: str, pen: Pen) -> list[Line]:
    """Of two classes, one line under the model's name. Of more, a line for each class against the rest."""
    probability = predictions["probability"]
    if len(outcome.labels) == 2:
        return [Line(name, pen, outcome.y == 1, probability[:, 1])]
    return [
        Line(outcome.labels[number], Pen(colour(number)), outcome.y == number, probability[:, number])
        for number in np.flatnonzero(outcome.sizes).tolist()
    ]


def usual_charts(outcome: Classes, predictions: Array, name: str, pen: Pen) -> Iterator[Chart]:
    lines = lines_of(outcome, predictions, name, pen)
    yield roc(lines, outcome.labels)
    yield calibration(lines)
    yield confusion_matrix(outcome.y, predictions["called"], outcome.labels)


def roc(lines: Sequence[Line], labels: Sequence[str]) -> Chart:
    traces = [guide([0, 1], [0, 1], "Guessing")]
    for line in lines:
        found, false = cut_counts(line.positive, line.probability)
        traces.append(_curve(line, np.r_[0, false / max(false[-1], 1)], np.r_[0, found / max(found[-1], 1)]))
    drawn = figure(
        traces, "False-positive rate (1 − specificity)", "Sensitivity", xaxis=UNIT, yaxis=UNIT, legend=INSIDE
    )
    subject = f"“{labels[1]}”" if len(labels) == 2 else "each class against the rest"
    note = "The nearer the top left corner, the better. The dotted line is guessing."
    return Chart(drawn, f"ROC curve for {subject}", note)


def precision_recall(lines: Sequence[Line]) -> Chart:
    shares = {float(line.positive.mean()) for line in lines}
    traces = [guide([0, 1], [share, share], "Guessing") for share in shares if len(shares) == 1]
    for line in lines:
        found, false = cut_counts(line.positive, line.probability)
        precision = found / (found + false)
        traces.append(_curve(line, np.r_[0, found / max(found[-1], 1)], np.r_[precision[0], precision], "vh"))
    drawn = figure(traces, "Recall (sensitivity)", "Precision", xaxis=UNIT, yaxis=UNIT, showlegend=False)
    note = "How many of those called positive truly are, as more and more are found."
    return Chart(drawn, "Precision against recall", note)


def _curve(line: Line, x: Array, y: Array, shape: str = "linear") -> go.Scatter:
    shown = np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).round().astype(int)
    return go.Scatter(
        x=x[shown],
        y=y[shown],
        name=text(line.name),
        mode="lines",
        line={**line.pen._asdict(), "shape": shape},
        hovertemplate="%{x:.1%}, %{y:.1%}",
    )


def calibration(lines: Sequence[Line]) -> Chart:
    traces = [guide([0, 1], [0, 1], "Perfect")]
    for line in lines:
        predicted, observed, rows = reliability(line.positive, line.probability)
        # Jeffreys' interval for each bin's share.
        low, high = (betaincinv(observed * rows + 0.5, (1 - observed) * rows + 0.5, tail) for tail in (0.025, 0.975))
        bars = {"array": (high - observed).clip(0), "arrayminus": (observed - low).clip(0), "thickness": 1, "width": 0}
        traces.append(
            go.Scatter(
                x=predicted,
                y=observed,
                name=text(line.name),
                mode="lines+markers",
                line=line.pen._asdict(),
                error_y=bars if len(lines) == 1 else None,
                customdata=rows,
                hovertemplate="%{customdata} rows: predicted %{x:.0%}, observed %{y:.0%}",
            )
        )
    drawn = figure(traces, "Predicted probability", "Observed share", xaxis=UNIT, yaxis=UNIT, showlegend=len(lines) > 1)
    note = "On the dotted line, a probability of 70% comes true for 70% of the rows that get it."
    return Chart(drawn, "Calibration", note)


def confusion_matrix(truth: Array, called: Array, labels: Sequence[str]) -> Chart:
    drawn = count_matrix(confusion(truth, called, len(labels)), labels, labels, "Predicted class")
    return Chart(drawn, "Confusion matrix", "Each count is shaded by its share of the true class.")


def count_matrix(counts: Array, rows: Sequence[str], columns: Sequence[str], across: str) -> go.Figure:
    """Counts by true class, each shaded by its share of its row."""
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    heat = go.Heatmap(
        z=shares,
        zmin=0,
        zmax=1,
        colorscale=SHADES,
        showscale=False,
        xgap=3,
        ygap=3,
        customdata=counts,
        hovertemplate="%{customdata:,} rows, %{z:.1%} of the true class<extra></extra>",
    )
    written = [
        {"x": column, "y": row, "text": f"{count:,}", "showarrow": False}
        | {"font": {"size": 18 if len(rows) < 6 else 11} | ({"color": "white"} if shares[row, column] > 0.65 else {})}
        for (row, column), count in np.ndenumerate(counts)
        if len(rows) <= 15
    ]
    bare = {"showgrid": False, "zeroline": False}
    xaxis, yaxis = named_axis(columns, **bare), named_axis(rows, autorange="reversed", **bare)
    return figure([heat], across, "True class", xaxis=xaxis, yaxis=yaxis, annotations=written)
